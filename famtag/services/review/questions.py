"""The questions that a page asks: are these two one person, whose is this face, and how are these two related?"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from famtag.kinship.model import load_kin_model
from famtag.kinship.profiles import BEST_FACES
from famtag.services.family.relations import Relation, as_relation
from famtag.services.resolve import find_person
from famtag.services.review.people import Card, Tile, cards, some_faces, tiles
from famtag.services.review.person import shared_photos
from famtag.store import browsing
from famtag.store.family import proposals, relations, traits
from famtag.store.grouping import questions
from famtag.store.library import Db
from famtag.store.paths import readable_path
from famtag.store.people import all_names

FACES_A_SIDE, AGES_A_SIDE, PHOTOS_TOGETHER = 12, 4, 3
FEW_FACES, PHOTOS_A_SIDE = 4, 2


@dataclass(frozen=True)
class Side:
    person: Card
    faces: list[Tile]
    photos: Sequence[int] = ()  # where there are few faces to go by, the scenes around them help


@dataclass(frozen=True)
class SamePerson:
    leaving: Side
    staying: Side  # the one who has a name, or else more faces
    probability: float | None  # None if the user chose the two
    together: bool  # they share a photo


@dataclass(frozen=True)
class WhoseFace:
    face: Tile
    sides: list[Side]


@dataclass(frozen=True)
class Kinship:
    relation: Relation
    sides: list[Side]  # of a and b. Faces in the same place are as near in age as can be, the nearest first.
    ages: dict[int, int]  # apparent, by face
    together: list[int]  # some online photos of both


def likeliest_merge(db: Db, person_id: int | None = None) -> list[Card]:
    """Its two people, if there is one."""
    return [card for row in questions.merges(db, person_id, limit=1) for card in cards(db, row[:2]).values()]


def next_merge(db: Db, person_id: int | None, skip: Collection[tuple[int, int]]) -> SamePerson | None:
    for a, b, chance in questions.merges(db, person_id, limit=len(skip) + 1):
        if (a, b) not in skip and (b, a) not in skip:
            return side_by_side(db, a, b, chance)
    return None


def side_by_side(db: Db, a: int, b: int, probability: float | None = None) -> SamePerson:
    leaving, staying = sorted(_sides(db, a, b), key=lambda side: (bool(side.person.name), side.person.faces))
    return SamePerson(leaving, staying, probability, bool(shared_photos(db, leaving.person, staying.person, 1)))


def next_open_face(db: Db, person_id: int | None, skip: Collection[int]) -> WhoseFace | None:
    found = browsing.first_open_face(db, person_id, skip)
    return found and WhoseFace(tiles(db, found[:1])[0], _sides(db, *found[1:]))


def proposal_with_id(db: Db, number: int) -> Relation | None:
    """None once it has been answered."""
    key = relations.claim_with_id(db, number)
    rows = proposals.proposed(db, key[0]) if key else []
    return next((as_relation(row, all_names(db)) for row in rows if row.id == number), None)


def at_like_ages(db: Db, relation: Relation) -> Kinship:
    """A resemblance shows best between a mother at ten and her daughter at ten."""
    ids = [find_person(db, one) for one in (relation.a, relation.b)]
    people, owners = cards(db, ids), traits.best_faces(db, ids, BEST_FACES)
    best = np.array(sorted(owners), np.int64)
    seen = zip(best.tolist(), proposals.apparent_ages(db, best, _kin_model()), strict=True)
    ages = {face: round(float(age)) for face, age in seen if np.isfinite(age)}
    own = [[face for face in owners if owners[face] == one] for one in ids]
    chosen: tuple[list[int], list[int]] = ([], [])
    for a, b in sorted(product(*own), key=lambda two: abs(ages.get(two[0], 999) - ages.get(two[1], -999))):
        if a not in chosen[0] and b not in chosen[1]:
            chosen[0].append(a)
            chosen[1].append(b)
    faces = [list(dict.fromkeys([*paired, *rest]))[:AGES_A_SIDE] for paired, rest in zip(chosen, own, strict=True)]
    together = shared_photos(db, people[ids[0]], people[ids[1]], PHOTOS_TOGETHER)
    return Kinship(
        relation,
        [Side(people[one], tiles(db, theirs)) for one, theirs in zip(ids, faces, strict=True)],
        ages,
        _online(db, together),
    )


def _sides(db: Db, *person_ids: int) -> list[Side]:
    people, sides = cards(db, person_ids), []
    for one in person_ids:
        faces = some_faces(db, people[one], FACES_A_SIDE)
        photos = _online(db, {face.photo for face in faces}) if len(faces) <= FEW_FACES else []
        sides.append(Side(people[one], faces, photos[:PHOTOS_A_SIDE]))
    return sides


def _online(db: Db, photo_ids: Iterable[int]) -> list[int]:
    return [photo for photo in sorted(photo_ids) if readable_path(db, photo)]


@cache
def _kin_model() -> str:
    return load_kin_model().fingerprint
