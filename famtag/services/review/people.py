"""People and faces as tiles, a page at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from famtag.services.people.listings import Person, as_person
from famtag.services.periods import format_period
from famtag.services.review.names import matching
from famtag.store import browsing, listings
from famtag.store.library import Db
from famtag.store.sql import Rows

GROUPS = ("everyone", "unnamed", "named", "strangers")


@dataclass(frozen=True)
class Card(Person):
    number: int  # of their id
    portrait: int | None

    @property
    def called(self) -> str:
        return self.name or self.id

    @property
    def place(self) -> tuple[int, int]:
        """Where they stand in the grid, for `page_of_people` to go on from."""
        return self.photos, self.number


@dataclass(frozen=True)
class Tile:
    id: int  # of the face
    photo: int
    suggested: bool
    date: str | None


def page_of_people(db: Db, group: str, search: str, after: tuple[int, int] | None, limit: int) -> list[Card]:
    """Most photographed first. Strangers are those seen in one photo, of whom the user has said nothing."""
    among = matching(db, search) if search.strip() else None
    return _as_cards(db, browsing.people_after(db, group, after, limit, among))


def group_sizes(db: Db) -> dict[str, int]:
    return browsing.count_people(db, GROUPS)


def cards(db: Db, person_ids: Iterable[int]) -> dict[int, Card]:
    return {card.number: card for card in _as_cards(db, browsing.people_by_id(db, person_ids))}


def tiles(db: Db, face_ids: Sequence[int]) -> list[Tile]:
    """In the same order."""
    found = {
        row.id: Tile(row.id, row.photo_id, row.source == "suggested", format_period(row.earliest, row.latest))
        for row in browsing.faces_by_id(db, face_ids)
    }
    return [found[face] for face in face_ids]


def some_faces(db: Db, person: Card, count: int) -> list[Tile]:
    """Spread over all of theirs, so that a group that mixes two people shows it."""
    faces = sorted(browsing.sampled_faces(db, person.number, 4 * count, person.faces))
    return tiles(db, spread(faces, count))


def spread(faces: Sequence[int], count: int) -> list[int]:
    """Evenly from the first to the last."""
    if len(faces) <= count:
        return list(faces)
    return [faces[at * (len(faces) - 1) // (count - 1)] for at in range(count)]


def _as_cards(db: Db, rows: Rows) -> list[Card]:
    portraits = listings.portraits(db, [row.id for row in rows])
    return [Card(**vars(as_person(row)), number=row.id, portrait=portraits.get(row.id)) for row in rows]
