"""Boxes between a file's stored pixels and the upright picture."""

from dataclasses import dataclass
from math import isfinite
from typing import TypeAlias

Box: TypeAlias = tuple[float, float, float, float]  # left, top, right, bottom, in 0..1
Size: TypeAlias = tuple[float, float]

SHAPE_TOLERANCE = 0.04  # programs differ by up to 2% on each side of a RAW picture
SMALLEST_SIDE, WHOLE_PICTURE = 0.0001, 0.999


@dataclass(frozen=True)
class Frame:
    """How a picture lies in its file."""

    size: tuple[int, int]  # stored
    orientation: int = 1  # as in EXIF

    @classmethod
    def of_upright(cls, size: tuple[int, int], orientation: int) -> "Frame":
        return cls(size[::-1] if orientation >= 5 else size, orientation)

    @property
    def upright_size(self) -> tuple[int, int]:
        return self.size[::-1] if self.orientation >= 5 else self.size

    def fits(self, size: Size | None) -> bool:
        """Whether boxes drawn on a picture of that size hold for this one. Lightroom gives the upright size."""
        return size is None or same_shape(size, self.size) or same_shape(size, self.upright_size)


def to_upright(box: Box, orientation: int) -> Box:
    left, top, right, bottom = box
    if orientation >= 5:
        left, top, right, bottom = top, left, bottom, right
    if orientation in (2, 3, 6, 7):
        left, right = 1 - right, 1 - left
    if orientation in (3, 4, 7, 8):
        top, bottom = 1 - bottom, 1 - top
    return left, top, right, bottom


def to_stored(box: Box, orientation: int) -> Box:
    return to_upright(box, {6: 8, 8: 6}.get(orientation, orientation))


def same_shape(a: Size, b: Size) -> bool:
    rounding = 1 / min(*a, *b)
    return abs(a[0] * b[1] / (a[1] * b[0]) - 1) <= SHAPE_TOLERANCE + rounding


def face_box(left: float, top: float, width: float, height: float) -> Box | None:
    """Clipped to the picture. None if nothing is left, or if it is the whole picture, which marks no face."""
    if not all(map(isfinite, (left, top, width, height))):
        return None
    box = max(left, 0.0), max(top, 0.0), min(left + width, 1.0), min(top + height, 1.0)
    sides = box[2] - box[0], box[3] - box[1]
    return box if SMALLEST_SIDE <= min(sides) < WHOLE_PICTURE else None


def shared_part(a: Box, b: Box) -> float:
    """Intersection over union."""
    shared = shared_area(a, b)
    return shared and shared / (area(a) + area(b) - shared)


def shared_area(a: Box, b: Box) -> float:
    return area((max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])))


def area(box: Box) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)
