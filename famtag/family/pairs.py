"""Sets of pairs of people, as arrays. People are rows, and a pair is one number so that it can be sorted and found."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from famtag.vision.results import Ints

_SHIFT = 32


def key(a: ArrayLike, b: ArrayLike) -> Ints:
    """The same in either order."""
    keys: Ints = np.minimum(a, b).astype(np.int64) << _SHIFT | np.maximum(a, b)
    return keys


def ends(keys: Ints) -> tuple[Ints, Ints]:
    """The lower row and the higher."""
    return keys >> _SHIFT, keys & (1 << _SHIFT) - 1


def both_ways(keys: Ints) -> tuple[Ints, Ints]:
    """Each pair from its lower row to its higher, then each pair the other way."""
    a, b = ends(keys)
    return np.r_[a, b], np.r_[b, a]


def touching(keys: Ints, rows: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which pairs have one of these people."""
    a, b = ends(keys)
    return rows[a] | rows[b]


def find(keys: Ints, wanted: Ints) -> Ints:
    """Where each is among the sorted `keys`, or -1."""
    at = np.searchsorted(keys, wanted)
    return np.where(np.append(keys, -1)[at] == wanted, at, -1)


def matches(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """All places in `left` and in `right` that hold equal values, in the order of `left`."""
    order = np.argsort(right, kind="stable")
    first = np.searchsorted(right[order], left)
    counts = np.searchsorted(right[order], left, "right") - first
    at = np.repeat(np.arange(len(left)), counts)
    return at, order[np.arange(len(at)) + (first - np.cumsum(counts) + counts)[at]]


def ranks(group: Ints, score: ArrayLike) -> Ints:
    """Each item's place within its group: 0 for the highest score."""
    order = np.lexsort((-np.asarray(score), group))
    place = np.empty(len(group), np.int64)
    place[order] = np.arange(len(group)) - np.searchsorted(group[order], group[order])
    return place


def triangles(keys: Ints) -> tuple[Ints, Ints, Ints]:
    """For every three people who are all paired: the places in `both_ways` of a to b, a to c and c to b."""
    source, target = both_ways(keys)
    direct, first = matches(source, source)
    second = find(keys, key(target[first], target[direct]))
    direct, first, second = (places[second >= 0] for places in (direct, first, second))
    return direct, first, second + len(keys) * (target[first] > target[direct])
