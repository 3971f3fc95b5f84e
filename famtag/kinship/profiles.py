"""A person as the comparator sees them: the mean of their faces."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from famtag.vision.results import Floats

BEST_FACES = 16  # pooled for each person; the shipped comparator was fitted on no more, and counts no more
AGREEMENT = 0.55  # the usual cosine between the kin vectors of one person's faces, by which their mean is shorter


@dataclass(frozen=True)
class Profiles:
    """One row for each person. A single face is a person seen once."""

    traits: Floats  # from the kin model's encoder
    identity: Floats  # from the pack's embedder; may have no columns
    faces: Floats  # how many were pooled

    def __len__(self) -> int:
        return len(self.faces)

    def __getitem__(self, rows: ArrayLike) -> "Profiles":
        index = np.atleast_1d(np.asarray(rows, dtype=np.intp))
        return Profiles(self.traits[index], self.identity[index], self.faces[index])


def pool(traits: Floats, identity: Floats, person: ArrayLike) -> Profiles:
    """Pool faces by `person`, a label for each face. Rows come in the order of the sorted labels."""
    _, row, counts = np.unique(np.asarray(person), return_inverse=True, return_counts=True)
    order, starts = np.argsort(row, kind="stable"), np.cumsum(counts) - counts
    faces = counts.astype(np.float32)

    def means(rows: Floats) -> Floats:
        return np.asarray(np.add.reduceat(rows[order], starts, dtype=np.float32) / faces[:, None], np.float32)

    return Profiles(means(traits), means(identity), faces)
