"""Faces that say nothing new: those in a RAW file's JPEG, an edited copy or the other frames of a burst.

Each is a repeat of one original, which alone counts as evidence.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from famtag.grouping.faces import GOOD, USABLE, Faces, Known
from famtag.grouping.index import nearest
from famtag.grouping.people import Grouping, group_faces
from famtag.grouping.thresholds import Thresholds
from famtag.vision.results import Floats, Ints

BURST_SECONDS = 5  # from one frame to the next
AT_ONCE = 1000  # faces of one burst that are compared with each other
NEIGHBOURS = 4

Pair = tuple[float, int, int]  # how alike two rows are


@dataclass(frozen=True)
class Exposures:
    """The faces whose camera said when it took them."""

    rows: Ints
    seconds: NDArray[np.float64]
    boxes: Floats


def find_originals(faces: Faces, timed: Exposures, limits: Thresholds) -> Ints:
    """For each face the row of its original, which for most is its own."""
    usable = ~faces.collage & faces.vectors.any(axis=1)
    untimed = usable & (faces.quality >= USABLE)
    untimed[timed.rows] = False
    pairs = [*_in_bursts(faces, timed, limits), *_in_copies(faces, np.flatnonzero(untimed), limits)]

    # The most alike first, and never two faces of one photo: twins side by side each keep their own.
    alike: dict[int, dict[int, int]] = {}  # for a row, the rows of its kind by their photo
    for _, a, b in sorted(pairs, reverse=True):
        if usable[a] and usable[b]:
            few, many = sorted((alike.setdefault(row, {int(faces.photo[row]): row}) for row in (a, b)), key=len)
            if many.keys().isdisjoint(few):
                many.update(few)
                alike.update(dict.fromkeys(few.values(), many))

    # The originals of a burst are all in its best frame, so that they still show who is not who.
    place = np.unique(faces.photo, return_inverse=True)[1]
    merit = np.bincount(place, faces.quality + GOOD)[place].round(2)
    original = np.arange(len(faces))
    for kind in {id(kind): kind for kind in alike.values()}.values():
        rows = [kind[photo] for photo in sorted(kind)]
        original[rows] = rows[merit[rows].argmax()]
    return original


def group_originals(faces: Faces, original: Ints, known: Known, limits: Thresholds) -> Grouping:
    """Like `group_faces`, but repeats sit out and then follow their originals, unless a decision sets them apart."""
    repeats = np.flatnonzero(original != np.arange(len(faces)))
    person = faces.person.copy()
    heirs = repeats[~faces.fixed[repeats] & (person[repeats] > 0) & ~faces.fixed[original[repeats]]]
    heirs = heirs[person[original[heirs]] == 0]
    person[original[heirs]] = person[heirs]  # a better copy that came later carries the id on

    theirs = person[original[repeats]]
    agreeing = person[repeats] == theirs
    set_apart = np.isin(repeats, [row for rows in known.rejected.values() for row in rows])
    set_apart |= ~agreeing & np.isin(person[repeats], list(known.decided))
    set_apart |= faces.fixed[original[repeats]] & (theirs == 0)
    following = repeats[~faces.fixed[repeats] & ~set_apart]
    confirmed, fixed = faces.confirmed.copy(), faces.fixed.copy()
    confirmed[repeats[agreeing & faces.confirmed[original[repeats]]]] = False  # they stay, without weight
    person[following], fixed[following] = 0, True

    grouping = group_faces(replace(faces, person=person, confirmed=confirmed, fixed=fixed), known, limits)
    _follow(faces, following, original, known, grouping)
    return grouping


def _follow(faces: Faces, rows: Ints, original: Ints, known: Known, grouping: Grouping) -> None:
    person = grouping.person
    mates = np.flatnonzero(np.isin(faces.photo, faces.photo[rows]))
    seated = dict(zip(zip(faces.photo[mates].tolist(), person[mates].tolist(), strict=True), mates, strict=True))
    for row, source in zip(rows.tolist(), original[rows].tolist(), strict=True):
        if source in grouping.ties:
            grouping.ties[row] = grouping.ties[source]
        if not (who := int(person[source])) or known.bars(who, faces, np.array([row]))[0]:
            continue
        if (rival := seated.get(seat := (int(faces.photo[row]), who))) is not None:
            if faces.fixed[rival]:
                continue
            person[rival] = 0  # it was taken for someone who is plainly beside it
        person[row], seated[seat] = who, row


def _in_bursts(faces: Faces, timed: Exposures, limits: Thresholds) -> Iterator[Pair]:
    """Taken within seconds: the same face at about the same place, or anywhere in a cropped copy."""
    order = np.argsort(timed.seconds, kind="stable")
    starts = np.flatnonzero(np.diff(timed.seconds[order], prepend=-np.inf) > BURST_SECONDS)
    photo = faces.photo[timed.rows[order]]
    several = np.minimum.reduceat(photo, starts) != np.maximum.reduceat(photo, starts)
    for start, end in zip(starts[several], np.append(starts[1:], len(order))[several], strict=True):
        for first in range(start, max(end - AT_ONCE // 2, start + 1), AT_ONCE // 2):
            burst = order[first : min(first + AT_ONCE, end)]
            rows, seconds, boxes = timed.rows[burst], timed.seconds[burst], timed.boxes[burst]
            vectors = faces.vectors[rows].astype(np.float32)
            alike, centres = vectors @ vectors.T, (boxes[:, :2] + boxes[:, 2:]) / 2
            in_place = (np.abs(centres[:, None] - centres) < boxes[:, 2:] - boxes[:, :2]).all(axis=2)
            fits = alike >= np.where(in_place, limits.tight, limits.same_picture)
            fits &= (np.abs(seconds[:, None] - seconds) <= BURST_SECONDS) & (
                faces.photo[rows, None] != faces.photo[rows]
            )
            fits = np.triu(fits)
            a, b = np.nonzero(fits & (fits.cumsum(axis=1) <= NEIGHBOURS))  # the next few frames carry it on
            yield from zip(alike[a, b].tolist(), rows[a].tolist(), rows[b].tolist(), strict=True)


def _in_copies(faces: Faces, untimed: Ints, limits: Thresholds) -> Iterator[Pair]:
    """A scan has no time of its own, and a copy may have lost it."""
    if len(untimed):
        queries = faces.vectors if len(untimed) == len(faces) else faces.vectors[untimed]
        scores, found = nearest(faces.vectors, queries, NEIGHBOURS + 1)
        at, column = np.nonzero((scores >= limits.same_picture) & (found != untimed[:, None]))
        yield from zip(scores[at, column].tolist(), untimed[at].tolist(), found[at, column].tolist(), strict=True)
