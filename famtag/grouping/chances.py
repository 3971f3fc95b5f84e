"""Probabilities that a face is somebody, and that two people are one."""

import math
from collections.abc import Collection

import numpy as np

from famtag.grouping.index import Vectors
from famtag.grouping.looks import Gallery, Looks, evened
from famtag.grouping.thresholds import Thresholds
from famtag.vision.results import Floats

CROWD_SHARE = 0.7  # of the crowd, that counts against a match
SMALLEST_CROWD = 0.1  # a library of two or three people has none to measure
WORTH_ASKING = 0.3
MERGES_EACH = 3
POOLED_SHARPER = 1.55  # a difference in likeness says more of two people than of one face
# The more of a library's people are seen only once, the likelier it is that two who look alike are passers-by.
USUAL_SEEN_ONCE, PASSER_BY = 0.3, 3.4


def _odds(score: Floats | float, crowd: Floats | float, limits: Thresholds, sharper: float = 1) -> Floats:
    lead = score - CROWD_SHARE * np.maximum(crowd, SMALLEST_CROWD)
    return np.exp(sharper * (lead - limits.even_odds) / limits.spread, dtype=np.float32)


def chances(
    vector: Vectors, gallery: Gallery, ruled_out: Collection[int], count: int, limits: Thresholds
) -> dict[int, float]:
    """The `count` likeliest people for one face, best first. What is left of 1 is the chance that it is someone new."""
    query = vector[None]
    matches = next(gallery.matches(query, count + len(ruled_out) + 1))
    people = [who for who in matches if who not in ruled_out]
    odds = _odds(np.array([matches[who] for who in people], np.float32), gallery.crowd(query), limits)
    return dict(zip(people[:count], (odds / (1 + odds.sum())).tolist(), strict=False))


def likely_merges(
    changed: Looks, gallery: Gallery, seen_once: float, limits: Thresholds
) -> dict[tuple[int, int], float]:
    """Pairs that may be one person, one of whom is among those `changed`. The one with fewer faces comes first.

    `seen_once` is the share of the library's people who have one face.
    """
    if not len(changed):
        return {}
    prior = math.exp(PASSER_BY * min(USUAL_SEEN_ONCE - seen_once, 0))
    whole = changed.pooled(changed.person)
    means = evened(whole.vectors)
    merges: dict[tuple[int, int], float] = {}
    found = zip(
        whole.person.tolist(), gallery.crowd(means).tolist(), gallery.matches(means, MERGES_EACH + 1), strict=True
    )
    for who, crowd, matches in found:
        for other in [one for one in matches if one != who][:MERGES_EACH]:
            odds = prior * float(_odds(matches[other], crowd, limits, POOLED_SHARPER))
            if (chance := odds / (1 + odds)) >= WORTH_ASKING:
                a, b = sorted((who, other), key=lambda one: (gallery.weight_of(one), -one))
                merges[a, b] = max(chance, merges.get((a, b), 0))
    return merges
