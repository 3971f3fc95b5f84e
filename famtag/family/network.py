"""The network that weighs the clues: what each pair is, given what all pairs around it seem to be.

Each pair has a state for each of its two directions. In every round a state hears from the other pairs of its two
people, which is how rivals for one role compete, and from every third person paired with both, which is how a
sibling's mother becomes a mother. The same code runs on NumPy arrays and, for fitting, on torch tensors.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from famtag.family.clues import Clues, People
from famtag.family.pairs import both_ways, triangles
from famtag.kinship.model import SHIPPED
from famtag.vision.results import Floats, Ints

WEIGHTS_FILE = SHIPPED / "family.json"
ROUNDS = 3
MANY_PHOTOS, MANY_PEOPLE = 60, 1200  # the most that fitting has seen; more count as this many


class Role(IntEnum):
    """What the first of a pair is to the second."""

    NOTHING = 0
    PARENT = 1
    CHILD = 2
    GRANDPARENT = 3
    GRANDCHILD = 4
    SIBLING = 5
    PARTNER = 6
    SAME = 7  # one person in two groups
    FAMILY = 8  # in some other way


MIRROR = [0, 2, 1, 4, 3, 5, 6, 7, 8]  # what the second then is to the first


@dataclass(frozen=True, kw_only=True)
class Told:
    """What the user has said."""

    female: Floats  # by person, or NaN
    born: Floats  # by person: the year, or NaN
    known: Floats  # by pair and role: 1 where the lower row is that to the higher
    rejected: Floats  # the same, where they are not

    def female_among(self, people: People) -> Floats:
        """The user's word, or else the faces'."""
        return np.where(np.isnan(self.female), people.female, self.female)

    def births_among(self, people: People) -> Floats:
        return np.where(np.isnan(self.born), people.birth, self.born)


@dataclass(frozen=True)
class Graph:
    """Rows are pairs in the order of `both_ways`. The arrays are NumPy's or torch's."""

    features: Any
    source: Any  # people, numbered from 0
    reverse: Any  # the row of the other direction
    direct: Any  # these three as from `triangles`
    first: Any
    second: Any


class Arrays(NamedTuple):
    """What differs between NumPy and torch."""

    module: Any
    rows: Callable[[Any, Any], Any]  # those at these places
    add_up: Callable[[Any, Any, int], Any]  # the rows of each of so many groups


def graph_of(clues: Clues, told: Told) -> Graph:
    keys = clues.pairs.keys
    source = np.unique(both_ways(keys)[0], return_inverse=True)[1]
    return Graph(_features(clues, told), source, np.roll(np.arange(len(source)), len(keys)), *triangles(keys))


def chances(clues: Clues, told: Told) -> Floats:
    """By pair and role: the probability that the lower row is that to the higher."""
    scores = role_scores(_shipped_weights(), graph_of(clues, told), NUMPY)[: len(clues.pairs.keys)]
    scores[told.rejected > 0] = -np.inf
    odds: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def role_scores(weights: Mapping[str, Any], graph: Graph, arrays: Arrays) -> Any:
    """Log-probabilities, up to a constant in each row."""
    xp, rows, add_up = arrays

    def linear(name: str, values: Any) -> Any:
        return values @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def layer(name: str, values: Any) -> Any:
        return linear(name, values).clip(min=0)

    state = linear("start", layer("read", graph.features))
    for number in range(ROUNDS):
        paths = rows(layer(f"first{number}", state), graph.first) * rows(layer(f"second{number}", state), graph.second)
        thirds = xp.log1p(add_up(paths, graph.direct, len(state)))
        others = xp.log1p(add_up(layer(f"own{number}", state), graph.source, int(graph.source.max()) + 1))
        own = xp.hstack([state, thirds, rows(others, graph.source)])
        state = state + linear(f"change{number}", layer(f"hear{number}", xp.hstack([own, rows(own, graph.reverse)])))
    scores = linear("roles", state)
    return scores + rows(scores, graph.reverse)[:, MIRROR]


def _add_up(values: Floats, group: Ints, groups: int) -> Floats:
    return np.stack([np.bincount(group, column, groups) for column in values.T], axis=1, dtype=np.float32)


NUMPY = Arrays(np, lambda values, places: values.take(places, axis=0), _add_up)


@cache
def _shipped_weights() -> dict[str, Floats]:
    return {name: np.array(values, np.float32) for name, values in json.loads(WEIGHTS_FILE.read_bytes()).items()}


def _features(clues: Clues, told: Told) -> Floats:
    people, pairs = clues.people, clues.pairs
    a, b = both_ways(pairs.keys)
    female = told.female_among(people)
    birth = told.births_among(people)

    def twice(values: Floats) -> Floats:
        return np.tile(values, 2)

    def either_way(values: Floats) -> tuple[Floats, Floats]:
        return values.T.ravel(), values[:, ::-1].T.ravel()

    def count(values: Floats) -> Floats:
        return np.log1p(np.minimum(values, MANY_PHOTOS))

    def years(values: Floats) -> list[Floats]:
        scaled = np.clip(values, -90, 90) / 20
        return [scaled, np.abs(scaled)]

    def stage(age: Floats) -> Floats:
        logarithm: Floats = np.log((np.maximum(age, 0) + 4) / 30) * 2
        return logarithm

    together, closeness, aged = twice(pairs.together), twice(pairs.closeness), twice(pairs.aged) > 0
    age_a, age_b = either_way(pairs.ages)
    exact = np.isfinite(told.born[a] - told.born[b])
    birth_gap = birth[b] - birth[a]
    of_person = np.c_[
        count(people.photos) - 1.5,
        people.age / 20 - 1.5,
        *(stage(age) for age in (people.age, people.youngest, people.oldest)),
        2 * female - 1,
        5 * people.crowd - 1,
        5 * people.typical,
    ]
    columns = [
        np.full(len(a), np.log(min(len(people.ids), MANY_PEOPLE) / 30) / 2),
        together > 0,
        count(together),
        count(closeness),
        closeness / np.maximum(together, 1),
        *(2 * np.sqrt(values / people.photos[who]) for values in (together, closeness) for who in (a, b)),
        count(twice(pairs.aged)),
        *years(np.where(exact, birth_gap * aged, age_a - age_b)),
        *(aged * stage(age) for age in (age_a, age_b)),
        twice(pairs.gap_spread) / 8,
        np.isfinite(birth_gap),
        exact,
        *years(np.nan_to_num(birth_gap)),
        (2 * female[a] - 1) * (2 * female[b] - 1),
        *(np.clip(evidence, -8, 8) / 3 for part in (pairs.parent, pairs.grandparent) for evidence in either_way(part)),
        np.clip(twice(pairs.sibling), -8, 8) / 3,
        *(np.clip(evidence, -8, 8) / 3 for evidence in either_way(pairs.triad)),
        *either_way((pairs.mate >= 0).astype(np.float32)),
        4 * twice(pairs.likeness),
        4 * twice(pairs.distinctive),
        8 * twice(pairs.likeness) - 4 * (people.crowd[a] + people.crowd[b]),
        np.full(len(a), 5 * people.typical.mean()),
        6 * np.clip(twice(pairs.sameness) + 0.2, 0, 0.4),  # below that, packs differ in what a cosine means
    ]
    said = [2 * np.r_[values, values[:, MIRROR]][:, 1:] for values in (told.known, told.rejected)]
    return np.concatenate([np.stack(columns, axis=1), of_person[a], of_person[b], *said], axis=1, dtype=np.float32)
