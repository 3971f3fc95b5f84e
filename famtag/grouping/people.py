"""Faces into people: the steps in their order, and keeping each person's id."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from famtag.grouping.clustering import cluster
from famtag.grouping.collages import evident_collages
from famtag.grouping.faces import GOOD, SURE_FACE, USABLE, Faces, Flags, Known
from famtag.grouping.lookalikes import open_ties, pull_back, spare_doubles
from famtag.grouping.looks import Gallery, members
from famtag.grouping.placing import place, take_out_misfits, take_out_non_people
from famtag.grouping.strays import gather_strays
from famtag.grouping.thresholds import Thresholds
from famtag.grouping.weak_faces import look_again
from famtag.vision.results import Ints

SUPPORT = 4  # so many faces in one look vouch for each other, however unlike their person at other ages
POOR_FACES = 3  # without one good face, it takes this many to be a person


@dataclass(frozen=True)
class Grouping:
    person: Ints  # of each face: 0 for nobody, negative for someone new
    ties: dict[int, tuple[int, int]]  # the rows of open faces, and the two people that each fits


def group_faces(faces: Faces, known: Known, limits: Thresholds) -> Grouping:
    """Who each face is. Fixed faces keep their person, and the others may change theirs."""
    doubtful = (faces.confidence < SURE_FACE) | (faces.quality < USABLE)
    good = ~doubtful & (faces.quality >= GOOD)
    anchors = _anchors(faces, known)
    free = ~faces.fixed & ~anchors
    person = np.where(free, 0, faces.person)

    # Someone known only by poor faces is still looked for by them.
    pulling = faces.confirmed | anchors
    pooled = (good & (free | pulling)) | (pulling & ~np.isin(person, person[pulling & good]))

    photo = faces.photo
    repeats = faces.collage | evident_collages(faces, np.flatnonzero(good), limits.tight)
    faces = replace(faces, photo=np.where(repeats, -1 - np.arange(len(faces)), photo))  # each as if alone in a photo

    look_of, looks = cluster(faces, np.flatnonzero(pooled), person, known, limits)
    person[pooled] = looks.person[look_of]
    unsupported = pooled.copy()
    unsupported[pooled] = looks.weights[look_of] < SUPPORT
    looks = looks.summaries()
    clustered = person.copy()
    gather_strays(faces, person, known, looks.pooled(looks.person), limits)
    looks = looks.without(clustered[clustered != person].tolist())
    gallery = Gallery(looks)
    if spare := spare_doubles(faces, person, gallery, limits):
        person[np.isin(person, list(spare))] = 0
        gallery = Gallery(looks.without(spare))
    pull_back(faces, person, known, gallery, limits)
    take_out_misfits(faces, person, free, known, gallery)
    pooled &= person == clustered
    loose = np.flatnonzero(free & (person == 0))
    least = np.where(doubtful[loose], limits.strict, limits.least).astype(np.float32)
    place(faces, loose, person, known, gallery, least, limits.lead)
    ties = open_ties(faces, person, free, pooled, known, gallery, limits)
    ties |= look_again(faces, person, free & pooled & unsupported & (person != 0), known, gallery, limits)

    left = free & (person == 0) & ~doubtful
    left[list(ties)] = False
    _found_people(faces, np.flatnonzero(left), person, good, limits)
    take_out_non_people(faces, person)
    if (guessed := repeats & ~faces.collage).any():
        # That a photo is a collage is only a guess, and no name goes on two of its faces on a guess.
        named = np.where(guessed & np.isin(person, list(known.decided)), person, 0)
        kept = named.copy()
        take_out_misfits(replace(faces, photo=photo), kept, free, known, gallery)
        person[named != kept] = 0
    return _with_former_ids(faces, Grouping(person, ties), free, known)


def _anchors(faces: Faces, known: Known) -> Flags:
    """The most typical face of each person who must keep their id, but has no confirmed face to hold it."""
    held = set(faces.person[faces.confirmed].tolist()) | known.settled_people
    anchors = np.zeros(len(faces), np.bool_)
    for who, own in members(faces.person):
        if who and who not in held and (who in known.decided or faces.fixed[own].any()):
            own = own[~faces.fixed[own] & ~known.bars(who, faces, own)]
            if len(own):
                vectors = faces.vectors[own].astype(np.float32)
                anchors[own[(vectors @ vectors.sum(axis=0) * (1 + (faces.quality[own] >= GOOD))).argmax()]] = True
    return anchors


def _found_people(faces: Faces, rows: Ints, person: Ints, good: Flags, limits: Thresholds) -> None:
    """Make people of the faces that fit nobody, under a stricter test, since most of them are poor."""
    strict = replace(limits, least=limits.strict)
    look_of, looks = cluster(faces, rows, np.zeros_like(person), Known(), strict)
    lowest = person.min(initial=0)
    for group, own in members(looks.person[look_of]):
        own = rows[own]
        own = own[np.unique(faces.photo[own], return_index=True)[1]]
        if len(own) >= POOR_FACES or good[own].any():
            person[own] = lowest + group


def _with_former_ids(faces: Faces, grouping: Grouping, free: Flags, known: Known) -> Grouping:
    """Give each new group the id that most of its faces had. Of two heirs, the one with more of the faces gets it."""
    taken = {0, *grouping.person.tolist(), *known.decided, *known.settled_people}
    moved = free & (grouping.person < 0)
    shared = Counter(zip(faces.person[moved].tolist(), grouping.person[moved].tolist(), strict=True))
    former: dict[int, int] = {}
    for old, new in sorted(shared, key=lambda pair: (-shared[pair], pair)):
        if old not in taken and new not in former:
            former[new] = old
            taken.add(old)
    person = np.array([former.get(who, who) for who in grouping.person.tolist()], np.int64)
    return Grouping(person, {row: (former.get(a, a), former.get(b, b)) for row, (a, b) in grouping.ties.items()})
