"""The MTCNN detector: a small network proposes boxes at every scale, and two larger ones refine them."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from famtag.vision.detection.detections import FACE, HINT, SURE, Detections, suppress_overlaps
from famtag.vision.results import Floats, Pixels
from famtag.vision.runtimes.runtime import Array, Network

WINDOW, STEP = 12, 2  # of the proposal network
LARGEST_SCALE = 0.6
SCALE_STEP = 0.709
PROPOSED, REFINED = 0.6, 0.5  # the odds that a box needs to pass the first and the second network
MOST_PROPOSALS = 400
TINY_LEVELS = 3
SMALLEST_OF_EXPECTED = 0.55
# The last network's odds crowd towards 1. These points put them on the scale that all detectors share.
ODDS = (0.0, 0.33, 0.85, 0.99, 0.999, 1.0)
CONFIDENCE = (0.0, 0.14, 0.5, 0.7, 0.8, 0.9)


@dataclass(frozen=True)
class Pyramid:
    """Where each scale of a picture lies on one sheet, so that a single pass sees them all."""

    shape: tuple[int, int]
    levels: Array  # left, top, width, height
    level_of_cell: Array  # for each output of the proposal network; -1 where its window is not within one level


class Mtcnn:
    smallest_face = WINDOW / LARGEST_SCALE
    faintest_face = 16.0
    hints_at_turned_faces = False

    def __init__(self, propose: Network, refine: Network, output: Network) -> None:
        self._propose, self._refine, self._output = propose, refine, output

    def __call__(self, pixels: Pixels, expected: Floats | None = None, *, tiny: bool = False) -> Detections:
        halves = [pixels]
        while min(halves[-1].shape[:2]) >= 2 * WINDOW:
            halves.append(np.asarray(cv2.resize(halves[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)))
        boxes = self._proposals(halves, _scales(min(pixels.shape[:2]), expected, tiny=tiny))
        if len(boxes):
            offsets, odds = self._refine(_patches(halves, boxes, 24))
            passed = odds[:, 1] > REFINED
            boxes = _shifted(boxes, offsets)[passed]
            boxes = _squared(boxes[suppress_overlaps(boxes, odds[passed, 1], 0.5)])
        if expected is not None:
            boxes = np.concatenate([boxes, _squared(expected[None])])
        if not len(boxes):
            return Detections.none()
        offsets, points, odds = self._output(_patches(halves, boxes, 48))
        landmarks = (
            boxes[:, None, :2] + points.reshape(-1, 2, 5).swapaxes(1, 2) * (boxes[:, 2:] - boxes[:, :2])[:, None]
        )
        confidence = np.interp(odds[:, 1], ODDS, CONFIDENCE).astype(np.float32)
        found = Detections(_shifted(boxes, offsets), landmarks, confidence).above(HINT).distinct()
        if (doubted := (found.confidence >= FACE) & (found.confidence < SURE)).any():
            # The second network, shown the final box, turns down most of the badges and folds that fooled the third.
            odds = self._refine(_patches(halves, _squared(found.boxes[doubted]), 24))[1]
            found.confidence[doubted] -= 0.25 * odds[:, 0]
        return found

    def _proposals(self, halves: list[Pixels], scales: tuple[float, ...]) -> Floats:
        height, width = halves[0].shape[:2]
        pyramid = _pyramid(height, width, scales)
        sheet = np.zeros((*pyramid.shape, 3), np.uint8)
        for left, top, level_width, level_height in pyramid.levels:
            source = next(half for half in reversed(halves) if half.shape[1] >= level_width)
            sheet[top : top + level_height, left : left + level_width] = cv2.resize(source, (level_width, level_height))
        offsets, odds = (output[0] for output in self._propose(sheet[None]))
        rows, columns = np.nonzero((odds[1] > PROPOSED) & (pyramid.level_of_cell >= 0))
        levels = pyramid.levels[pyramid.level_of_cell[rows, columns]]
        corners = np.stack([columns, rows], axis=1) * STEP - levels[:, :2]
        windows = np.concatenate([corners, corners + WINDOW], axis=1) * np.tile((width, height) / levels[:, 2:], 2)
        boxes = _shifted(windows.astype(np.float32), offsets[:, rows, columns].T)
        return _squared(boxes[suppress_overlaps(boxes, odds[1, rows, columns], 0.5)[:MOST_PROPOSALS]])


def _scales(side: int, expected: Floats | None, *, tiny: bool) -> tuple[float, ...]:
    """Those at which a face that is sought fills the window."""
    smallest = 0 if expected is None else SMALLEST_OF_EXPECTED * (expected[2] - expected[0])
    scales: list[float] = []
    while side * (scale := LARGEST_SCALE * SCALE_STEP ** len(scales)) >= WINDOW:
        scales.append(scale)
    return tuple(scale for scale in scales[: TINY_LEVELS if tiny else None] if WINDOW / scale >= smallest)


@lru_cache(maxsize=32)
def _pyramid(height: int, width: int, scales: tuple[float, ...]) -> Pyramid:
    sizes = [(STEP * round(width * scale / STEP), STEP * round(height * scale / STEP)) for scale in scales]
    # Shelves: the two largest levels one above the other, and the rest wherever they first fit.
    sheet_width = sum(level_width for level_width, _ in sizes[1:3]) or sizes[0][0]
    sheet_width = max(sheet_width, sizes[0][0])
    free = [(0, 0, sheet_width, 10**6)]
    levels = []
    for level_width, level_height in sizes:
        space = next(space for space in free if space[2] >= level_width and space[3] >= level_height)
        left, top, free_width, free_height = space
        levels.append((left, top, level_width, level_height))
        beside = (left + level_width, top, free_width - level_width, level_height)
        below = (left, top + level_height, free_width, free_height - level_height)
        free[free.index(space) : free.index(space) + 1] = [beside, below]
    sheet_height = max(top + level_height for _, top, _, level_height in levels)
    level_of_cell = np.full(((sheet_height - WINDOW) // STEP + 1, (sheet_width - WINDOW) // STEP + 1), -1, np.int8)
    for index, (left, top, level_width, level_height) in enumerate(levels):
        rows = slice(top // STEP, (top + level_height - WINDOW) // STEP + 1)
        level_of_cell[rows, left // STEP : (left + level_width - WINDOW) // STEP + 1] = index
    return Pyramid((sheet_height, sheet_width), np.array(levels), level_of_cell)


def _shifted(boxes: Floats, offsets: Floats) -> Floats:
    return boxes + offsets * np.tile(boxes[:, 2:] - boxes[:, :2], 2)


def _squared(boxes: Floats) -> Floats:
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    reach = (boxes[:, 2:] - boxes[:, :2]).max(axis=1, keepdims=True).clip(min=2) / 2
    return np.concatenate([centres - reach, centres + reach], axis=1)


def _patches(halves: list[Pixels], boxes: Floats, side: int) -> Pixels:
    """Each square box at `side` pixels, from the copy of the picture that is nearest to that scale."""
    steps = (boxes[:, 2] - boxes[:, 0]) / side
    levels = np.log2(steps * 1.4).astype(int).clip(0, len(halves) - 1)
    matrices = np.zeros((len(boxes), 2, 3))
    matrices[:, 0, 0] = matrices[:, 1, 1] = steps / 2.0**levels
    matrices[:, :, 2] = (boxes[:, :2] + steps[:, None] / 2) / 2.0 ** levels[:, None] - 0.5
    patches = np.zeros((len(boxes), side, side, 3), np.uint8)
    for patch, level, matrix in zip(patches, levels, matrices, strict=True):
        cv2.warpAffine(halves[level], matrix, (side, side), patch, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    return patches
