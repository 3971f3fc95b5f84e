"""The confirmed tree, and refusing the edits that would make it impossible."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from famtag.errors import FamtagError
from famtag.family.on_demand import OnDemandTree
from famtag.family.tree import Life, Link, Problem, Tree
from famtag.services.resolve import called, person_key
from famtag.store.family import kin, relations
from famtag.store.library import Db

HINT = (
    "`famtag relations PERSON` lists their links, and `famtag reject ID` takes a wrong one away. "
    "Half-siblings are linked through their parents; `famtag relate` takes --adoptive, --step and --foster."
)


def confirmed_tree(db: Db) -> Tree:
    lives = {row.id: Life(row.born_earliest, row.born_latest, row.died_latest) for row in relations.details(db)}
    return Tree((Link(*row[1:]) for row in relations.confirmed(db)), lives)


def tree_around(db: Db, also: Callable[[Collection[int]], Iterable[Link]] = lambda people: ()) -> OnDemandTree:
    """The confirmed tree, and the links that `also` gives for people, read only as far as it is used."""
    return OnDemandTree(
        lambda people: [*(Link(*row) for row in kin.links_of(db, people)), *also(people)],
        lambda person: Life(*kin.life_of(db, person)),
    )


@contextmanager
def keeping_possible(db: Db, *people: int, merged: Mapping[int, int] | None = None) -> Iterator[Tree]:
    """Around an edit of these people; gives their links as they were. What an import left impossible does not count."""
    tree, renamed = tree_around(db), merged or {}
    before = {Problem(rule, tuple(renamed.get(one, one) for one in who)) for rule, who in tree.problems(people)}
    yield tree
    if new := tree_around(db).problems(people) - before:
        rule, who = min(new, key=lambda problem: (problem.people[0] not in people, len(problem.people), problem))
        raise FamtagError(rule.format(*map(partial(called, db), who)), hint=HINT)


def removal_hint(link: Link) -> str:
    return f"If that is wrong: `famtag relate {person_key(link.a)} {link.kind} {person_key(link.b)} --remove`."
