"""Comparing embeddings by their direction."""

import numpy as np

from famtag.vision.results import Floats


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def cosine(a: Floats, b: Floats) -> Floats:
    """Row by row."""
    cosines: Floats = (unit(a) * unit(b)).sum(axis=-1)
    return cosines
