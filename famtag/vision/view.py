"""Any part of a photo at any scale, decoding no more of it than is asked for."""

import cv2
import numpy as np

from famtag.media.decode import Picture
from famtag.media.orientation import AXES
from famtag.vision.detection.detections import transformed
from famtag.vision.results import Pixels
from famtag.vision.runtimes.runtime import Array

FIRST_DECODE_PX = 800  # up to a quarter of a 12 MP photo's side, which costs little more than an eighth


class View:
    """Coordinates are those of the upright, full-size photo, with (0, 0) at the corner of its first pixel.

    The photo is never turned or copied as a whole, which at full size would double a worker's memory.
    """

    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        self._axes = np.array(AXES[picture.turn])
        self.size = np.array([picture.width, picture.height])
        self.longest = max(picture.width, picture.height)
        self._stored = picture.stored(FIRST_DECODE_PX)

    @property
    def scale(self) -> float:
        """Of the pixels at hand."""
        return max(self._stored.size) / self.longest

    def sharpen(self, scale: float) -> None:
        """Decode again if the pixels at hand are coarser than `scale`, and finer ones can be had."""
        if self.scale < min(scale, self._picture.finest_scale):
            self._stored = self._picture.stored(self.longest * scale)

    def warp(self, matrix: Array, width: int, height: int) -> Pixels:
        """The photo through a 2x3 similarity matrix, black where it has nothing."""
        linear = matrix[:, :2] @ self._axes / self.scale
        shift = transformed(self.size * (self._axes.sum(axis=1) < 0), matrix)
        back = cv2.invertAffineTransform(np.column_stack([linear, shift]))
        step = max(int(np.hypot(*back[0, :2]) + 0.3), 1)  # averaged first, since interpolation alone would alias
        corners = transformed(np.array([[0, 0], [width, 0], [0, height], [width, height]]), back)
        start = np.floor(corners.min(axis=0) - step).clip(0, self._stored.size).astype(int)
        end = np.ceil(corners.max(axis=0) + step).clip(0, self._stored.size).astype(int)
        if (end <= start).any():
            return np.zeros((height, width, 3), np.uint8)
        part = np.asarray(self._stored.reduce(step, (start[0], start[1], end[0], end[1])))
        shift = shift + linear @ (start + step / 2) - 0.5  # OpenCV counts from the centres of pixels
        return np.asarray(cv2.warpAffine(part, np.column_stack([linear * step, shift]), (width, height)))
