"""What a detector returns, and the geometry of boxes."""

from dataclasses import dataclass
from typing import Protocol, Self

import cv2
import numpy as np

from famtag.vision.results import Floats, Pixels
from famtag.vision.runtimes.runtime import Array

# Every detector's confidence is on one scale.
HINT = 0.1  # nothing weaker is reported
FAINT = 0.14  # counts only where there is nothing better
DOUBTFUL = 0.25  # worth a closer look
FACE = 0.5
SURE = 0.7


@dataclass(frozen=True)
class Detections:
    boxes: Floats  # [n, 4]: left, top, right, bottom
    landmarks: Floats  # [n, 5, 2]: the eyes, the nose and the corners of the mouth
    confidence: Floats  # [n]

    @classmethod
    def none(cls) -> Self:
        return cls(np.empty((0, 4), np.float32), np.empty((0, 5, 2), np.float32), np.empty(0, np.float32))

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, chosen: Array | slice) -> "Detections":
        return Detections(self.boxes[chosen], self.landmarks[chosen], self.confidence[chosen])

    def __add__(self, other: "Detections") -> "Detections":
        return Detections(
            np.concatenate([self.boxes, other.boxes]),
            np.concatenate([self.landmarks, other.landmarks]),
            np.concatenate([self.confidence, other.confidence]),
        )

    @property
    def sizes(self) -> Floats:
        """Each box's shorter side."""
        return np.asarray((self.boxes[:, 2:] - self.boxes[:, :2]).min(axis=1))

    @property
    def best(self) -> float:
        return float(self.confidence.max(initial=0))

    def above(self, confidence: float) -> "Detections":
        return self[self.confidence >= confidence]

    def distinct(self) -> "Detections":
        """The most confident of each set of boxes on one face, best first."""
        return self[suppress_overlaps(self.boxes, self.confidence, 0.4, nested=0.7)]

    def about(self, box: Floats) -> "Detections":
        """The most confident detection that roughly matches the box, if any does."""
        return self[overlaps(self.boxes, box[None])[:, 0] > 0.25].distinct()[:1]

    def moved(self, matrix: Array) -> "Detections":
        """Through a 2x3 matrix that scales, shifts and turns by quarters."""
        corners = transformed(self.boxes.reshape(-1, 2, 2), matrix)
        boxes = np.concatenate([corners.min(axis=1), corners.max(axis=1)], axis=1)
        return Detections(boxes, transformed(self.landmarks, matrix), self.confidence)


class Detector(Protocol):
    smallest_face: float  # in pixels: below this, faces start to be missed
    faintest_face: float  # below this, they leave no hint either
    hints_at_turned_faces: bool  # a face on its side or upside down leaves at least a hint

    def __call__(self, pixels: Pixels, expected: Floats | None = None, *, tiny: bool = False) -> Detections:
        """The faces in a picture whose sides are multiples of 32.

        `expected` is a box that probably holds one. Faces much smaller than that may be left out, and with `tiny`,
        those that could be seen at half the scale.
        """


def transformed(points: Array, matrix: Array) -> Floats:
    return np.asarray(points @ matrix[:, :2].T + matrix[:, 2], np.float32)


def areas(boxes: Floats) -> Floats:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def shared_areas(boxes: Floats, others: Floats) -> Floats:
    """Of each box with each other box."""
    a, b = boxes.T[:, :, None], others.T[:, None, :]
    width = np.minimum(a[2], b[2]) - np.maximum(a[0], b[0])
    height = np.minimum(a[3], b[3]) - np.maximum(a[1], b[1])
    return np.asarray(np.maximum(width, 0) * np.maximum(height, 0))


def overlaps(boxes: Floats, others: Floats) -> Floats:
    """Intersection over union, of each box with each other box."""
    shared = shared_areas(boxes, others)
    return np.asarray(shared / np.maximum(areas(boxes)[:, None] + areas(others) - shared, 1e-9))


def suppress_overlaps(boxes: Floats, scores: Floats, overlap: float, nested: float | None = None) -> Array:
    """Indices, best first, of the boxes that neither overlap a better one nor lie mostly within or around it."""
    sized = np.concatenate([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]], axis=1, dtype=np.float64)
    kept = np.asarray(cv2.dnn.NMSBoxes(sized, scores, 0, overlap), np.intp)  # type: ignore[arg-type]
    if nested and len(kept) > 1:
        boxes = boxes[kept]
        within = shared_areas(boxes, boxes) > nested * np.minimum(areas(boxes)[:, None], areas(boxes))
        kept = kept[~np.tril(within, -1).any(axis=1)]
    return kept
