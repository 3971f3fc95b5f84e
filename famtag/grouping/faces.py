"""What grouping is given: faces, and what is known of the people so far."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from famtag.grouping.index import Vectors
from famtag.grouping.looks import Looks
from famtag.vision.results import Floats, Ints

Flags: TypeAlias = NDArray[np.bool_]

GOOD = 0.3  # the quality from which a face may found a person and link two looks
SURE_FACE = 0.6  # the confidence below which a detection may be a pet, a statue or a plate of food
USABLE = 0.1  # below this, faces resemble each other more than they resemble their owners


@dataclass(frozen=True, kw_only=True)
class Faces:
    """A row for each face. With one face of a photo come all the others."""

    vectors: Vectors  # of unit length
    photo: Ints
    quality: Floats
    confidence: Floats
    first: Floats  # the ordinal days between which the photo was taken; NaN when there is no evidence
    last: Floats
    collage: Flags  # the user says that one person may appear twice in this photo
    person: Ints  # so far; 0 for nobody
    confirmed: Flags
    fixed: Flags  # stays as it is: confirmed, or here only because it shares a photo with a face in question

    def __len__(self) -> int:
        return len(self.photo)

    def looks(self, rows: Ints, person: Ints) -> Looks:
        """Each of these faces as a look of its own."""
        return Looks(
            vectors=self.vectors[rows],
            weights=np.ones(len(rows), np.float32),
            first=self.first[rows],
            last=self.last[rows],
            person=person[rows],
        )


@dataclass(frozen=True, kw_only=True)
class Known:
    """People are their ids, and faces their rows."""

    decided: Set[int] = frozenset()  # the user has said something of them, so they are never merged away
    lives: Mapping[int, tuple[float, float]] = field(default_factory=dict)  # the first and last day; may be infinite
    rejected: Mapping[int, Set[int]] = field(default_factory=dict)  # for a person, the faces that are not theirs
    lookalikes: Set[tuple[int, int]] = frozenset()  # such as twins
    settled: Looks | None = None  # of the people whose faces are not all given
    # Who is in each of up to so many photos of a person whose faces are not all given.
    company: Callable[[int, int], list[list[int]]] = lambda person, photos: []

    @property
    def settled_people(self) -> set[int]:
        return set() if self.settled is None else set(self.settled.person.tolist())

    def bars(self, person: int, faces: Faces, rows: Ints) -> Flags:
        """Which of these faces cannot be this person."""
        barred = np.zeros(len(rows), np.bool_)
        if person in self.lives:
            barred |= outside(self.lives[person], faces.first[rows], faces.last[rows])
        if rejected := self.rejected.get(person):
            barred |= np.array([row in rejected for row in rows.tolist()], np.bool_)
        return barred


def outside(life: tuple[float, float], first: Floats, last: Floats) -> Flags:
    """Which spans of days lie wholly before a birth or after a death. An undated one never does."""
    return (last < life[0]) | (first > life[1])
