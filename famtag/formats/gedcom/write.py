"""People and families as GEDCOM 5.5.1."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from famtag.formats.gedcom.model import (
    BY_BIRTH,
    PARENTS_ONLY,
    PLACEHOLDER,
    SLASH,
    Family,
    Individual,
    Natures,
    Pedigree,
    plain_name,
)

BEGINNING = "0 HEAD\n1 SOUR FAMTAG\n"
_HEADER = """2 NAME famtag
1 SUBM @SUBM@
1 GEDC
2 VERS 5.5.1
2 FORM LINEAGE-LINKED
1 CHAR UTF-8
0 @SUBM@ SUBM
1 NAME famtag"""
_LONGEST_VALUE = 240  # of a line's 255 characters
_WORDS = {"birth": "Natural", "adoptive": "Adopted", "step": "Step", "foster": "Foster"}


def write_gedcom(tree: Pedigree) -> bytes:
    people, families = _xrefs(tree)
    links = defaultdict(list)
    for xref, family in zip(families, tree.families, strict=True):
        for parent in family.parents:
            links[parent].append(f"1 FAMS {xref}")
        for child, natures in family.children.items():
            links[child] += [f"1 FAMC {xref}", *_pedigree(natures)]
    lines = [BEGINNING + _HEADER]
    for key, one in tree.people.items():
        lines += [f"0 {people[key]} INDI", *_individual(one), *links[key]]
        lines += [f"1 ASSO {people[elder]}\n2 RELA Grandparent" for elder in one.grandparents]
    for xref, family in zip(families, tree.families, strict=True):
        lines += [f"0 {xref} FAM", *_family(family, people)]
    return "\n".join([*lines, "0 TRLR\n"]).encode()


def _xrefs(tree: Pedigree) -> tuple[dict[int, str], list[str]]:
    """People keep the one that they came with, where GEDCOM 5.5.1 allows it and nobody else has it."""
    owners = {"SUBM": 0, "VOID": 0}
    for key, one in tree.people.items():
        if re.fullmatch(r"[A-Za-z0-9][-\w]{0,19}", one.xref, re.ASCII):
            owners.setdefault(one.xref, key)
    kept = {key: xref for xref, key in owners.items()}

    def unused(letter: str) -> Iterator[str]:
        return (xref for number in count(1) if (xref := f"{letter}{number}") not in owners)

    people, families = unused("I"), unused("F")
    return {key: f"@{kept.get(key) or next(people)}@" for key in tree.people}, [
        f"@{next(families)}@" for _ in tree.families
    ]


def _individual(one: Individual) -> Iterator[str]:
    if one.name:
        yield from _text(1, "NAME", one.name)
    if SLASH in one.name:  # the pieces, unlike the whole, may hold a slash
        for tag, piece in zip(("GIVN", "SURN"), one.name.split("/"), strict=False):
            yield from _text(2, tag, plain_name(piece))
    yield f"1 SEX {({'male': 'M', 'female': 'F'}).get(one.gender or '', 'U')}"
    for event, day in (("BIRT", one.born), ("DEAT", one.died)):
        if day:
            yield f"1 {event}"
            yield from _text(2, "DATE", day)
    for tag, value in [*one.ids, *[("REFN", PLACEHOLDER)] * one.placeholder]:
        yield from _text(1, tag, value)
    if one.placeholder:
        yield "1 NOTE An unknown parent, who stands between a grandparent and a grandchild."


def _family(family: Family, people: dict[int, str]) -> Iterator[str]:
    for tag, parent in zip(("HUSB", "WIFE"), family.partners, strict=True):
        if parent is not None:
            yield f"1 {tag} {people[parent]}"
    for child, natures in family.children.items():
        yield f"1 CHIL {people[child]}"
        if natures != BY_BIRTH:  # PEDI has no word for a step-parent, and cannot tell the two parents apart
            yield from (f"2 {tag} {_WORDS[nature]}" for tag, nature in zip(("_FREL", "_MREL"), natures, strict=True))
    if len(family.parents) == 2 and not family.together:
        yield f"1 REFN {PARENTS_ONLY}"


def _pedigree(natures: Natures) -> list[str]:
    return [f"2 PEDI {_WORDS[natures[0]].lower()}"] if set(natures) in ({"adoptive"}, {"foster"}) else []


def _text(level: int, tag: str, value: str) -> Iterator[str]:
    """An @ is doubled, except around a date's calendar. A long value is broken between two letters."""
    start = f"{level} {tag}"
    while value:
        end = len(value)
        if end + value.count("@") > _LONGEST_VALUE:
            end = next((at for at in range(_LONGEST_VALUE // 2, 1, -1) if " " not in value[at - 1 : at + 1]), 0)
            end = end or _LONGEST_VALUE // 2
        doubled = value[:end].replace("@", "@@")
        yield f"{start} " + (re.sub("@(@#D[A-Z ]+@)@", r"\1", doubled) if tag == "DATE" else doubled)
        start, value = f"{level + 1} CONC", value[end:]
