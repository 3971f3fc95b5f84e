"""How far a face can be trusted to say who someone is, from 0 to 1, whichever pack found it."""

from collections.abc import Sequence

import cv2
import numpy as np

from famtag.vision.crops import alignment
from famtag.vision.detection.detections import transformed
from famtag.vision.results import Face, Floats, Pixels

CLEAR_QUALITY = 0.3
CLEAR_SIZE = 0.5  # of the largest such face


def quality(crop: Pixels, landmarks: Floats, pixels: float, confidence: float) -> float:
    resolution = min(
        np.interp(pixels, (8, 20, 32, 48, 72), (0, 0.25, 0.55, 0.82, 1)),  # a small face is blurred too: count it once
        np.interp(sharpness(crop), (0.15, 0.205, 0.25, 0.3, 0.355), (0.08, 0.25, 0.5, 0.85, 1)),
    )
    pose = np.interp(turned_away(landmarks), (0.2, 0.45, 0.75, 1.1), (1, 0.8, 0.3, 0.15))
    certainty = np.interp(confidence, (0.25, 0.5, 0.62, 0.7, 0.79), (0.1, 0.17, 0.3, 0.7, 1))
    return round(float(resolution * pose * certainty), 3)


def sharpness(crop: Pixels) -> float:
    """Fine detail around the eyes, nose and mouth over coarse detail, so that fading or darkness does not count."""
    grey = cv2.cvtColor(crop[32:104, 24:88], cv2.COLOR_RGB2GRAY).astype(np.float32)
    fine = cv2.GaussianBlur(grey, (5, 5), 0.8)  # without the grain
    middle, coarse = cv2.GaussianBlur(grey, (9, 9), 1.6), cv2.blur(cv2.blur(grey, (9, 9)), (11, 11))
    return float(cv2.meanStdDev(fine - middle)[1].item() / (cv2.meanStdDev(middle - coarse)[1].item() + 0.5))


def turned_away(landmarks: Floats) -> float:
    """0 when frontal, about 1 in profile: how far the nose is off the middle, in distances between the eyes."""
    x = transformed(landmarks, alignment(landmarks))[:, 0]
    return float(abs(x[2] - x[[0, 1, 3, 4]].mean()) / max(x[1] - x[0], 1))


def clear_faces(faces: Sequence[Face]) -> list[Face]:
    """Those of one image without its bystanders."""
    good = [face for face in faces if face.quality >= CLEAR_QUALITY] or list(faces)
    largest = max((face.pixels for face in good), default=0)
    return [face for face in good if face.pixels >= CLEAR_SIZE * largest]
