"""From GEDCOM records to people and families."""

import logging
import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from famtag.errors import FamtagError
from famtag.formats.gedcom.lines import Line, read_records
from famtag.formats.gedcom.model import (
    BY_BIRTH,
    LOCAL,
    PARENTS_ONLY,
    PLACEHOLDER,
    SEXES,
    SLASH,
    UID,
    WORLDWIDE,
    Family,
    Individual,
    Natures,
    Pedigree,
)

LONGEST_VALUE = 1000
_NATURES = {"adop": "adoptive", "step": "step", "fost": "foster", "guar": "foster"}  # by how programs' words begin
_ABOUT_LINKS = ("FAMC", "FAMS", "ADOP", "ASSO")

log = logging.getLogger(__name__)


def read_gedcom(file: Path) -> Pedigree:
    """People are numbered from 1, in the order of the file."""
    records = read_records(file)
    escaped = "^@@" if next(records).text("GEDC", "VERS").startswith("7") else "@@"
    people: dict[int, Individual] = {}
    links: dict[int, Line] = {}
    numbers: dict[str, int] = {}
    families: dict[str, Line] = {}
    for place, record in enumerate(records):
        xref = record.xref or f" {place}"  # nothing can point to it
        if record.tag in ("INDI", "FAM") and xref in (numbers if record.tag == "INDI" else families):
            raise FamtagError(f"{file} has two records called @{xref}@.", hint="Give one of them another id.")
        if record.tag == "FAM":
            families[xref] = record
        elif record.tag == "INDI":
            numbers[xref] = number = len(people) + 1
            people[number] = _individual(record, escaped)
            links[number] = Line("INDI", "", below=[line for line in record.below if line.tag in _ABOUT_LINKS])

    # A link may be written at either end alone.
    claims: defaultdict[str, defaultdict[int, list[Line]]] = defaultdict(lambda: defaultdict(list))
    for number, record in links.items():
        for line in record.below:
            if line.tag != "ASSO":
                claims[(line.text("FAMC") if line.tag == "ADOP" else line.text()).strip("@")][number].append(line)
            elif line.text("RELA").lower() == "grandparent" and line.pointer in numbers:
                people[number].grandparents.append(numbers[line.pointer])
    found = (_family(record, numbers, claims[xref]) for xref, record in families.items())
    return Pedigree(people, [family for family in found if family.parents or family.children])


def _individual(record: Line, escaped: str) -> Individual:
    def clean(text: str) -> str:
        text = text[:LONGEST_VALUE]
        if not text.isprintable():
            text = "".join(" " if unicodedata.category(one) in ("Cc", "Cs") else one for one in text)
        return " ".join(unicodedata.normalize("NFC", re.sub(escaped, "@", text) if "@" in text else text).split())

    ids = [
        (tag, value)
        for line in record.below
        if (tag := UID if line.tag == "UID" else line.tag) in WORLDWIDE + LOCAL and (value := clean(line.value))
    ]
    name = _name(record)
    return Individual(
        xref=clean(record.xref or ""),
        name=clean(name),
        gender=SEXES.get(record.text("SEX")[:1].upper()),
        born=clean(_date(record, "BIRT")),
        died=clean(_date(record, "DEAT")),
        ids=[one for one in dict.fromkeys(ids) if one[1] != PLACEHOLDER],
        placeholder=("REFN", PLACEHOLDER) in ids and not name,
    )


def _name(record: Line) -> str:
    for line in record.every("NAME"):
        given, surname = (line.text(tag).replace("/", SLASH) for tag in ("GIVN", "SURN"))
        if line.value.strip("/ "):
            # Gramps writes a slash in a name as it is, or as a question mark, and then only the pieces are right.
            return f"{given} /{surname}/" if SLASH in given + surname and SLASH not in line.value else line.value
        if given or surname:
            return f"{given} /{surname}/"
    return ""


def _date(record: Line, event: str) -> str:
    phrase = record.text(event, "DATE", "PHRASE")
    return record.text(event, "DATE") or (phrase and f"({phrase})")


def _family(record: Line, numbers: dict[str, int], claims: dict[int, list[Line]]) -> Family:
    """`claims` are the lines about this family in people's own records."""

    def named(tag: str) -> list[int]:
        return [numbers[line.pointer] for line in record.every(tag) if line.pointer in numbers]

    husbands, wives = named("HUSB"), named("WIFE")
    first = husbands[0] if husbands else None
    second = next((one for one in wives if one != first), None)
    spouses = [one for one, lines in claims.items() if any(line.tag == "FAMS" for line in lines)]
    others = [one for one in dict.fromkeys([*husbands, *wives, *spouses]) if one not in (first, second)]
    first = first or (others.pop(0) if others else None)
    second = second or (others.pop(0) if others else None)
    if others:
        log.warning("Family @%s@ has more than two partners. Only the first two are linked to it.", record.xref)

    about: defaultdict[int, list[Line]] = defaultdict(list)
    for line in record.every("CHIL"):
        if line.pointer in numbers:
            about[numbers[line.pointer]].append(line)
    for number, lines in claims.items():
        if number in about or any(line.tag == "FAMC" for line in lines):
            about[number] += lines
    family = Family((first, second), together=all(line.text() != PARENTS_ONLY for line in record.every("REFN")))
    for child, lines in about.items():
        disproven = [line for line in lines if line.text("STAT").lower() == "disproven"]
        if disproven and len(disproven) == sum(line.tag == "FAMC" for line in lines):
            log.warning("Left a child out of family @%s@, since the file calls that link disproven.", record.xref)
        else:
            family.children[child] = _natures([line for line in lines if line not in disproven])
    return family


def _natures(lines: list[Line]) -> Natures:
    def towards(role: str, tag: str) -> str:
        words = [line.text(tag) for line in lines if line.text(tag)]
        # An adoption by one partner says more than a PEDI, which cannot tell the two apart.
        if adopters := [line.text("FAMC", "ADOP").upper() for line in lines if line.tag == "ADOP"]:
            words.append("adopted" if {role, "BOTH", ""} & set(adopters) else "birth")
        words += [word for line in lines for word in (line.text("PEDI", "PHRASE"), line.text("PEDI")) if word]
        return _NATURES.get(words[0][:4].lower(), "birth") if words else "birth"

    if not any(line.below for line in lines):
        return BY_BIRTH
    return towards("HUSB", "_FREL"), towards("WIFE", "_MREL")
