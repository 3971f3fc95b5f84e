"""What analysis finds in one file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from famtag.formats.frames import Box
from famtag.media.embedded import Embedded

Floats: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[np.int64]
Pixels: TypeAlias = NDArray[np.uint8]  # RGB, channels last

CROP_PX = 112


@dataclass(frozen=True)
class Turned:
    """A file to analyse in another orientation than its own, as a sidecar may ask."""

    path: Path
    orientation: int


@dataclass(frozen=True, kw_only=True)
class Face:
    box: Box  # in the upright photo
    confidence: float  # the detector's, 0..1
    pixels: int  # the box's shorter side in the full-size photo
    quality: float  # 0..1: low when tiny, blurred, in profile or hardly a face
    embedding: Floats  # the pack's identity embedding, of unit length
    crop: bytes  # the aligned face as WebP: the thumbnail, and what the kin model reads


@dataclass(frozen=True, kw_only=True)
class Analysis:
    path: Path
    digest: bytes  # of the bytes that were analysed
    width: int  # upright
    height: int
    faces: tuple[Face, ...]  # left to right
    orientation: int = 1  # that was applied
    embedded: Embedded = field(default_factory=Embedded)
    warning: str | None = None
