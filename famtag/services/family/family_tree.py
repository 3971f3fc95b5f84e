"""The family tree, laid out for a terminal, a picture or a page."""

from dataclasses import dataclass, replace

from famtag.errors import FamtagError
from famtag.family.layout import Point, Stroke, lay_out, needed_links
from famtag.family.outline import outline
from famtag.family.tree import Link, Tree
from famtag.services.family.relations import Relation, as_relation, link_in, warn_if_outdated
from famtag.services.family.trees import tree_around
from famtag.services.people.listings import Person, as_person
from famtag.services.resolve import Ref, describe, find_person
from famtag.services.wording import counted
from famtag.settings import PathLike, user_path
from famtag.store import browsing, listings
from famtag.store.family import proposals, relations
from famtag.store.library import Db
from famtag.store.opening import open_library
from famtag.store.people import all_names

LIKELY, MOST_PEOPLE = 0.5, 40


@dataclass(frozen=True)
class Member(Person):
    portrait: int | None  # their cover, or else their best face
    x: float  # neighbours are 1 apart
    y: float  # the generation, from 0 at the top
    more: int  # links to people who are left out


@dataclass(frozen=True)
class Line:
    start: Point  # a member's place, or a point between two rows where lines fork
    end: Point
    kind: str
    relations: list[int]  # the ids of those that it stands for
    proposed: bool  # none of them is confirmed
    label: str


@dataclass(frozen=True)
class FamilyTree:
    people: list[Member]
    relations: list[Relation]  # all among these people
    lines: list[Line]
    outline: list[str]  # the same as text
    left_out: int = 0  # people


def tree(
    who: Ref | None = None,
    *,
    least: float = LIKELY,
    limit: int = MOST_PEOPLE,
    svg: PathLike | None = None,
    library: PathLike | None = None,
) -> FamilyTree:
    """Confirmed links and proposals of at least this probability, among the `limit` people nearest to `who`.

    With nobody given, the most photographed come first. `svg` names a picture to write.
    """
    if limit < 1 or not 0 <= least <= 1:
        raise FamtagError("Cannot draw such a tree.", hint="Ask for one person or more, and a probability from 0 to 1.")
    with open_library(library) as lib, lib.read() as db:
        centre = None if who is None else find_person(db, who)
        warn_if_outdated(db)
        links = [link_in(row) for row in (*relations.confirmed(db), *proposals.proposed(db, least=least))]
        whole, ends = Tree(links), {one for link in links for one in link[:2]}
        linked = whole.nearest([centre], len(ends)) if centre else browsing.most_photographed_first(db, ends)
        shown = _nearest(whole, linked, limit)
        drawn = replace(laid_out(db, shown, least), left_out=len(linked) - len(shown))
        crops = listings.crops(db, [one.portrait for one in drawn.people if one.portrait]) if svg else {}
    if svg:
        from famtag.services.family.tree_picture import save_svg

        save_svg(drawn, crops, user_path(svg))
    return drawn


def laid_out(db: Db, shown: list[int], least: float) -> FamilyTree:
    """These people, with their confirmed links and the proposals of at least this probability."""
    likely = [row for row in proposals.proposed_about(db, shown) if row.probability >= least]
    likely.sort(key=lambda row: (-row.probability, row.id))
    rows = {link_in(row): row for row in (*browsing.confirmed_about(db, shown), *likely)}
    people, portraits = {row.id: row for row in browsing.people_by_id(db, shown)}, listings.portraits(db, shown)
    theirs, names = Tree(rows), all_names(db)
    among = {link: as_relation(row, names) for link, row in rows.items() if link.a in people and link.b in people}

    # Parents who follow from a confirmed sibling link are drawn like the stated ones.
    implied = tree_around(db).settled(shown) - among.keys()
    links = needed_links([*among, *sorted(link for link in implied if link.kind == "parent" and link.a in people)])
    layout = lay_out(shown, links)
    members = {
        one: Member(
            **vars(as_person(people[one])),
            portrait=portraits.get(one),
            x=round(x, 3),
            y=y,
            more=sum(link.other(one) not in people for link in theirs.links(one)),
        )
        for one, (x, y) in sorted(layout.places.items(), key=lambda item: item[1][::-1])
    }
    text = outline(list(members), links, lambda one: _caption(one, members[one]), lambda link: _doubt(among.get(link)))
    return FamilyTree([*members.values()], [*among.values()], [_line(s, among) for s in layout.strokes], text)


def _nearest(whole: Tree, starts: list[int], limit: int) -> list[int]:
    """The family of the first, then of the next, while they fit. Only the first is ever cut short."""
    found: dict[int, None] = {}
    for start in starts:
        if start not in found:
            family = whole.nearest([start], limit)
            if len(found) + len(family) > limit:
                break
            found |= dict.fromkeys(family)
    return list(found)


def _caption(person: int, member: Member) -> str:
    more = f" and {counted(member.more, 'more link')}" if member.more else ""
    return f"{describe(person, member.name)} {member.lifetime}".strip() + more


def _doubt(relation: Relation | None) -> str:
    if relation is None or relation.status == "confirmed":
        return ""
    parent = f"{relation.a} " * (relation.kind == "parent")
    return f"[{parent}#{relation.id} {relation.probability:.0%}{', either way' * relation.direction_open}]"


def _line(stroke: Stroke, among: dict[Link, Relation]) -> Line:
    link, stated = stroke.links[0], [among[one] for one in stroke.links if one in among]
    doubtful = [one for one in stated if one.status == "proposed"]
    # A child's own line is dashed while either parent is only proposed; a parent's, while all their children are.
    proposed = bool(doubtful) if stroke.labelled else len(doubtful) == len(stroke.links)
    words = [link.nature or link.kind] if link.nature != "birth" and link.kind != "partner" else []
    label = " ".join([*words, *(f"{one.probability:.0%}" for one in doubtful)]) if stroke.labelled else ""
    start, end = ((round(x, 3), y) for x, y in (stroke.start, stroke.end))
    return Line(start, end, link.kind, [one.id for one in stated], proposed, label)
