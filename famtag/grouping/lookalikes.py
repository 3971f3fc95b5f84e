"""Twins and other doubles: people whose faces fit each other. `person` is changed in place."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from famtag.grouping.faces import Faces, Flags, Known
from famtag.grouping.index import Vectors
from famtag.grouping.linking import Links
from famtag.grouping.looks import Gallery, evened, members
from famtag.grouping.thresholds import Thresholds
from famtag.vision.results import Ints

DOUBLES = 6  # looked for, for each person
TIE = 0.05  # a face that fits two people within this fits both
TOGETHER_SHARE = 0.1  # of a person's photos: a double who is there less often is a mirror or a picture on the wall


def spare_doubles(faces: Faces, person: Ints, gallery: Gallery, limits: Thresholds) -> set[int]:
    """New groups that are only more faces of two twins.

    Twins who cannot be told apart fall into three or more groups, each seen beside another. Two are enough, unless
    some photo shows three.
    """
    doubles = defaultdict(list)
    for a, b in alike_pairs(gallery, limits.tight):
        doubles[a].append(b)
        doubles[b].append(a)
    photos = {who: set(faces.photo[own].tolist()) for who, own in members(person) if who in doubles}
    rank = {who: (who < 0, -gallery.weight_of(who), who) for who in doubles}
    spare: set[int] = set()
    for who in sorted((one for one in doubles if one < 0), key=rank.__getitem__):
        twins = [
            one for one in doubles[who] if rank[one] < rank[who] and one not in spare and _passes_for(who, one, gallery)
        ]
        if len(twins) >= 2 and not photos[who].intersection(*(photos.get(one, ()) for one in twins)):
            spare.add(who)
    return spare


def _passes_for(who: int, other: int, gallery: Gallery) -> bool:
    """Whether one person's faces are as like the other's as those are like each other."""
    mean, weight = gallery.mean_of(other), gallery.weight_of(other)
    return weight == 1 or bool(gallery.mean_of(who) @ mean > (weight * (mean @ mean) - 1) / (weight - 1) - TIE)


def pull_back(faces: Faces, person: Ints, known: Known, gallery: Gallery, limits: Thresholds) -> None:
    """A wrong date or a rejection keeps its own face from a person, but not the faces that fit that person as well."""
    guarded = [who for who in sorted({*known.lives, *known.rejected}) if who in gallery]
    if not guarded:
        return
    faces_of = dict(members(person))
    means = evened(np.array([gallery.mean_of(who) for who in guarded]))
    for who, matches in zip(guarded, gallery.matches(means, 2, limits.least), strict=True):
        for group in (one for one in matches if one < 0):
            own = faces_of[group]
            barred = known.bars(who, faces, own)
            if barred.any() and not np.isin(faces.photo[own], faces.photo[faces_of.get(who, own[:0])]).any():
                own = own[~barred]
                person[
                    own[_fit_rival(faces.vectors[own], np.ones(len(own), np.bool_), group, who, gallery, limits)]
                ] = who


def open_ties(
    faces: Faces, person: Ints, free: Flags, pooled: Flags, known: Known, gallery: Gallery, limits: Thresholds
) -> dict[int, tuple[int, int]]:
    """Unassign the faces that fit two look-alikes about equally, and return the two for each.

    `pooled` faces are part of their person's mean in the gallery.
    """
    faces_of = {who: own for who, own in members(person) if who}
    ties: dict[int, tuple[int, int]] = {}
    for pair in sorted(_lookalikes(faces, faces_of, known, gallery, limits)):
        for who, rival in (pair, pair[::-1]):
            if who not in faces_of:
                continue
            own, rivals = faces_of[who], faces_of.get(rival, np.empty(0, np.int64))
            # Side by side they are two people. Which is which is a question only once both are somebody in particular.
            telling = rivals[~free[rivals]] if min(pair) > 0 else rivals
            own = own[free[own] & ~np.isin(faces.photo[own], faces.photo[telling]) & ~known.bars(rival, faces, own)]
            tied = _fit_rival(faces.vectors[own], pooled[own], who, rival, gallery, limits)
            ties.update(dict.fromkeys(own[tied].tolist(), (who, rival)))
    emptied = {who for who, _ in ties.values() if who < 0 and ties.keys() >= set(faces_of[who].tolist())}
    ties = {row: pair for row, pair in ties.items() if pair[0] not in emptied}
    person[list(ties)] = 0
    return ties


def _fit_rival(vectors: Vectors, pooled: Flags, who: int, rival: int, gallery: Gallery, limits: Thresholds) -> Flags:
    """Which of one person's faces fit the rival about as well as they fit that person's other faces."""
    weight = gallery.weight_of(who)
    others = weight - pooled
    fit = (vectors @ gallery.mean_of(who) * weight - pooled) / np.maximum(others, 1)
    return np.asarray((others > 0) & (vectors @ gallery.mean_of(rival) > np.maximum(fit - TIE, limits.least)))


def alike_pairs(gallery: Gallery, least: float) -> Iterator[tuple[int, int]]:
    """People who are so alike that their faces could be taken for each other's."""
    links = Links.among(gallery.means, len(gallery.means), DOUBLES, least)
    return zip(gallery.whole.person[links.a].tolist(), gallery.whole.person[links.b].tolist(), strict=True)


def _lookalikes(
    faces: Faces, faces_of: dict[int, Ints], known: Known, gallery: Gallery, limits: Thresholds
) -> set[tuple[int, int]]:
    pairs = {pair for pair in known.lookalikes if pair[0] in gallery and pair[1] in gallery}
    here = gallery.whole.of(faces_of)
    for a, b in alike_pairs(Gallery(here), limits.least):
        together = len(np.intersect1d(faces.photo[faces_of[a]], faces.photo[faces_of[b]]))
        if together >= TOGETHER_SHARE * max(gallery.weight_of(a), gallery.weight_of(b)):
            pairs.add((a, b))
    return pairs
