"""The records of a CSV or JSON file, checked and in the library's terms."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from famtag.errors import FamtagError
from famtag.family.tree import KINDS, NATURES, Link
from famtag.formats.decisions import Record
from famtag.formats.frames import Box
from famtag.formats.gedcom.model import LOCAL, WORLDWIDE, Family
from famtag.formats.reading import located
from famtag.services.exchange.ids import RECORD
from famtag.services.people.person_edits import parse_gender
from famtag.services.periods import Period, parse_life_date, parse_past
from famtag.services.resolve import clean_name
from famtag.store.exchange.pedigree import Stated
from famtag.store.people import Details


@dataclass
class FaceSaid:
    box: Box
    person: int | None = None
    source: str = "user"
    cover: bool = False
    drawn: bool = False
    ignored: bool = False
    rejected: list[int] = field(default_factory=list)
    embedding: None = None  # a file holds nothing that depends on the models


@dataclass
class PhotoSaid:
    path: str
    faces: dict[Box, FaceSaid] = field(default_factory=dict)
    dated: bool = False
    period: Period | None = None
    collage: bool = False


class DecisionsFile:
    """People are numbered from 1, in the order of the file."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.people: dict[int, Details] = {}
        self.ids: defaultdict[int, list[tuple[str, str]]] = defaultdict(list)
        self.stated: dict[int, Stated] = {}
        self.families: defaultdict[int, Family] = defaultdict(lambda: Family((None, None)))
        self.links: list[Link] = []
        self.rejected_links: list[Link] = []
        self.different: list[tuple[int, int, bool]] = []
        self.photos: dict[bytes, PhotoSaid] = {}  # by digest
        self._numbers: dict[str, int] = {}
        for record in sorted(records, key=lambda one: (one.kind != "person", one.place)):
            with located(record.where):
                self._add(record)

    def _add(self, one: Record) -> None:
        match one.kind:
            case "person":
                self._add_person(one)
            case "id":
                self.ids[self._who(one.person)].append(
                    (_among(one.tag.upper(), (*WORLDWIDE, *LOCAL, RECORD)), _line(one.value))
                )
            case "stated":
                self.stated[self._who(one.person)] = Stated(*map(_line, (one.value, one.name, one.born, one.died)))
            case "member":
                self._add_member(one)
            case "different":
                self.different.append((self._who(one.person), self._who(one.other), one.twins))
            case "relation" | "rejected relation":
                kind, nature = _among(one.relation, KINDS), _among(one.nature or "birth", NATURES)
                link = Link.of(self._who(one.person), self._who(one.other), kind, nature)
                (self.links if one.kind == "relation" else self.rejected_links).append(link)
            case _:
                self._add_to_photo(one)

    def _add_person(self, one: Record) -> None:
        name, gender = clean_name(one.name) if one.name else None, parse_gender(one.gender or "unknown")
        born, died = (parse_life_date(day, past=False) if day else (None, None) for day in (one.born, one.died))
        details = Details(name, gender, *born, *died, None)
        number = self._numbers.setdefault(one.person, len(self.people) + 1)
        if self.people.setdefault(number, details) != details:
            raise FamtagError(f"{one.person} is in the file twice.", hint="Give each person a key of their own.")

    def _add_member(self, one: Record) -> None:
        family, who = self.families[one.family], self._who(one.person)
        if one.place > 2:
            first, _, second = one.nature.partition(" ")
            family.children[who] = (_among(first, NATURES), _among(second, NATURES))
        else:
            family.partners = (who, None) if one.place == 1 else (family.partners[0], who)

    def _add_to_photo(self, one: Record) -> None:
        photo = self.photos.setdefault(bytes.fromhex(one.digest.removeprefix("sha256:")), PhotoSaid(one.photo))
        if one.kind == "photo":
            photo.dated, photo.collage = bool(one.date), one.collage
            photo.period = parse_past(one.date) if one.date else None
            return
        left, top, right, bottom = one.box
        face = photo.faces.setdefault((left, top, right, bottom), FaceSaid((left, top, right, bottom)))
        if one.kind == "rejected face":
            face.rejected.append(self._who(one.person))
        else:
            face.person = self._who(one.person) if one.person else None
            face.source = _among(one.source or "user", ("user", "imported"))
            face.cover, face.drawn, face.ignored = one.cover, one.drawn, one.ignored

    def _who(self, key: str) -> int:
        if key not in self._numbers:
            raise FamtagError(f"The file has no person {key!r:.40}.", hint="Put them back, or delete this record too.")
        return self._numbers[key]


def _among(word: str, choices: tuple[str, ...]) -> str:
    if word not in choices:
        raise FamtagError(f"Cannot use {word!r:.40} there.", hint=f"Choose from {', '.join(choices)}.")
    return word


def _line(text: str) -> str:
    """It may go out as a line of GEDCOM."""
    return " ".join(text.split())
