"""The ways of showing a photo to a detector. Whatever it is shown, the faces come back in the photo's coordinates."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from famtag.vision.detection.detections import Detections, Detector
from famtag.vision.results import Floats
from famtag.vision.runtimes.runtime import Array
from famtag.vision.view import View

SIDE_STEP = 128  # few shapes: a CPU runtime compiles and keeps kernels for each, and a GPU batches only equal ones
TILE_PX, TILE_OVERLAP = 512, 48
QUARTER_TURNS = [np.linalg.matrix_power(np.array([[0, -1], [1, 0]]), turns) for turns in range(4)]


@dataclass(frozen=True)
class Looks:
    view: View
    detector: Detector

    def whole(self, side: int, turns: int = 0) -> Detections:
        """The photo, no longer than `side`."""
        matrix, size = self._fitted(side, turns)
        return self._through(matrix, _padded(size)).moved(cv2.invertAffineTransform(matrix))

    def tiled(self, side: int, turns: int) -> Detections:
        """Its tiny faces at least. In overlapping pieces, which keeps the detector's memory small."""
        self.view.sharpen(0.8 * side / self.view.longest)
        matrix, size = self._fitted(side, turns)
        counts = np.maximum(np.ceil((size - TILE_OVERLAP) / (TILE_PX - TILE_OVERLAP)), 1).astype(int)
        tile = _padded((size + (counts - 1) * TILE_OVERLAP) / counts)
        found = Detections.none()
        for place in product(*map(range, counts)):
            corner = np.array(place) * (tile - TILE_OVERLAP)
            shifted = np.column_stack([matrix[:, :2], matrix[:, 2] - corner])
            seen = self._through(shifted, tile, tiny=True)
            # A face that a tile cuts is whole in the next tile, or large enough to have been seen before.
            cut = ((seen.boxes[:, :2] < 2) & (corner > 0)) | ((seen.boxes[:, 2:] > tile - 2) & (corner + tile < size))
            found += seen[~cut.any(axis=1)].moved(cv2.invertAffineTransform(shifted))
        return found

    def close_up(self, box: Floats, side: int, turns: int = 0) -> Detections:
        """The box in the middle half of a square, with the room around it that detectors are used to."""
        linear = QUARTER_TURNS[turns] * side / 2 / max(*(box[2:] - box[:2]), 1)
        matrix = np.column_stack([linear, side / 2 - linear @ (box[:2] + box[2:]) / 2])
        expected = np.array([0.25, 0.25, 0.75, 0.75], np.float32) * side
        return self._through(matrix, np.array([side, side]), expected).moved(cv2.invertAffineTransform(matrix))

    def _fitted(self, side: int, turns: int) -> tuple[Array, Array]:
        """The matrix that turns the photo and shrinks it to `side`, and the size that results."""
        linear = QUARTER_TURNS[turns] * min(side / self.view.longest, 1.0)
        far_corner = linear @ self.view.size
        return np.column_stack([linear, -np.minimum(far_corner, 0)]), np.abs(far_corner).round()

    def _through(self, matrix: Array, size: Array, expected: Floats | None = None, *, tiny: bool = False) -> Detections:
        return self.detector(self.view.warp(matrix, int(size[0]), int(size[1])), expected, tiny=tiny)


def _padded(size: Array) -> Array:
    return np.asarray(np.maximum(np.ceil(size / SIDE_STEP), 1) * SIDE_STEP)
