"""Embeddings as they are stored: little-endian float16."""

from collections.abc import Sequence

import numpy as np

from famtag.errors import Damaged
from famtag.vision.results import Floats


def to_blob(vector: Floats) -> bytes:
    return vector.astype("<f2").tobytes()


def from_blobs(blobs: Sequence[bytes], dimensions: int | None = None) -> Floats:
    """One row for each of one or more blobs."""
    size = 2 * (dimensions or max(len(blobs[0]) // 2, 1))
    if set(map(len, blobs)) == {size}:
        vectors = np.frombuffer(b"".join(blobs), "<f2").reshape(len(blobs), -1).astype(np.float32)
        if np.isfinite(vectors).all():
            return vectors
    raise Damaged("A stored measurement of a face is damaged.")
