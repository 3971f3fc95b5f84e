"""Choosing the pairs worth judging, and measuring them. Most of a library is passers-by, so never all pairs."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from famtag.family.clues import Clues, Pairs, People, Sightings
from famtag.family.pairs import both_ways, ends, find, key, matches, ranks, touching
from famtag.grouping.index import nearest
from famtag.grouping.thresholds import THRESHOLDS
from famtag.kinship.comparison import triad_terms
from famtag.kinship.model import KinModel
from famtag.kinship.profiles import Profiles
from famtag.kinship.relations import Kind, relation_between
from famtag.vision.results import Floats, Ints
from famtag.vision.vectors import cosine, unit

Columns: TypeAlias = dict[str, NDArray[Any]]  # some of the fields of `Pairs`, with their keys

CROWD = 24  # being in one photo with more people than this says nothing
LOOK_ALIKES, COMPANIONS, CLOSEST = 10, 16, 4  # candidates for each person; the closest also bring their own closest
SMALL_LIBRARY, LOOK_ALIKES_SEEN_ONCE = 60, 3  # among more people, one face's further look-alikes are hardly ever kin
MOST_PAIRS = 32  # of one person
ADULT, COUPLE_GAP = 16, 15  # in years of apparent age
PAIRS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Company:
    """Who was photographed with whom."""

    keys: Ints
    meeting: Ints  # for each pair in each photo, its place in `keys`
    sightings: Ints  # and two columns: the sightings of its lower and of its higher row
    closeness: Floats

    @classmethod
    def of(cls, seen: Sightings, only: NDArray[np.bool_] | None = None) -> "Company":
        """All pairs, or `only` those with one of these people."""
        _, photo, sizes = np.unique(seen.photo, return_inverse=True, return_counts=True)
        rows = np.flatnonzero((sizes[photo] > 1) & (sizes[photo] <= CROWD))
        both = rows[np.stack(matches(photo[rows], photo[rows]), axis=1)]
        both = both[seen.person[both[:, 0]] < seen.person[both[:, 1]]]
        if only is not None:
            both = both[only[seen.person[both]].any(axis=1)]
        keys, meeting = np.unique(key(*seen.person[both].T), return_inverse=True)
        return cls(keys, meeting, both, _sums(meeting, 1 / (sizes[photo[both[:, 0]]] - 1), len(keys)))

    def sightings_to_read(self, seen: Sightings, each: int, most: int) -> Ints:
        """The faces to read so that the closest pairs have an age gap from `each` shared photos."""
        read = np.isfinite(seen.age[self.sightings]).sum(axis=1)
        scrambled = seen.photo[self.sightings[:, 0]] * 2654435761 % 2**32 / 2**32  # so that pairs pick the same photos
        chosen = np.flatnonzero(ranks(self.meeting, read + scrambled) < each)
        closest_first = np.argsort(-self.closeness[self.meeting[chosen]], kind="stable")
        wanted: Ints = self.sightings[chosen[closest_first]].ravel()[:most]
        return np.unique(wanted[np.isnan(seen.age[wanted])])


@dataclass(frozen=True)
class Earlier:
    """Clues that are kept, but for those about the `changed` people. Its rows are those of the present profiles."""

    clues: Clues
    changed: NDArray[np.bool_]


def measure(
    ids: Ints,
    profiles: Profiles,
    female: Floats,
    seen: Sightings,
    company: Company,
    model: KinModel,
    pack: str,
    earlier: Earlier | None = None,
) -> Clues:
    """`female` is what the user said of each person, or NaN. There must be two people or more.

    With `earlier` clues, only the photos of the changed people need be `seen`, and `company` is theirs alone.
    """
    changed = earlier.changed if earlier else np.ones(len(ids), np.bool_)
    vectors, asking = unit(model.vectors(profiles.traits)), np.flatnonzero(changed)
    crowd, alike = np.zeros(len(ids), np.float32), np.full((len(ids), min(LOOK_ALIKES + 1, len(ids))), -1)
    scores, alike[asking] = nearest(vectors, vectors[asking], alike.shape[1], of_people=True)
    crowd[asking], common = scores[:, 1:].mean(axis=1), vectors.mean(axis=0)
    female = np.where(np.isnan(female), profiles.traits[:, -1], female)
    people = _people(ids, profiles, female, seen, crowd, (vectors @ common * len(ids) - 1) / (len(ids) - 1))
    met = _meetings(company, seen)
    kept, former = {}, np.empty(0, np.int64)
    if earlier:
        before = vars(earlier.clues.people)
        people = People(**{name: np.where(changed, values, before[name]) for name, values in vars(people).items()})
        kept, former = vars(earlier.clues.only(~earlier.clues.touching(changed)).pairs), earlier.clues.pairs.keys
        met = _joined(met, _rows({name: kept[name] for name in met}, kept["together"] > 0))

    mates = _likely_mates(len(ids), met)
    keys = _strongest(np.union1d(_candidates(people, met, mates, alike), former), changed, met, vectors)
    (a, b), at = ends(keys), find(met["keys"], keys)
    parent, grandparent, sibling = _resemblance(keys, profiles, people.female, model, pack)
    fresh: Columns = {
        **{name: _or_zero(values, at) for name, values in met.items()},
        "keys": keys,
        "parent": parent,
        "grandparent": grandparent,
        "sibling": sibling,
        "likeness": _cosines(vectors, a, b),
        "distinctive": _cosines(vectors - common, a, b),
        "sameness": _cosines(profiles.identity, a, b) - np.float32(THRESHOLDS[pack].least),
    }
    pairs = _joined(fresh, kept) if earlier else fresh
    mate, triad = _triads(pairs["keys"], mates, pairs["parent"], pairs["sibling"], model)
    return Clues(people, Pairs(**pairs, triad=triad, mate=np.where(mate < 0, -1, ids[mate])))


def _rows(columns: Columns, chosen: NDArray[np.bool_]) -> Columns:
    return {name: values[chosen] for name, values in columns.items()}


def _joined(some: Columns, others: Columns) -> Columns:
    """The columns of the first, with the pairs of both."""
    order = np.argsort(np.append(some["keys"], others["keys"]), kind="stable")
    return {name: np.concatenate([values, others[name]]).take(order, axis=0) for name, values in some.items()}


def _people(ids: Ints, profiles: Profiles, female: Floats, seen: Sightings, crowd: Floats, typical: Floats) -> People:
    age = profiles.traits[:, -2]
    youngest, oldest = age.copy(), age.copy()
    np.fmin.at(youngest, seen.person, seen.age)
    np.fmax.at(oldest, seen.person, seen.age)
    _, photo, sizes = np.unique(seen.photo, return_inverse=True, return_counts=True)
    smallest_group = np.full(len(ids), sizes.max(initial=1), np.float32)
    np.minimum.at(smallest_group, seen.person, sizes[photo].astype(np.float32))
    dated = np.isfinite(seen.year - seen.age)
    trust = 1 / (seen.age[dated] + 5) ** 2  # a child's age is read far better than an adult's
    years, weight = (_sums(seen.person[dated], trust * x, len(ids)) for x in ((seen.year - seen.age)[dated], 1))
    return People(
        ids=ids,
        photos=_sums(seen.person, 1, len(ids)),
        smallest_group=smallest_group,
        age=age,
        youngest=youngest,
        oldest=oldest,
        female=female,
        birth=np.divide(years, weight, out=np.full_like(years, np.nan), where=weight > 0),
        crowd=crowd,
        typical=typical,
    )


def _meetings(company: Company, seen: Sightings) -> Columns:
    ages = seen.age[company.sightings]
    read = np.isfinite(ages).all(axis=1)
    (lower, higher), meeting = ages[read].T, company.meeting[read]
    aged = _sums(meeting, 1, len(company.keys))
    lower, higher, square = (
        _sums(meeting, values, len(aged)) / np.maximum(aged, 1) for values in (lower, higher, (lower - higher) ** 2)
    )
    spread = np.sqrt(np.maximum(square - (lower - higher) ** 2, 0))
    return {
        "keys": company.keys,
        "together": _sums(company.meeting, 1, len(aged)),
        "closeness": company.closeness,
        "aged": aged,
        "ages": np.c_[lower, higher],
        "gap_spread": spread,
    }


def _likely_mates(count: int, met: Columns) -> Ints:
    """For each person the adult of a like age, and of any gender, that they are most often with; or -1."""
    fitting = (met["ages"].min(axis=1) >= ADULT) & (np.ptp(met["ages"], axis=1) <= COUPLE_GAP)
    source, target = both_ways(met["keys"][fitting])
    best = ranks(source, np.tile(met["closeness"][fitting], 2)) == 0
    mates = np.full(count, -1)
    mates[source[best]] = target[best]
    return mates


def _candidates(people: People, met: Columns, mates: Ints, alike: Ints) -> Ints:
    source, target = both_ways(met["keys"])
    place = ranks(source, np.tile(met["closeness"], 2))
    found = [key(source, target)[place < COMPANIONS]]
    near, far = source[place < CLOSEST], target[place < CLOSEST]
    first, second = matches(far, near)
    found.append(key(near[first], far[second]))

    passing = (people.photos < 2) & (len(people.ids) > SMALL_LIBRARY)
    wanted = np.where(passing, LOOK_ALIKES_SEEN_ONCE, LOOK_ALIKES)
    who, column = np.nonzero((np.arange(alike.shape[1]) <= wanted[:, None]) & (alike >= 0))
    found.append(key(who, alike[who, column]))
    # Someone who resembles one of a couple may be the child of both.
    coupled = (column <= CLOSEST) & (mates[who] >= 0) & ~passing[who]
    found.append(key(mates[who[coupled]], alike[who, column][coupled]))

    keys = np.concatenate(found)
    return keys[np.not_equal(*ends(keys))]


def _strongest(keys: Ints, changed: NDArray[np.bool_], met: Columns, vectors: Floats) -> Ints:
    """Those pairs of the changed people that are among the most promising of both their people."""
    involved = changed.copy()
    involved[np.concatenate(ends(keys[touching(keys, changed)]))] = True
    keys = keys[touching(keys, involved)]
    promise = np.log1p(_or_zero(met["closeness"], find(met["keys"], keys))) + _cosines(vectors, *ends(keys))
    strong = ranks(both_ways(keys)[0], np.tile(promise, 2)).reshape(2, -1).max(axis=0) < MOST_PAIRS
    kept: Ints = keys[strong & touching(keys, changed)]
    return kept


def _resemblance(
    keys: Ints, profiles: Profiles, female: Floats, model: KinModel, pack: str
) -> tuple[Floats, Floats, Floats]:
    """The evidence for parent, grandparent and sibling: each the mean of its experts, by how well the genders fit."""
    a, b = ends(keys)
    experts = np.concatenate(
        [model.compare(profiles[a[part]], profiles[b[part]], pack).experts for part in _parts(len(keys))]
    )
    elder, younger = np.c_[female[a], female[b]], np.c_[female[b], female[a]]

    def evidence(kind: Kind) -> Floats:
        terms = [
            np.abs(1 - first - elder) * np.abs(1 - second - younger) * experts[..., relation.index]
            for first in (False, True)
            for second in (False, True)
            for relation in [relation_between(kind, first, second)]
        ]
        mean: Floats = np.sum(terms, axis=0, dtype=np.float32)
        return mean

    return evidence("parent"), evidence("grandparent"), evidence("sibling").mean(axis=1)


def _triads(keys: Ints, mates: Ints, parent: Floats, sibling: Floats, model: KinModel) -> tuple[Ints, Floats]:
    """From the pairs that a triad consists of, which have been compared already."""
    elder, child = both_ways(keys)
    mate = np.where(mates[elder] < 0, child, mates[elder])
    with_child, couple = find(keys, key(mate, child)), find(keys, key(mate, elder))
    whole = (with_child >= 0) & (couple >= 0)
    terms = triad_terms(parent.T.ravel(), parent[with_child, (mate > child).astype(int)], sibling[couple])
    evidence = terms @ np.array(model.card.triad, np.float32)
    return np.where(whole, mate, -1).reshape(2, -1).T, np.where(whole, evidence, 0).reshape(2, -1).T


def _cosines(vectors: Floats, a: Ints, b: Ints) -> Floats:
    return np.concatenate([cosine(vectors[a[part]], vectors[b[part]]) for part in _parts(len(a))])


def _parts(count: int) -> list[slice]:
    return [slice(start, start + PAIRS_AT_ONCE) for start in range(0, count, PAIRS_AT_ONCE)]


def _sums(group: Ints, values: ArrayLike, groups: int) -> Floats:
    return np.bincount(group, np.broadcast_to(values, len(group)), groups).astype(np.float32)


def _or_zero(values: Floats, places: Ints) -> Floats:
    """The values at these places, and zeros at -1."""
    padded: Floats = np.concatenate([values, np.zeros((1, *values.shape[1:]), np.float32)])[places]
    return padded
