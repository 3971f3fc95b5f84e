"""Aligned face crops: where the landmarks belong, and how a crop is stored."""

import io

import numpy as np
from PIL import Image

from famtag.errors import Damaged
from famtag.vision.results import Floats, Pixels
from famtag.vision.runtimes.runtime import Array

# ArcFace's five points in a crop of 112 pixels, moved by half a pixel because ours are measured from its corner.
TEMPLATE = 0.5 + np.array(
    [[38.2946, 51.6963], [73.5318, 51.5014], [56.0252, 71.7366], [41.5493, 92.3655], [70.7299, 92.2041]], np.float32
)
TEMPLATE_BOX = np.array([17, 8, 95, 114], np.float32)  # where a detector draws its box on such a crop
WEBP_QUALITY = 85
WEBP_EFFORT = 2  # of 6: higher takes twice the time to save 3% of the bytes


def alignment(landmarks: Floats) -> Array:
    """The 2x3 similarity matrix that takes the landmarks closest to the template."""
    source, target = landmarks @ np.array([1, 1j]), TEMPLATE @ np.array([1, 1j])
    centred = source - source.mean()
    turn = np.vdot(centred, target) / max(np.vdot(centred, centred).real, 1e-6)
    shift = target.mean() - turn * source.mean()
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def usual_landmarks(box: Floats) -> Floats:
    """Those of an upright, frontal face that fills the box."""
    scale = np.sqrt(np.prod(box[2:] - box[:2]) / np.prod(TEMPLATE_BOX[2:] - TEMPLATE_BOX[:2]))
    return np.asarray((TEMPLATE - (TEMPLATE_BOX[:2] + TEMPLATE_BOX[2:]) / 2) * scale + (box[:2] + box[2:]) / 2)


def to_webp(crop: Pixels, *, lossless: bool = False) -> bytes:
    file = io.BytesIO()
    fidelity, effort = (0, 0) if lossless else (WEBP_QUALITY, WEBP_EFFORT)  # without loss, both only cost time
    Image.fromarray(crop).save(file, "WEBP", lossless=lossless, quality=fidelity, method=effort)
    return file.getvalue()


def from_webp(data: bytes) -> Pixels:
    try:
        return np.asarray(Image.open(io.BytesIO(data), formats=["WEBP"]).convert("RGB"))
    except (OSError, Image.DecompressionBombError) as error:
        raise Damaged("A stored thumbnail is damaged.") from error
