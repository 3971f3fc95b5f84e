"""InsightFace's SCRFD detector: one pass that scores two anchors in each cell of three grids."""

from functools import lru_cache

import numpy as np

from famtag.vision.detection.detections import HINT, Detections
from famtag.vision.results import Floats, Pixels
from famtag.vision.runtimes.runtime import Network

STRIDES = (8, 16, 32)
ANCHORS_PER_CELL = 2


class Scrfd:
    smallest_face = 11.0
    faintest_face = 7.0
    hints_at_turned_faces = True

    def __init__(self, network: Network) -> None:
        self._network = network

    def __call__(self, pixels: Pixels, expected: Floats | None = None, *, tiny: bool = False) -> Detections:
        scores, distances, offsets = (output[0] for output in self._network(pixels[None]))
        chosen = np.flatnonzero(scores >= HINT)
        anchors = _anchors(*pixels.shape[:2])[chosen, None]
        centres, strides = anchors[..., :2], anchors[..., 2:]
        corners = centres + distances.reshape(-1, 2, 2)[chosen] * strides * np.array([[-1], [1]], np.float32)
        landmarks = centres + offsets.reshape(-1, 5, 2)[chosen] * strides
        return Detections(corners.reshape(-1, 4), landmarks, scores[chosen]).distinct()


@lru_cache(maxsize=32)
def _anchors(height: int, width: int) -> Floats:
    """x, y and stride, in the order of the network's outputs."""
    grids = [np.meshgrid(range(0, width, stride), range(0, height, stride), [stride]) for stride in STRIDES]
    cells = np.concatenate([np.stack(grid, axis=-1).reshape(-1, 3) for grid in grids])
    return cells.repeat(ANCHORS_PER_CELL, axis=0).astype(np.float32)
