"""What the user decides about relations."""

from collections.abc import Iterable
from functools import partial

from famtag.errors import FamtagError
from famtag.family.tree import KINDS, NATURES, Link
from famtag.services.editing import Edited, edited, follow_with_proposals
from famtag.services.family.trees import keeping_possible, removal_hint, tree_around
from famtag.services.resolve import Ref, called, find_person, is_face_id, one_or_more, person_key
from famtag.settings import PathLike
from famtag.store import people
from famtag.store.family import proposals, relations
from famtag.store.journal import editing
from famtag.store.library import Db
from famtag.store.opening import open_library

# Each word that `relate` takes, with its kind and whether the younger is named first.
WORDS = {kind: (kind, False) for kind in KINDS} | {
    "child": ("parent", True),
    "grandchild": ("grandparent", True),
    "spouse": ("partner", False),
}


def confirm(
    ids: Ref | Iterable[Ref], *, elder: Ref | None = None, nature: str = "birth", library: PathLike | None = None
) -> Edited:
    """Confirm proposals, all or none. `elder` says which of the two is the parent or grandparent."""
    with open_library(library) as lib:
        with editing(lib) as edit:
            db, said = edit.db, []
            for number, (a, b, kind) in _claims(db, ids).items():
                if elder is not None:
                    a, b = _elder_first(db, a, b, find_person(db, elder))
                elif proposals.direction_is_open(db, number):
                    raise FamtagError(
                        f"Nothing shows whether {called(db, a)} or {called(db, b)} is the {kind}.",
                        hint=f"Say which: `famtag confirm {number} --elder {person_key(a)}`, or {person_key(b)}.",
                    )
                said.append(_add(db, _link(a, b, kind, nature), correct=nature != "birth"))
            edit.summary = f"Confirmed: {'; '.join(said)}."
        follow_with_proposals(lib)
    return edited(edit)


def reject(ids: Ref | Iterable[Ref], *, library: PathLike | None = None) -> Edited:
    """These relations are wrong, and are never proposed again. One that was confirmed is taken out of the tree."""
    with open_library(library) as lib:
        with editing(lib) as edit:
            db, said = edit.db, []
            for number, (a, b, kind) in _claims(db, ids).items():
                # `confirm --elder` may have turned it round.
                stated = (one for one in tree_around(db).between(a, b) if one.kind == kind)
                link = min(stated, key=lambda one: one.a != a, default=Link.of(a, b, kind))
                _take_away(db, Link.of(*link[:3]))
                if link.a != a or proposals.direction_is_open(db, number):
                    relations.reject(db, (link.b, link.a, kind))
                said.append(link.words(partial(called, db)))
            edit.summary = f"Rejected: {'; '.join(said)}."
        follow_with_proposals(lib)
    return edited(edit)


def relate(
    a: Ref, kind: str, b: Ref, *, nature: str = "birth", remove: bool = False, library: PathLike | None = None
) -> Edited:
    """State that `a` is a parent, child, grandparent, grandchild, sibling or partner of `b`, or `remove` that link.

    A parent's `nature` is birth, adoptive, step or foster. A link that is removed is not proposed again.
    """
    if kind.strip().lower() not in WORDS:
        raise FamtagError(f"{kind!r} is not a kind of relation.", hint=f"Choose from {', '.join(WORDS)}.")
    kind, younger_first = WORDS[kind.strip().lower()]
    with open_library(library) as lib:
        with editing(lib) as edit:
            db = edit.db
            first, second = (find_person(db, one) for one in ((b, a) if younger_first else (a, b)))
            if first == second:
                raise FamtagError(f"{a} and {b} are the same person.", hint="Name two people.")
            link = _link(first, second, kind, nature)
            if not remove:
                edit.summary = f"Related: {_add(db, link, correct=True)}."
            elif stated := [one for one in tree_around(db).between(first, second) if one[:3] == link[:3]]:
                edit.summary = f"Removed: {stated[0].words(partial(called, db))}."
                _take_away(db, link)
            else:
                raise FamtagError(
                    f"No link states that {link.words(partial(called, db))}.",
                    hint=f"`famtag relations {person_key(first)}` lists them; for a proposal, use `famtag reject`.",
                )
        follow_with_proposals(lib)
    return edited(edit)


def _link(a: int, b: int, kind: str, nature: str) -> Link:
    if nature not in NATURES:
        raise FamtagError(f"A parent cannot be {nature!r}.", hint=f"Choose from {', '.join(NATURES)}.")
    if nature != "birth" and kind != "parent":
        raise FamtagError(f"Only a parent can be {nature}.", hint="Link each of the two to the parent between them.")
    return Link.of(a, b, kind, nature)


def _add(db: Db, link: Link, *, correct: bool) -> str:
    """With `correct`, a link that is there already takes this one's nature. Returns the link in words."""
    replaced = ""
    with keeping_possible(db, link.a, link.b) as tree:
        for other in tree.between(link.a, link.b):
            if other[:3] != link[:3]:
                raise FamtagError(f"Already, {other.words(partial(called, db))}.", hint=removal_hint(other))
            link = link if correct else other
            if link != other:
                replaced = f", now as {link.nature} parent in place of {other.nature} parent"
        relations.add(db, link[:3], link.nature)
        _confirm_faces(db, link)
    return link.words(partial(called, db)) + replaced


def _take_away(db: Db, link: Link) -> None:
    relations.remove(db, link[:3])
    if link in tree_around(db).settled([link.b]):
        raise FamtagError(
            f"It follows from other confirmed links that {link.words(partial(called, db))}.",
            hint=f"`famtag relations {person_key(link.b)}` lists them; take the wrong one away first.",
        )
    relations.reject(db, link[:3])
    _confirm_faces(db, link)


def _confirm_faces(db: Db, link: Link) -> None:
    """So that the decision stays about the faces that the user saw, whatever grouping does later."""
    for person in link[:2]:
        people.confirm(db, people.faces_of(db, person, suggested=True))


def _claims(db: Db, ids: Ref | Iterable[Ref]) -> dict[int, relations.Key]:
    found = {}
    for given in one_or_more(ids):
        number = str(given).strip().removeprefix("#")
        key = relations.claim_with_id(db, int(number)) if is_face_id(number) and len(number) < 19 else None
        if key is None or len(people.names_of(db, key[:2])) < 2:
            raise FamtagError(f"There is no relation {given}.", hint="`famtag relations` lists them with their ids.")
        found[int(number)] = key
    return found


def _elder_first(db: Db, a: int, b: int, elder: int) -> tuple[int, int]:
    if elder not in (a, b):
        raise FamtagError(
            f"{called(db, elder)} is neither of the two.", hint=f"The elder is {person_key(a)} or {person_key(b)}."
        )
    return elder, a + b - elder
