"""Finding, among the faces that are being grouped, those that only repeat another."""

import numpy as np

from famtag.grouping.repeats import Exposures
from famtag.store.grouping import repeats
from famtag.store.library import Db
from famtag.vision.results import Ints


def exposures_among(db: Db, face_ids: Ints) -> Exposures:
    """`face_ids` are ascending."""
    found = repeats.exposures(db, face_ids.tolist())
    return Exposures(np.searchsorted(face_ids, found["id"]), found["seconds"], found["box"])


def save_originals(db: Db, face_ids: Ints, original: Ints) -> None:
    rows = np.flatnonzero(original != np.arange(len(original)))
    originals = dict(zip(face_ids[rows].tolist(), face_ids[original[rows]].tolist(), strict=True))
    repeats.save_repeats(db, face_ids.tolist(), originals)
