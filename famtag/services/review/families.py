"""The tree, one family at a time. It reads only the links around that family."""

from dataclasses import dataclass

from famtag.family.on_demand import OnDemandTree
from famtag.services.family.family_tree import MOST_PEOPLE, FamilyTree, laid_out
from famtag.services.family.relations import link_in
from famtag.services.family.trees import tree_around
from famtag.services.review.people import Card, cards
from famtag.store import browsing
from famtag.store.family import proposals
from famtag.store.library import Db

MOST_FAMILIES, CONSIDERED = 6, 100


@dataclass(frozen=True)
class Families:
    centre: Card | None  # None if nobody has a link
    tree: FamilyTree
    heads: list[Card]  # the most photographed of each of the main families


def families(db: Db, centre: Card | None, least: float) -> Families:
    """The tree around `centre`, or else around the most photographed person who has a link."""
    linked = tree_around(
        db, lambda people: (link_in(row) for row in proposals.proposed_about(db, people) if row.probability >= least)
    )
    heads = _heads(db, linked, least)
    centre = centre or next(iter(heads), None)
    return Families(centre, laid_out(db, linked.nearest([centre.number], MOST_PEOPLE) if centre else [], least), heads)


def _heads(db: Db, linked: OnDemandTree, least: float) -> list[Card]:
    starts = [
        *(row.id for row in browsing.people_after(db, "everyone", None, CONSIDERED)),
        *browsing.some_related(db, CONSIDERED),  # an imported tree may have no photos yet
        *(row.a for row in proposals.proposed(db, least=least, limit=CONSIDERED)),
    ]
    linked.expect(starts)
    heads, seen = list[int](), set[int]()
    for one in starts:
        if len(heads) < MOST_FAMILIES and one not in seen and linked.links(one):
            heads.append(one)
            seen.update(linked.nearest([one], MOST_PEOPLE))
    people = cards(db, heads)
    return [people[one] for one in heads]
