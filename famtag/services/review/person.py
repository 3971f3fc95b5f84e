"""One person: their years, their relatives and who they are mistaken for."""

from dataclasses import dataclass

from famtag.family.kindred import gendered, kindred
from famtag.family.tree import MUTUAL
from famtag.services.family.trees import tree_around
from famtag.services.review.people import Card, Tile, cards, spread, tiles
from famtag.store import browsing
from famtag.store.family import proposals
from famtag.store.library import Db
from famtag.store.people import others_than

MOST_YEARS, MOST_RELATIVES = 16, 30
MOST_LIKELY = 8
WORTH_SHOWING = 0.1


@dataclass(frozen=True)
class Kin:
    person: Card
    role: str  # what they are to the person whose page it is
    proposal: int | None = None
    probability: float = 1.0


def through_the_years(db: Db, person: Card) -> list[Tile]:
    return tiles(db, spread(browsing.best_of_each_year(db, person.number, person.faces), MOST_YEARS))


def shared_photos(db: Db, one: Card, other: Card, limit: int) -> list[int]:
    fewer, more = sorted((one, other), key=lambda card: card.faces)
    return browsing.photos_together(db, fewer.number, fewer.faces, more.number, limit)


def look_alike(db: Db, person: Card) -> Card | None:
    """Their twin, or else someone whom grouping cannot always tell from them."""
    twins = [one for one, is_twin in others_than(db, person.number).items() if is_twin]
    asked = browsing.first_open_face(db, person.number, ())
    others = [*twins, *(one for one in (asked[1:] if asked else ()) if one != person.number)]
    return cards(db, others)[others[0]] if others else None


def known_relatives(db: Db, person: Card) -> list[Kin]:
    """The closest first."""
    roles = dict(list(kindred(tree_around(db), person.number).items())[:MOST_RELATIVES])
    people = cards(db, roles)
    return [Kin(people[one], gendered(role, people[one].gender)) for one, role in roles.items()]


def likely_relatives(db: Db, person: Card) -> list[Kin]:
    """The proposals about them, the likeliest first."""
    rows = proposals.proposed(db, person.number, least=WORTH_SHOWING, limit=MOST_LIKELY)
    people, found = cards(db, [row.a + row.b - person.number for row in rows]), []
    for row in rows:
        other, younger = people[row.a + row.b - person.number], row.kind.replace("parent", "child")
        roles = [row.kind] if row.kind in MUTUAL or row.a == other.number else [younger]
        said = " or ".join(
            gendered(one, other.gender) for one in ([row.kind, younger] if row.direction_open else roles)
        )
        found.append(Kin(other, said, row.id, row.probability))
    return found
