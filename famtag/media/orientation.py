"""The eight ways in which a picture can be stored, numbered as in EXIF."""

import numpy as np
from PIL import Image

# Where x and y of the stored picture go in the upright one. A negative axis is mirrored.
AXES = {
    1: [[1, 0], [0, 1]],
    2: [[-1, 0], [0, 1]],
    3: [[-1, 0], [0, -1]],
    4: [[1, 0], [0, -1]],
    5: [[0, 1], [1, 0]],
    6: [[0, -1], [1, 0]],
    7: [[0, -1], [-1, 0]],
    8: [[0, 1], [-1, 0]],
}
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def as_orientation(tag: object) -> int:
    """Any other value, or none, means upright."""
    return tag if isinstance(tag, int) and tag in AXES else 1


def turned_size(size: tuple[int, int], orientation: int) -> tuple[int, int]:
    return size[::-1] if orientation >= 5 else size


def turn_left(wanted: int, *, after: int) -> int:
    """What is left to do of one orientation when a decoder has already applied another."""
    rest = (np.array(AXES[wanted]) @ np.transpose(AXES[after])).tolist()
    return next(orientation for orientation, axes in AXES.items() if axes == rest)
