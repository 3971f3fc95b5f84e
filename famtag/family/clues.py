"""What a library shows of its people and of pairs of them, before anything is concluded."""

import io
import zipfile
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from famtag.errors import Damaged
from famtag.family.pairs import ends, find, key, touching
from famtag.vision.results import Floats, Ints


@dataclass(frozen=True, kw_only=True)
class Sightings:
    """One row for each person in each photo."""

    person: Ints  # a row of the profiles
    photo: Ints  # equal for those who were photographed together
    year: Floats  # NaN if undated
    age: Floats  # apparent; NaN if the face was not read


@dataclass(frozen=True, kw_only=True)
class People:
    ids: Ints  # ascending
    photos: Floats
    smallest_group: Floats  # how many people the emptiest of those photos shows
    age: Floats  # apparent, on average
    youngest: Floats
    oldest: Floats
    female: Floats  # a probability
    birth: Floats  # the year, from dated photos and apparent ages; NaN with none
    crowd: Floats  # how much they resemble their nearest few, related or not
    typical: Floats  # and how much they resemble everybody, on average


@dataclass(frozen=True, kw_only=True)
class Pairs:
    """An array with two columns holds what is said of the lower row, or of it as the elder, and then of the higher."""

    keys: Ints  # ascending
    together: Floats  # photos
    closeness: Floats  # the same, where a photo counts less the more people it shows
    aged: Floats  # those in which both faces were read
    ages: Floats  # two columns: apparent, on average in those photos
    gap_spread: Floats  # how much the gap between those ages varies
    parent: Floats  # two columns: the comparator's evidence
    grandparent: Floats  # two columns
    sibling: Floats
    triad: Floats  # two columns: the evidence that the other is a child of this one and their mate
    mate: Ints  # two columns: that mate's id, or -1
    likeness: Floats  # the cosine of their kin traits
    distinctive: Floats  # the same, without what the whole library has in common, such as an ancestry
    sameness: Floats  # the cosine of their identities, less what grouping needs of one person


@dataclass(frozen=True)
class Clues:
    people: People
    pairs: Pairs

    def touching(self, rows: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return touching(self.pairs.keys, rows)

    def paired(self) -> list[int]:
        """The ids of those who are in a pair."""
        ids: list[int] = self.people.ids[np.bincount(np.concatenate(ends(self.pairs.keys))).nonzero()].tolist()
        return ids

    def only(self, pairs: NDArray[np.bool_]) -> Self:
        at = np.flatnonzero(pairs)
        return replace(
            self, pairs=Pairs(**{name: values.take(at, axis=0) for name, values in vars(self.pairs).items()})
        )

    def renumbered(self, ids: Ints) -> Self:
        """For these people instead. Pairs with anybody else are dropped, and the rows of newcomers mean nothing."""
        row = find(ids, self.people.ids)
        pairs = self.only(~self.touching(row < 0)).pairs
        old = find(self.people.ids, ids)
        people = replace(People(**{name: values[old] for name, values in vars(self.people).items()}), ids=ids)
        return type(self)(people, replace(pairs, keys=key(*(row[end] for end in ends(pairs.keys)))))

    def to_bytes(self) -> bytes:
        packed = io.BytesIO()
        np.savez(packed, **vars(self.people), **vars(self.pairs))
        return packed.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            with np.load(io.BytesIO(data)) as arrays:
                people, pairs = ({name: arrays[name] for name in part.__annotations__} for part in (People, Pairs))
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise Damaged("The stored evidence for proposals is damaged.") from error
        return cls(People(**people), Pairs(**pairs))
