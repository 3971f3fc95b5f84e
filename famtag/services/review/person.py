"""One person: their faces with the least certain first, their years and their relatives."""

from dataclasses import dataclass

import numpy as np

from famtag.family.kindred import gendered, kindred
from famtag.family.tree import MUTUAL
from famtag.services.likenesses import Model
from famtag.services.review.people import Card, Tile, cards, spread, tiles
from famtag.services.trees import confirmed_tree
from famtag.store import browsing, groups, proposals
from famtag.store.library import Db

ROUND = 2000  # faces whose embeddings are read for one page
COMPARED = 200  # of a person's faces, to measure each face against
MOST_YEARS, MOST_RELATIVES = 16, 30
WORTH_SHOWING = 0.1


@dataclass(frozen=True)
class Kin:
    person: Card
    role: str  # what they are to the person whose page it is
    proposal: int | None = None
    probability: float = 1.0


def least_certain_first(db: Db, person: Card, start: int, limit: int) -> list[Tile]:
    """Suggested faces, then confirmed ones; of each, those that look least like the person first.

    Thousands of faces are taken in rounds, the poorest in quality first. A page ends where its round does.
    """
    suggested = start < person.suggested
    round_number, within = divmod(start if suggested else start - person.suggested, ROUND)
    faces = browsing.poorest_faces(db, person.number, suggested=suggested, start=round_number * ROUND, limit=ROUND)
    page = _ranked(db, person, faces)[within : within + limit]
    more = least_certain_first(db, person, person.suggested, limit - len(page)) if _ends(person, start, page) else []
    return [*tiles(db, page), *more]


def through_the_years(db: Db, person: Card) -> list[Tile]:
    return tiles(db, spread(browsing.best_of_each_year(db, person.number, person.faces), MOST_YEARS))


def shared_photos(db: Db, one: Card, other: Card, limit: int) -> list[int]:
    fewer, more = sorted((one, other), key=lambda card: card.faces)
    return browsing.photos_together(db, fewer.number, fewer.faces, more.number, limit)


def known_relatives(db: Db, person: Card) -> list[Kin]:
    """The closest first."""
    roles = dict(list(kindred(confirmed_tree(db), person.number).items())[:MOST_RELATIVES])
    people = cards(db, roles)
    return [Kin(people[one], gendered(role, people[one].gender)) for one, role in roles.items()]


def likely_relatives(db: Db, person: Card) -> list[Kin]:
    """The proposals about them, the likeliest first."""
    rows = proposals.proposed(db, person.number, least=WORTH_SHOWING, limit=MOST_RELATIVES)
    people, found = cards(db, [row.a + row.b - person.number for row in rows]), []
    for row in rows:
        other, younger = people[row.a + row.b - person.number], row.kind.replace("parent", "child")
        roles = [row.kind] if row.kind in MUTUAL or row.a == other.number else [younger]
        said = " or ".join(
            gendered(one, other.gender) for one in ([row.kind, younger] if row.direction_open else roles)
        )
        found.append(Kin(other, said, row.id, row.probability))
    return found


def _ends(person: Card, start: int, page: list[int]) -> bool:
    """Whether this page holds the last of the suggested faces."""
    return start < person.suggested <= start + len(page)


def _ranked(db: Db, person: Card, face_ids: list[int]) -> list[int]:
    """By their mean cosine with the person's other faces: the confirmed ones, if there are enough."""
    confirmed = person.faces - person.suggested
    by_word = confirmed > 2
    known = browsing.sampled_faces(
        db, person.number, COMPARED, confirmed if by_word else person.faces, confirmed=by_word
    )
    ids, others, size = np.array(sorted(face_ids), np.int64), np.array(sorted(known), np.int64), Model.of(db).dimensions
    total = groups.vectors_of(db, others, size).sum(axis=0, dtype=np.float32)
    itself = np.isin(ids, others)  # a face is no evidence about itself
    likeness = (groups.vectors_of(db, ids, size).astype(np.float32) @ total - itself) / np.maximum(
        len(others) - itself, 1
    )
    ranked: list[int] = ids[np.argsort(likeness, kind="stable")].tolist()
    return ranked
