"""Joining looks into groups, the most alike first, unless what is known of them forbids it."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from famtag.grouping.faces import Flags
from famtag.grouping.index import Vectors, nearest
from famtag.grouping.looks import Looks
from famtag.grouping.thresholds import Thresholds
from famtag.vision.results import Floats, Ints

STEP = 0.02  # links are taken in bands of this width, which comes close to always taking the best one
MEETINGS = 0.3  # from about this many expected photos together, having none counts
# A mirror or a portrait on the wall puts one person in a photo twice. That must not split someone who is in hundreds.
STRAY_OF_LARGER, STRAY_OF_SMALLER = 0.02, 0.2


@dataclass(frozen=True)
class Links:
    """Pairs of looks that may be one person."""

    a: Ints
    b: Ints
    alike: Floats

    def __getitem__(self, chosen: Flags) -> Self:
        return type(self)(self.a[chosen], self.b[chosen], self.alike[chosen])

    def __add__(self, other: Self) -> Self:
        return type(self)(np.append(self.a, other.a), np.append(self.b, other.b), np.append(self.alike, other.alike))

    @classmethod
    def among(cls, vectors: Vectors, count: int, k: int, least: float) -> Self:
        """From each of the first `count` vectors to its `k` nearest, each pair once."""
        scores, rows = nearest(vectors, vectors[:count], k + 1)
        a, column = np.nonzero((scores >= least) & (rows != np.arange(count)[:, None]))
        b = rows[a, column]
        once = np.unique(np.minimum(a, b) * len(vectors) + np.maximum(a, b), return_index=True)[1]
        return cls(a[once], b[once], scores[a, column][once])

    def days_apart(self, looks: Looks) -> Floats:
        """NaN where either is undated."""
        gap: Floats = np.maximum(looks.first[self.a] - looks.last[self.b], looks.first[self.b] - looks.last[self.a])
        return gap


@dataclass(slots=True)
class Group:
    looks: list[int]
    total: Floats  # the sum of its embeddings
    weight: float
    crowd: float
    company: float  # the product of two is how many photos they would share by chance, if they were two people
    photos: set[int]
    person: int
    scale: float = 0  # turns `total` into its evened mean

    def __post_init__(self) -> None:
        self.scale = 1 / math.sqrt(self.weight * max(math.sqrt(self.total @ self.total), 1e-3))

    def alike(self, other: "Group") -> float:
        return float(self.total @ other.total) * self.scale * other.scale

    def needs(self, other: "Group", limits: Thresholds) -> float:
        """How alike the two must be. Had two people been in so much company, some photo would likely show both."""
        never_met = 1 - math.exp(-self.company * other.company / MEETINGS)
        return max(limits.least, (self.crowd + other.crowd) / 2 + limits.lead) - limits.never_met * never_met

    def absorb(self, other: "Group") -> None:
        self.crowd += (other.crowd - self.crowd) * other.weight / (self.weight + other.weight)
        self.looks += other.looks
        self.total += other.total
        self.weight += other.weight
        self.company += other.company
        self.photos |= other.photos
        self.person = self.person or other.person
        self.__post_init__()


class Linker:
    """Groups of looks. Each is numbered after one of its looks."""

    def __init__(
        self,
        looks: Looks,
        photos: Callable[[int], Collection[int]],
        *,
        crowd: Floats | None = None,
        company: Floats | None = None,
        refuses: Callable[[int, Sequence[int]], bool] = lambda person, looks: False,
    ) -> None:
        """`photos` gives those of a look, and `refuses` says whether these looks cannot be that person."""
        self.looks = looks
        self._photos, self._refuses = photos, refuses
        self._crowd = np.zeros(len(looks), np.float32) if crowd is None else crowd
        self._company = np.zeros(len(looks), np.float32) if company is None else company
        self._number = list(range(len(looks)))
        self._groups: dict[int, Group] = {}  # a look that is still alone takes no memory here

    @property
    def numbers(self) -> Ints:
        """The group of each look."""
        return np.array(self._number, np.int64)

    def gather_people(self, photos: Mapping[int, Collection[int]]) -> None:
        """Join the looks that are known to be one person, who is also in these photos."""
        seen: dict[int, int] = {}
        for look, person in enumerate(self.looks.person.tolist()):
            if person in seen:
                self._join(self._group(seen[person]), self._group(look))
            elif person:
                seen[person] = look
        for person in seen.keys() & photos.keys():
            group = self._group(seen[person])
            group.photos.update(photos[person])
            self._groups[group.looks[0]] = group

    def link_plainly(self, links: Links, least: float) -> None:
        """Join the groups whose faces have an average cosine of at least `least`."""

        def surplus(one: Group, other: Group, _link: int) -> float:
            return float(one.total @ other.total) / (one.weight * other.weight) - least

        self._link(links, links.alike - least, surplus, tight=math.inf)

    def link(self, links: Links, reach: Floats, limits: Thresholds, stricter: float = 0) -> int:
        """Join the groups that are as alike as they need to be, and `stricter` more. Returns how many were joined.

        A link's `reach` is how far its own two looks speak for their whole groups. That is what carries a child
        through the years: the baby is unlike the teenager, but each look is like the next.
        """

        def surplus(one: Group, other: Group, link: int) -> float:
            whole = one.alike(other)
            return whole + float(reach[link] * max(links.alike[link] - whole, 0)) - one.needs(other, limits) - stricter

        crowd = np.minimum(self._crowd[links.a], self._crowd[links.b])
        hoped = links.alike - np.maximum(limits.least, crowd + limits.lead) + limits.never_met - stricter
        return self._link(links, hoped, surplus, limits.tight)

    def _link(self, links: Links, seen: Floats, surplus: Callable[[Group, Group, int], float], tight: float) -> int:
        """Take the links with the greatest surplus first. `seen` is a guess at each, checked when its turn comes."""
        joined = 0
        for band in range(int(seen.max(initial=0) / STEP), -1, -1):
            due = np.flatnonzero(seen >= band * STEP)
            due = due[np.argsort(-seen[due], kind="stable")]
            seen[due] = -1
            for link, a, b in zip(due.tolist(), links.a[due].tolist(), links.b[due].tolist(), strict=True):
                if self._number[a] == self._number[b]:
                    continue
                one, other = self._group(a), self._group(b)
                if (now := surplus(one, other, link)) < band * STEP:
                    seen[link] = now
                elif self._may_join(one, other, tight):
                    self._join(one, other)
                    joined += 1
        return joined

    def _group(self, look: int) -> Group:
        if group := self._groups.get(self._number[look]):
            return group
        weight, person = float(self.looks.weights[look]), int(self.looks.person[look])
        total = self.looks.vectors[look].astype(np.float32) * weight
        return Group(
            [look], total, weight, float(self._crowd[look]), float(self._company[look]), set(self._photos(look)), person
        )

    def _may_join(self, one: Group, other: Group, tight: float) -> bool:
        if one.person and other.person and one.person != other.person:
            return False
        if shared := len(one.photos & other.photos):
            smaller, larger = sorted((one.weight, other.weight))
            if one.alike(other) < tight or shared > min(STRAY_OF_LARGER * larger, STRAY_OF_SMALLER * smaller):
                return False
        if one.person == other.person:
            return True
        return not self._refuses(one.person or other.person, other.looks if one.person else one.looks)

    def _join(self, one: Group, other: Group) -> None:
        if one.weight < other.weight:
            one, other = other, one
        self._groups.pop(other.looks[0], None)
        for look in other.looks:
            self._number[look] = one.looks[0]
        one.absorb(other)
        self._groups[one.looks[0]] = one
