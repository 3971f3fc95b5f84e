"""Embeddings as they are stored: little-endian float16."""

from collections.abc import Sequence

import numpy as np

from famtag.errors import Damaged
from famtag.vision.results import Floats


def to_blob(vector: Floats) -> bytes:
    return vector.astype("<f2").tobytes()


def from_blobs(blobs: Sequence[bytes]) -> Floats:
    """One row for each of one or more blobs."""
    sizes = set(map(len, blobs))
    if len(sizes) > 1 or not all(size and size % 2 == 0 for size in sizes):
        raise Damaged("A stored measurement of a face is damaged.")
    return np.frombuffer(b"".join(blobs), "<f2").reshape(len(blobs), -1).astype(np.float32)
