"""Telling which people of a file are which people of the library, where no id says so."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from difflib import SequenceMatcher
from itertools import islice
from typing import TypeAlias

Days: TypeAlias = tuple[date | None, date | None]  # the first and the last that are possible

UNKNOWN: Days = (None, None)
MOST_PAIRS = 400  # that are compared among people who share a clue; a commoner clue says nothing
MOST_CANDIDATES = 5


@dataclass
class Known:
    name: str  # folded for comparing; empty if there is none
    gender: str | None
    born: Days
    died: Days
    xref: str | None  # None for someone who came from no tree
    seen: Days = UNKNOWN  # in photos
    relatives: list[tuple[str, int]] = field(default_factory=list)  # each after what they are to this person


Side: TypeAlias = Mapping[int, Known]
Clues: TypeAlias = Callable[[Side, int], Iterable[Hashable]]
Test: TypeAlias = Callable[[int, int], bool]


class Matching:
    """`found` holds, for people of the file, who they are in the library. It starts with those that an id settles.

    A name is enough for someone whom the user named. Between two trees, which both abound in namesakes, a date or a
    relative must agree as well.
    """

    def __init__(self, theirs: Side, ours: Side, found: Mapping[int, int]) -> None:
        self.theirs, self.ours, self.found = theirs, ours, dict(found)
        self._taken, self._fresh = set(found.values()), list(found)
        self._same_numbering = self._shares_numbering()
        if len(self.found) == len(theirs) or not ours:
            return
        numbered = [_everything_and_xref] if self._same_numbering else []
        for clues in (*numbered, _everything, _dates, _relatives):
            self._pair(theirs, ours, clues, self._undoubted)
        self._spread()
        if self._same_numbering:
            self._pair(theirs, ours, _name_and_xref, self._undoubted)
        self._pair(theirs, ours, _name, lambda their, our: ours[our].xref is None and self._undoubted(their, our))
        self._spread()

    def open(self) -> dict[int, list[int]]:
        """For those who are left over: their namesakes whom nothing rules out."""
        by_name = defaultdict(list)
        for our, one in self.ours.items():
            if one.name and our not in self._taken:
                by_name[one.name].append(our)
        possible = {
            their: [our for our in islice(by_name[one.name], MOST_PAIRS) if self._possible(their, our)]
            for their, one in self.theirs.items()
            if their not in self.found and one.name in by_name
        }
        return {their: ours[:MOST_CANDIDATES] for their, ours in possible.items() if ours}

    def _shares_numbering(self) -> bool:
        """Every file has an @I1@, so xrefs count only where most of them go with the same names as before."""
        before = {(one.xref, one.name) for one in self.ours.values() if one.name}
        xrefs = {xref for xref, _ in before}
        agree = [(one.xref, one.name) in before for one in self.theirs.values() if one.name and one.xref in xrefs]
        return sum(agree) >= 2 and sum(agree) > len(agree) / 2

    def _pair(self, theirs: Iterable[int], ours: Iterable[int], clues: Clues, enough: Test) -> None:
        """Two who share a clue are one, if neither could be another who shares it."""
        groups: defaultdict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for our in dict.fromkeys(ours):
            if our not in self._taken:
                for clue in clues(self.ours, our):
                    groups[clue][1].append(our)
        for their in dict.fromkeys(theirs if groups else ()):
            if their not in self.found:
                for clue in clues(self.theirs, their):
                    if clue in groups:
                        groups[clue][0].append(their)
        for left, right in groups.values():
            if len(left) * len(right) <= MOST_PAIRS:
                pairs = [(their, our) for their in left for our in right if self._possible(their, our)]
                for their, our in pairs:
                    is_free = their not in self.found and our not in self._taken
                    if is_free and sum(their == a or our == b for a, b in pairs) == 1 and enough(their, our):
                        self._settle(their, our)

    def _spread(self) -> None:
        """From each who is found to their relatives."""
        while self._fresh:
            their = self._fresh.pop()
            near: defaultdict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
            for at, one in enumerate((self.theirs[their], self.ours[self.found[their]])):
                for role, other in one.relatives:
                    if other not in (self.found, self._taken)[at]:
                        near[role][at].append(other)
            for left, right in near.values():
                if self._same_numbering:
                    by_xref = {self.ours[our].xref: our for our in right}
                    for other in left:
                        if (our := by_xref.get(self.theirs[other].xref)) and self._is_correction(other, our):
                            self._settle(other, our)
                self._pair(left, right, _name_or_none, lambda *_: True)

    def _settle(self, their: int, our: int) -> None:
        if their not in self.found and our not in self._taken:
            self.found[their] = our
            self._taken.add(our)
            self._fresh.append(their)

    def _possible(self, their: int, our: int) -> bool:
        a, b = self.theirs[their], self.ours[our]
        apart = ((a.born, b.born), (b.born, a.born), (a.died, b.died), (b.died, a.died))
        if any(_before(first, second) for first, second in (*apart, (a.died, b.born), (b.died, a.born))):
            return False
        return a.gender == b.gender or not (a.gender and b.gender)

    def _undoubted(self, their: int, our: int) -> bool:
        """A photo's date may be wrong, and a relative's name spelled otherwise, so these are reasons to ask."""
        a, b = self.theirs[their], self.ours[our]
        if _before((None, b.seen[0]), a.born) or _before(a.died, (b.seen[1], None)):
            return False
        kin = _named_relatives(self.theirs, their), _named_relatives(self.ours, our)
        both_have = {role for role, _ in kin[0]} & {role for role, _ in kin[1]}
        return b.xref is None or not both_have or bool(kin[0] & kin[1])

    def _is_correction(self, their: int, our: int) -> bool:
        """Whether one record of a tree was edited, and not deleted with its xref given to a brother or sister."""
        a, b = self.theirs[their], self.ours[our]
        if a.name and a.name == b.name:
            return True
        alike = not (a.name and b.name) or SequenceMatcher(None, a.name.split()[0], b.name.split()[0]).ratio() > 0.7
        return (alike or a.born == b.born != UNKNOWN) and self._possible(their, our)


def _before(first: Days, second: Days) -> bool:
    return first[1] is not None and second[0] is not None and first[1] < second[0]


def _named_relatives(side: Side, who: int) -> frozenset[tuple[str, str]]:
    return frozenset((role, side[other].name) for role, other in side[who].relatives if side[other].name)


def _name(side: Side, who: int) -> list[Hashable]:
    return [side[who].name] if side[who].name else []


def _name_or_none(side: Side, who: int) -> list[Hashable]:
    """A face that the user has yet to name could be anybody, unlike a record that has no name."""
    return [side[who].name] if side[who].name or side[who].xref is not None else []


def _name_and_xref(side: Side, who: int) -> list[Hashable]:
    return [(name, side[who].xref) for name in _name(side, who)]


def _dates(side: Side, who: int) -> list[Hashable]:
    """A year agrees with a day in it."""
    one = side[who]
    known = ((at, first, last) for at, (first, last) in enumerate((one.born, one.died)) if first and last)
    return [(one.name, at, (first + (last - first) / 2).year) for at, first, last in known if one.name]


def _relatives(side: Side, who: int) -> list[Hashable]:
    return [(name, relative) for name in _name(side, who) for relative in sorted(_named_relatives(side, who))]


def _everything(side: Side, who: int) -> list[Hashable]:
    one, relatives = side[who], _named_relatives(side, who)
    return [(one.name, one.born, one.died, relatives)] if one.name and relatives else []


def _everything_and_xref(side: Side, who: int) -> list[Hashable]:
    one = side[who]
    return [(one.xref, one.name, one.born, one.died, _named_relatives(side, who))]
