"""Where to point the detector: one cheap look at the whole photo, and more only where that look gives cause."""

from dataclasses import replace

import numpy as np

from famtag.vision.crops import TEMPLATE, TEMPLATE_BOX, alignment, usual_landmarks
from famtag.vision.detection.detections import DOUBTFUL, FACE, FAINT, SURE, Detections, Detector
from famtag.vision.detection.looks import Looks
from famtag.vision.results import CROP_PX, Floats
from famtag.vision.view import View

FIRST_LOOK_PX = 512
GLANCE_PX = 256  # for each other way up
CROWD_LOOKS_PX = (960, 1856)  # what two and four tiles cover
CLOSE_UP_PX, CHECK_PX, SMALL_CHECK_PX = 160, 128, 64  # the face takes half
PRECISE_PX = 22  # in a face seen smaller than this, the landmarks are too rough to align by
SMALLEST_PX, USEFUL_PX = 10, 32  # in the photo itself: what is kept if it is seen, and what is searched for
UPRIGHT = 0.82  # a face on its side or upside down is hardly ever this confident
CROWD = 2.0  # the summed confidence of tiny faces that is worth a look at the whole photo at twice the scale
OTHER_WAYS_UP = (1, 3, 2)  # in quarter turns
ALIGNED_DRIFT_PX = 8  # how far aligning an aligned crop again may move its landmarks
FEATURES_BOX = np.array([27, 22, 85, 100], np.float32)  # from the brows to the mouth


def find_faces(view: View, detector: Detector, *, expect_face: bool = False) -> Detections:
    """Every face in the photo. Where one is expected, a doubtful face that fills the picture is accepted too."""
    look = Looks(view, detector)
    filling = np.asarray(TEMPLATE_BOX / CROP_PX * np.tile(view.size, 2), np.float32)
    if tuple(view.size) == (CROP_PX, CROP_PX) and len(aligned := _already_aligned(look, expect_face)):
        return aligned
    found = look.whole(FIRST_LOOK_PX)
    if found.best < SURE or found.above(FACE).sizes.max() > 0.5 * view.size.min():
        found = (found + look.close_up(filling, CLOSE_UP_PX)).distinct()
    turns, found = _best_way_up(look, found)
    side, found = _with_crowds(look, found, turns)
    found = _checked(look, found.above(DOUBTFUL), side, turns)
    centres = (found.boxes[:, :2] + found.boxes[:, 2:]) / 2
    found = found[(found.sizes >= SMALLEST_PX) & ((centres > 0) & (centres < view.size)).all(axis=1)]
    return found.above(DOUBTFUL).about(filling) if expect_face and found.best < FACE else found.above(FACE)


def face_in(view: View, detector: Detector, box: Floats) -> Detections:
    """The face in a box that the user drew. If the detector sees none there, its landmarks are estimated."""
    view.sharpen(CLOSE_UP_PX / 2 / float(max(box[2:] - box[:2])))
    look = Looks(view, detector)
    seen = look.close_up(box, CLOSE_UP_PX).above(DOUBTFUL).about(box)
    if seen.best < UPRIGHT:
        for turns in OTHER_WAYS_UP:
            seen = (seen + look.close_up(box, CLOSE_UP_PX, turns).above(SURE)).about(box)
    if len(seen):
        return Detections(box[None], seen.landmarks, seen.confidence)
    return Detections(box[None], usual_landmarks(box)[None], np.zeros(1, np.float32))


def _already_aligned(look: Looks, expect_face: bool) -> Detections:
    """A crop that is on the template keeps its pixels: aligning it again could only blur it."""
    seen = Detections.none()
    for box, side in ((TEMPLATE_BOX, CLOSE_UP_PX), (TEMPLATE_BOX, 96), (TEMPLATE_BOX, 256), (FEATURES_BOX, 128)):
        seen = (seen + look.close_up(box, side)).about(TEMPLATE_BOX)
        if seen.best >= FACE:
            break
    if seen.best < (FAINT if expect_face else FACE):
        return Detections.none()
    drift = np.linalg.norm(seen.moved(alignment(seen.landmarks[0])).landmarks - seen.landmarks, axis=2).mean()
    if drift > ALIGNED_DRIFT_PX and seen.best >= FACE:  # a doubtful face's landmarks prove nothing
        return Detections.none()
    return replace(seen, landmarks=TEMPLATE[None])


def _best_way_up(look: Looks, upright: Detections) -> tuple[int, Detections]:
    if upright.best >= UPRIGHT or (not len(upright) and look.detector.hints_at_turned_faces):
        return 0, upright
    glances = {turns: look.whole(GLANCE_PX, turns) for turns in OTHER_WAYS_UP}
    turns = max(glances, key=lambda turns: _evidence(glances[turns]))
    if glances[turns].best < FACE or _evidence(glances[turns]) < _evidence(upright) / 2:
        return 0, upright
    turned = look.whole(FIRST_LOOK_PX, turns)
    if turned.best < SURE or _evidence(turned) < 1.2 * _evidence(upright):
        return 0, upright
    return turns, (turned + upright.above(SURE)).distinct()


def _evidence(found: Detections) -> float:
    """One clear face outweighs several doubtful ones."""
    return float((found.confidence**6).sum())


def _with_crowds(look: Looks, found: Detections, turns: int) -> tuple[int, Detections]:
    """While there are signs of faces too small to see well, look again at twice the scale."""
    side = FIRST_LOOK_PX
    could_hide_faces = USEFUL_PX * side / look.view.longest < look.detector.faintest_face
    enough_alone = 0 if could_hide_faces else FAINT
    for closer in CROWD_LOOKS_PX:
        is_tiny = found.sizes * side / look.view.longest < look.detector.smallest_face
        enough = CROWD if found[~is_tiny].best >= SURE else enough_alone
        if look.view.longest < 1.2 * side or found.confidence[is_tiny].sum() < enough:
            break
        side, enough_alone = closer, FACE
        found = (found[~is_tiny] + look.tiled(side, turns)).distinct()
    return side, found


def _checked(look: Looks, found: Detections, side: int, turns: int) -> Detections:
    """A close-up of each face that lies on its side, was seen too small or is in doubt, in place of the first sight."""
    scale = min(side / look.view.longest, 1)
    checked = Detections.none()
    for face in (found[index : index + 1] for index in range(len(found))):
        box, matrix = face.boxes[0], alignment(face.landmarks[0])
        lean = round(np.arctan2(matrix[1, 0], matrix[0, 0]) / (np.pi / 2)) % 4
        if lean != turns and len(righted := look.close_up(box, CHECK_PX, lean).about(box).above(SURE)):
            face = righted
        elif face.sizes[0] * scale < PRECISE_PX and scale < 0.8 * look.view.scale:
            closer = look.close_up(box, SMALL_CHECK_PX, turns).about(box)
            face = closer if closer.best >= FACE else (face + closer).above(SURE)[:1]
        elif face.best < SURE:  # a real face stays one when it is framed anew; a pattern in a shirt seldom does
            again = look.close_up(box, CHECK_PX, turns).about(box)
            weaker, stronger = sorted((face.best, again.best))
            confidence = max((weaker + stronger) / 2, FACE if stronger >= FACE and weaker > FAINT else 0)
            face = replace(again if again.best > face.best else face, confidence=np.full(1, confidence, np.float32))
        checked += face
    return checked.distinct()
