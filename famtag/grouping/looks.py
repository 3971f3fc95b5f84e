"""Looks: the mean embeddings that stand for a person's faces, and searching among people by them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from famtag.grouping.index import Vectors, nearest
from famtag.vision.results import Floats, Ints

MOST_LOOKS = 16  # kept of one person
CROWD = slice(3, 7)  # of the people nearest to a face: past its owner, a double and a close relative
REACH = 0.5  # how much of a match comes from the person's nearest look, and not from all their faces


@dataclass(frozen=True, kw_only=True)
class Looks:
    """A row for each look."""

    vectors: Vectors  # the mean of unit embeddings, so it is shorter the more they differ
    weights: Floats  # how many faces
    first: Floats  # the span of their dates, as ordinal days; NaN when none is dated
    last: Floats
    person: Ints  # 0: nobody yet

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, rows: Ints | slice) -> Self:
        return type(self)(**{field.name: getattr(self, field.name)[rows] for field in fields(self)})

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(**{f.name: np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(cls)})

    def of(self, people: Iterable[int]) -> Self:
        return self[np.flatnonzero(np.isin(self.person, list(people)))]

    def without(self, people: Iterable[int]) -> Self:
        return self[np.flatnonzero(~np.isin(self.person, list(people)))]

    def pooled(self, groups: Ints) -> Self:
        """One look for each distinct value of `groups`, in their order."""
        order = np.argsort(groups, kind="stable")
        starts = np.unique(groups[order], return_index=True)[1]
        weights = np.add.reduceat(self.weights[order], starts)
        vectors = self.vectors[order[starts]]
        ends = np.append(starts[1:], len(order))
        for group in np.flatnonzero(ends[: len(starts)] - starts > 1):
            rows = order[starts[group] : ends[group]]
            vectors[group] = self.weights[rows] @ self.vectors[rows] / weights[group]
        return type(self)(
            vectors=vectors,
            weights=weights,
            first=np.fmin.reduceat(self.first[order], starts),
            last=np.fmax.reduceat(self.last[order], starts),
            person=np.maximum.reduceat(self.person[order], starts),
        )

    def summaries(self) -> Self:
        """Everybody's looks, each person's reduced to a few."""
        _, place, counts = np.unique(self.person, return_inverse=True, return_counts=True)
        several = np.flatnonzero(counts[place] > 1)
        reduced = (self[several[own]]._summary() for _, own in members(self.person[several]))
        return self.joined([self[np.flatnonzero(counts[place] == 1)], *reduced])

    def _summary(self) -> Self:
        """The looks of one person, reduced to a few by k-means. The seeds are spread over the years."""
        count = min(MOST_LOOKS, math.ceil(math.sqrt(self.weights.sum()) / 2))
        if len(self) <= count:
            return self
        seeds = np.argsort(self.first, kind="stable")[np.linspace(0, len(self) - 1, count).astype(np.int64)]
        looks, vectors = self[seeds], self.vectors.astype(np.float32)
        for _ in range(3):
            looks = self.pooled((vectors @ evened(looks.vectors).astype(np.float32).T).argmax(axis=1))
        return looks


def evened(means: Vectors) -> Vectors:
    """Means, scaled so that their inner product is how alike two groups of faces are.

    The product of plain means, the average cosine, is unfair to a person seen in many lights and ages; the cosine of
    the means flatters any large mixture. This is halfway between the two, and for single faces it is their cosine.
    """
    squares = np.einsum("ij,ij->i", means, means, dtype=np.float32)
    scale = np.maximum(squares, 1e-6) ** -0.25
    scaled: Vectors = np.multiply(means, scale[:, None], out=np.empty_like(means), casting="same_kind")
    return scaled


def members(groups: Ints) -> Iterator[tuple[int, Ints]]:
    """Each distinct value with the rows that hold it."""
    order = np.argsort(groups, kind="stable")
    values, starts = np.unique(groups[order], return_index=True)
    return zip(values.tolist(), np.split(order, starts[1:]), strict=False)


def crowd_among(people: Vectors, queries: Vectors) -> Floats:
    """How much each query resembles people who are surely others. Both are evened.

    Babies, faded prints and very large libraries all raise it, and a match then has to be that much better.
    """
    return crowd_of(nearest(people, queries, CROWD.stop)[0])


def crowd_of(scores: Floats) -> Floats:
    """The same, from how much each resembles their nearest people, best first."""
    return np.asarray(np.maximum(scores[:, CROWD], 0).mean(axis=1))


class Gallery:
    """People to search among."""

    def __init__(self, looks: Looks) -> None:
        looks = replace(looks, vectors=looks.vectors.astype(np.float32))
        self.whole = looks.pooled(looks.person)
        self.means = evened(self.whole.vectors)
        self._row = {person: row for row, person in enumerate(self.whole.person.tolist())}
        row = np.searchsorted(self.whole.person, looks.person)
        several = np.flatnonzero(np.bincount(row)[row] > 1)
        leaning = REACH * evened(looks.vectors[several]) + (1 - REACH) * self.means[row[several]]
        self.vectors = np.concatenate([self.means, leaning])
        self.person = np.concatenate([self.whole.person, looks.person[several]])

    def __contains__(self, person: int) -> bool:
        return person in self._row

    def mean_of(self, person: int) -> Floats:
        """Not evened: its product with a face is that face's average cosine with theirs."""
        return np.asarray(self.whole.vectors[self._row[person]])

    def weight_of(self, person: int) -> float:
        return float(self.whole.weights[self._row[person]])

    def crowd(self, queries: Vectors) -> Floats:
        return crowd_among(self.means, queries)

    def matches(self, queries: Vectors, people: int, least: float = -1) -> Iterator[dict[int, float]]:
        """For each query, how alike the nearest `people` or more are, best first."""
        return matches_among(self.vectors, self.person, queries, people, least)


def matches_among(
    vectors: Vectors, person: Ints, queries: Vectors, people: int, least: float = -1
) -> Iterator[dict[int, float]]:
    """`Gallery.matches`, given a gallery's vectors and whose each is."""
    for scores, rows in zip(*nearest(vectors, queries, people * (MOST_LOOKS + 1), of_people=True), strict=True):
        found: dict[int, float] = {}
        close = scores >= least
        for who, score in zip(person[rows[close]].tolist(), scores[close].tolist(), strict=True):
            found.setdefault(who, score)
        yield found
