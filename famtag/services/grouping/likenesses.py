"""Each person's likeness: a few looks, kept in the library so that nobody has to read a million faces."""

import zlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from famtag.grouping.faces import GOOD
from famtag.grouping.looks import Looks, members
from famtag.grouping.thresholds import THRESHOLDS, Thresholds
from famtag.store.grouping import groups
from famtag.store.library import Db, get_setting
from famtag.vision.packs import pack_named
from famtag.vision.results import Floats, Ints

SAMPLE = 256  # the faces of one person that are read, spread evenly over all of theirs
PEOPLE_PER_READ = 200


@dataclass(frozen=True)
class Model:
    """What grouping needs to know of a library's pack."""

    fingerprint: str
    dimensions: int
    limits: Thresholds

    @classmethod
    def of(cls, db: Db) -> "Model":
        pack = pack_named(get_setting(db, "pack") or "builtin")  # with none yet, there are no faces either
        return cls(get_setting(db, "model") or "", pack.embedder.dimensions, THRESHOLDS[pack.name])

    @property
    def stored(self) -> np.dtype[np.void]:
        return np.dtype([("vectors", "<f2", self.dimensions), ("weights", "<f4"), ("first", "<f4"), ("last", "<f4")])

    @property
    def entry(self) -> np.dtype[np.void]:
        """Of the directory."""
        return np.dtype([("check", "<u4"), ("person", "<i8"), ("vector", "i1", self.dimensions)])


def days(stored: Floats) -> Floats:
    """The store's days, with NaN for none."""
    return np.where(stored > 0, stored, np.float32("nan"))


def likeness_without(db: Db, model: Model, person_id: int, face_id: int) -> Looks:
    """For asking whether that face is theirs."""
    return unpacked(model, dict(make_likenesses(db, model, [person_id], but_for=face_id)))


def seal(model: Model, blob: bytes) -> str:
    """Stored beside a likeness, which is made again unless they agree."""
    return f"{model.fingerprint} {zlib.crc32(blob)}"


def make_likenesses(db: Db, model: Model, person_ids: Collection[int], but_for: int = 0) -> Iterable[tuple[int, bytes]]:
    people = sorted(person_ids)
    for start in range(0, len(people), PEOPLE_PER_READ):
        owned = groups.faces_by_person(db, people[start : start + PEOPLE_PER_READ])
        rows = groups.faces_by_id(db, {one for faces in owned.values() for one in _sample(faces).tolist()} - {but_for})
        vectors = groups.vectors_of(db, rows["id"], model.dimensions)
        embedded = np.flatnonzero(vectors.any(axis=1))
        for who, own in members(rows["person"][embedded]):
            own = embedded[own]
            each = max(1, len(owned[who]) / SAMPLE)
            if (good := rows["quality"][own] >= GOOD).any():
                own = own[good]
            looks = Looks(
                vectors=vectors[own],
                weights=np.full(len(own), each, np.float32),
                first=days(rows["first"][own]),
                last=days(rows["last"][own]),
                person=rows["person"][own],
            ).summaries()
            packed = np.empty(len(looks), model.stored)
            for name in packed.dtype.names or ():
                packed[name] = getattr(looks, name)
            yield who, packed.tobytes()


def _sample(face_ids: Ints) -> Ints:
    if len(face_ids) <= SAMPLE:
        return face_ids
    places: Ints = np.linspace(0, len(face_ids) - 1, SAMPLE).astype(np.int64)
    return face_ids[places]


def unpacked(model: Model, blobs: dict[int, bytes]) -> Looks:
    people = sorted(blobs)
    packed = np.frombuffer(b"".join(blobs[who] for who in people), model.stored)
    person = np.repeat(np.array(people, np.int64), [len(blobs[who]) // model.stored.itemsize for who in people])
    return Looks(**{name: packed[name].copy() for name in model.stored.names or ()}, person=person)
