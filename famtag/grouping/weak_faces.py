"""A second look at the faces that fit their person only weakly, now that everybody is there to compare with."""

import math
from functools import cache

import numpy as np

from famtag.grouping.faces import Faces, Flags, Known
from famtag.grouping.index import nearest
from famtag.grouping.linking import MEETINGS
from famtag.grouping.lookalikes import TIE
from famtag.grouping.looks import CROWD, Gallery, crowd_of, evened, members
from famtag.grouping.thresholds import Thresholds
from famtag.vision.results import Floats, Ints

CLEAR = 0.08  # ahead of the next person, for a face to change its own
LONE = 2.2  # times `never_met` is let off such a face: if that is wrong, it is wrong for one face only


def look_again(
    faces: Faces, person: Ints, movable: Flags, known: Known, gallery: Gallery, limits: Thresholds
) -> dict[int, tuple[int, int]]:
    """Move the faces that clearly fit someone else. Unassign those that fit two, and return the two for each.

    `movable` faces are part of their person's mean in the gallery. `person` is changed in place.
    """
    faces_of = dict(members(person))
    fit = np.full(len(faces), np.inf, np.float32)
    for who, own in faces_of.items():
        if len(own := own[movable[own]]):
            fit[own] = _fit_to_the_rest(faces.vectors[own].astype(np.float32), who, gallery)
    rows = np.flatnonzero(fit < limits.tight)
    scores, found = nearest(gallery.means, faces.vectors[rows], CROWD.stop)
    needed = np.maximum(limits.least, crowd_of(scores) + limits.lead)
    in_photo = {photo: set(person[own].tolist()) for photo, own in members(faces.photo)}
    everybody = gallery.whole.weights.sum()

    @cache
    def seen_together(a: int, b: int) -> bool:
        return b in faces_of and bool(np.isin(faces.photo[faces_of[a]], faces.photo[faces_of[b]]).any())

    ties = {}
    rivalled = (scores > fit[rows, None] - TIE) & (gallery.whole.person[found] != person[rows, None])
    for at in np.flatnonzero(rivalled.any(axis=1)).tolist():
        row = int(rows[at])
        who, present = int(person[row]), in_photo[int(faces.photo[row])]
        others = [
            (score, other)
            for score, other in zip(scores[at].tolist(), gallery.whole.person[found[at]].tolist(), strict=True)
            if score > 0 and other not in present and not known.bars(other, faces, rows[at : at + 1])[0]
        ]
        if not others:
            continue
        (score, rival), next_best = others[0], max([fit[row], *(score for score, _ in others[1:])])
        meetings = (len(present) - 1) * gallery.weight_of(rival) / everybody
        if score >= max(next_best + CLEAR, needed[at] - let_off(meetings, limits)) and gallery.weight_of(rival) > 1:
            person[row] = rival
            present.add(rival)
        elif gallery.weight_of(who) > 2 and score > fit[row] - TIE and seen_together(who, rival):
            person[row] = 0
            ties[row] = (who, rival)
    return ties


def let_off(meetings: float, limits: Thresholds) -> float:
    """For one face whose photo lacks a person, where so many meetings with them were to be expected."""
    return LONE * limits.never_met * (1 - math.exp(-meetings / MEETINGS))


def _fit_to_the_rest(vectors: Floats, who: int, gallery: Gallery) -> Floats:
    """How alike each of a person's faces is to their others; 0 when there are none."""
    weight = gallery.weight_of(who)
    if weight < 2:
        return np.zeros(len(vectors), np.float32)
    rest = evened((gallery.mean_of(who) * weight - vectors) / (weight - 1))
    return np.asarray(np.einsum("ij,ij->i", vectors, rest), np.float32)
