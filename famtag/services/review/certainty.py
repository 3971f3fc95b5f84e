"""Which of a person's faces are the least certain: those that look least like the others.

Reading the embeddings of 50,000 faces takes too long for a page. So a page measures AT_ONCE, another request does the
rest, and what was measured of the last few people is kept in memory.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from famtag.services.grouping.likenesses import Model
from famtag.services.review.people import Card
from famtag.store import browsing
from famtag.store.grouping import groups
from famtag.store.library import Db
from famtag.vision.results import Floats, Ints
from famtag.vision.vectors import unit

AT_ONCE = 1500  # faces that a page measures
COMPARED = 200  # of a person's faces, which stand for them
SAME_LOOK = 0.97  # the cosine down to which what was measured of a person still holds


@dataclass(frozen=True)
class Ranking:
    faces: list[int]  # the suggested ones and then the confirmed; of each, the least certain first
    complete: bool  # or else those that have yet to be measured come last of their kind


@dataclass
class _Measured:
    look: Floats | None
    likeness: dict[int, float]


def least_certain_first(db: Db, person: Card, *, measure_all: bool = False) -> Ranking:
    suggested, confirmed = (browsing.face_ids(db, person.number, suggested=kind) for kind in (True, False))
    faces = [*suggested, *confirmed]
    if not faces:
        return Ranking([], complete=True)
    # Among many faces a few wrong ones weigh nothing, and the look does not shift with each one that is accepted.
    model, basis = Model.of(db), confirmed if len(confirmed) > 2 and len(faces) <= AT_ONCE else faces
    known = np.sort(basis[:: -(-len(basis) // COMPARED)])
    total = groups.vectors_of(db, known, model.dimensions).sum(axis=0, dtype=np.float32)

    kept = _kept(str(db.engine.url), model.fingerprint, person.number) if len(faces) > AT_ONCE else _Measured(None, {})
    if kept.look is None or kept.look @ unit(total) < SAME_LOOK:
        kept.look, kept.likeness = unit(total), {}
    likeness = kept.likeness
    owed = [face for face in faces if face not in likeness]
    most = len(owed) if measure_all else AT_ONCE
    for start in range(0, min(len(owed), most), AT_ONCE):
        likeness |= _mean_cosines(db, np.sort(owed[start : start + AT_ONCE]), known, total)
    cosines = np.array([likeness.get(face, 1.0) for face in faces])
    order = np.lexsort((cosines, np.arange(len(faces)) >= len(suggested)))
    return Ranking(np.array(faces)[order].tolist(), complete=len(owed) <= most)


@lru_cache(maxsize=16)
def _kept(_library: str, _model: str, _person_id: int) -> _Measured:
    return _Measured(None, {})


def _mean_cosines(db: Db, faces: Ints, known: Ints, total: Floats) -> dict[int, float]:
    """With the `known` faces, whose embeddings add up to `total`. A face is no evidence about itself."""
    itself = np.isin(faces, known)
    sums = groups.vectors_of(db, faces, len(total)).astype(np.float32) @ total - itself
    return dict(zip(faces.tolist(), (sums / np.maximum(len(known) - itself, 1)).tolist(), strict=True))
