"""The part of a GEDCOM file that famtag reads and writes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

UID = "_UID"
WORLDWIDE = (UID, "_FSFTID", "AFN")  # ids that mean one person in every file
LOCAL = ("REFN", "RFN", "RIN")  # ids that two trees may both use

# Marks of our own, written as REFN since other programs keep that.
PLACEHOLDER = "famtag:placeholder"  # an INDI that only stands between a grandparent and a grandchild
PARENTS_ONLY = "famtag:parents-only"  # a FAM whose two parents were never said to be partners

SEXES = {"M": "male", "F": "female", "X": "other"}
SLASH = "\N{DIVISION SLASH}"  # stands in a NAME for a slash that is part of the name

Natures: TypeAlias = tuple[str, str]  # of a child's link to each partner: birth, adoptive, step or foster
BY_BIRTH: Natures = ("birth", "birth")


@dataclass
class Individual:
    xref: str
    name: str = ""  # with the surname between slashes
    gender: str | None = None
    born: str = ""  # as a DATE line has it
    died: str = ""
    ids: list[tuple[str, str]] = field(default_factory=list)  # each a tag and its value
    placeholder: bool = False
    grandparents: list[int] = field(default_factory=list)  # for whom the families have no place


@dataclass
class Family:
    partners: tuple[int | None, int | None]  # HUSB and WIFE
    children: dict[int, Natures] = field(default_factory=dict)
    together: bool = True

    @property
    def parents(self) -> frozenset[int]:
        return frozenset(one for one in self.partners if one is not None)

    def renumbered(self, numbers: Mapping[int, int]) -> "Family":
        first, second = (one and numbers[one] for one in self.partners)
        children = {numbers[child]: natures for child, natures in self.children.items()}
        return Family((first, None if second == first else second), children, self.together)

    def natures(self, child: int) -> dict[int, str]:
        """By parent."""
        pairs = zip(self.partners, self.children[child], strict=True)
        return {parent: nature for parent, nature in pairs if parent is not None}


@dataclass
class Pedigree:
    people: dict[int, Individual]  # the keys are what families refer to
    families: list[Family]


def plain_name(written: str) -> str:
    return " ".join(written.replace("/,", ",").replace("/", " ").replace(SLASH, "/").split())


def written_name(name: str) -> str:
    """The last of several words is taken for the surname."""
    given, _, surname = name.replace("/", SLASH).rpartition(" ")
    return f"{given} /{surname}/" if given and not surname.startswith(",") else name.replace("/", SLASH)
