"""Decisions about single faces, once the people are there. `person` is changed in place."""

import numpy as np

from famtag.grouping.faces import Faces, Flags, Known
from famtag.grouping.looks import Gallery, members
from famtag.vision.results import Floats, Ints

PROMINENT, SURE_PERSON = 5, 0.65  # from so many faces, the confidence that half of them must have


def take_out_misfits(faces: Faces, person: Ints, free: Flags, known: Known, gallery: Gallery) -> None:
    """Unassign the faces that their person cannot be, and all but the likeliest of a person's faces in one photo."""
    for who, own in members(person):
        if not who:
            continue
        barred = free[own] & known.bars(who, faces, own)
        person[own[barred]] = 0
        own = own[~barred]
        if len(np.unique(faces.photo[own])) < len(own) and free[own].any():
            fit = faces.vectors[own] @ gallery.mean_of(who)
            own = own[np.lexsort((-fit, free[own]))]
            again = np.delete(own, np.unique(faces.photo[own], return_index=True)[1])
            person[again[free[again]]] = 0


def place(faces: Faces, rows: Ints, person: Ints, known: Known, gallery: Gallery, least: Floats, lead: float) -> None:
    """Give each of these faces to the person it fits best, if any. It changes no look, so it bridges nothing."""
    vectors = faces.vectors[rows]
    bars = np.maximum(least, gallery.crowd(vectors) + lead)
    offers = [
        (score, row, who)
        for row, bar, matches in zip(rows.tolist(), bars.tolist(), gallery.matches(vectors, 2), strict=True)
        for who, score in matches.items()
        if score >= bar
    ]
    mates = np.flatnonzero(np.isin(faces.photo, faces.photo[rows]))
    present = set(zip(faces.photo[mates].tolist(), person[mates].tolist(), strict=True))
    for _, row, who in sorted(offers, reverse=True):
        seat = (int(faces.photo[row]), who)
        if not person[row] and seat not in present and not known.bars(who, faces, np.array([row]))[0]:
            person[row] = who
            present.add(seat)


def take_out_non_people(faces: Faces, person: Ints) -> None:
    """A dog is now and then detected as surely as a human, but mostly not. Unassign what is mostly doubtful."""
    for who, own in members(person):
        if who < 0 and len(own) >= PROMINENT and np.median(faces.confidence[own]) < SURE_PERSON:
            person[own] = 0
