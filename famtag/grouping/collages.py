"""Telling a collage or an album page, where one person appears twice, from a photo of twins."""

import numpy as np

from famtag.grouping.faces import Faces, Flags
from famtag.grouping.looks import members
from famtag.vision.results import Ints

REPEATS = 2  # one repeated face may be a twin; a face seen three times, or two faces seen twice, is a collage


def evident_collages(faces: Faces, good: Ints, tight: float) -> Flags:
    """For each face, whether its photo plainly repeats people. Only the `good` rows count: blurs all look alike."""
    collages = []
    for photo, own in members(faces.photo[good]):
        if len(own) > REPEATS:
            vectors = faces.vectors[good[own]].astype(np.float32)
            repeated = np.tril(vectors @ vectors.T >= tight, -1).any(axis=1).sum()
            if repeated >= max(REPEATS, len(own) / 4):  # a school photo may well hold two pairs of twins
                collages.append(photo)
    return np.isin(faces.photo, collages)
