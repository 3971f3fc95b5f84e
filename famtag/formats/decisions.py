"""What the user decided, as records that CSV holds one to a row and JSON in a list for each kind."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple

from famtag.errors import FamtagError
from famtag.formats.reading import located, read_text
from famtag.formats.sheets import as_typed, find_header, read_sheet, write_sheet, year_first

LARGEST = 500_000_000  # bytes
LONGEST_VALUE = 5000
VERSION = 1


@dataclass(slots=True)
class Record:
    kind: str
    person: str = ""  # means one person throughout a file, and nothing outside it
    name: str = ""
    gender: str = ""
    born: str = ""
    died: str = ""
    relation: str = ""
    other: str = ""
    nature: str = ""
    twins: bool = False
    photo: str = ""  # where it was
    box: tuple[float, ...] = ()
    source: str = ""
    cover: bool = False
    drawn: bool = False
    ignored: bool = False
    date: str = ""
    collage: bool = False
    digest: str = ""
    tag: str = ""
    value: str = ""
    family: int = 0
    place: int = 0
    where: str = field(default="", compare=False)  # in the file that it was read from


class Kind(NamedTuple):
    plural: str
    needs: str
    may_have: str = ""

    @property
    def columns(self) -> list[str]:
        return f"{self.needs} {self.may_have}".split()


KINDS = {
    "person": Kind("people", "person", "name gender born died"),
    "face": Kind("faces", "digest box", "photo person name source cover drawn ignored"),
    "rejected face": Kind("rejected_faces", "digest box person", "photo name"),
    "different": Kind("different", "person other", "name twins"),
    "photo": Kind("photos", "digest", "photo date collage"),
    "relation": Kind("relations", "person relation other", "name nature"),
    "rejected relation": Kind("rejected_relations", "person relation other", "name"),
    "id": Kind("ids", "person tag value"),
    "stated": Kind("stated", "person", "value name born died"),
    "member": Kind("members", "person family place", "nature"),
}
COLUMNS = [one.name for one in fields(Record) if one.name != "where"]
_HINT = "Correct that, or export again with `famtag export`."


# CSV


def is_our_csv(start: str) -> bool:
    return find_header(start.replace("\r", "\n"), COLUMNS) is not None and "digest" in start.lower()


def write_csv(records: Iterable[Record]) -> bytes:
    rows = ({name: _cell(getattr(one, name)) for name in ("kind", *KINDS[one.kind].columns)} for one in records)
    return write_sheet(COLUMNS, rows)


def read_csv(file: Path) -> list[Record]:
    layout = "`famtag import` reads the files that `famtag export csv` writes."
    records = []
    for row in read_sheet(file, COLUMNS, layout=layout, largest=LARGEST):
        with located(where := f"{file}, line {row.line}"):
            row.check_length()
            cells = {name: as_typed(cell) for name, cell in row.cells.items() if cell}
            records.append(_record(cells.get("kind", ""), cells, where))
    return records


def _cell(value: object) -> str:
    if isinstance(value, tuple):
        return " ".join(map(str, value))
    return "yes" * value if isinstance(value, bool) else str(value)


# JSON


def is_our_json(start: str) -> bool:
    return bool(re.match(r'\s*\{\s*"famtag"\s*:', start))


def write_json(records: Iterable[Record]) -> bytes:
    """A record on each line, so that two exports can be compared."""
    lines: dict[str, list[str]] = {kind: [] for kind in KINDS}
    columns = {name: kind.columns for name, kind in KINDS.items()}
    for one in records:
        values = {name: value for name in columns[one.kind] if (value := getattr(one, name))}
        lines[one.kind].append(f"\n  {json.dumps(values, ensure_ascii=False)}")
    lists = ",\n".join(f' "{KINDS[kind].plural}": [{",".join(theirs)}]' for kind, theirs in lines.items())
    return f'{{"famtag": {VERSION},\n{lists}\n}}\n'.encode()


def read_json(file: Path) -> list[Record]:
    try:
        content = json.loads(read_text(file, LARGEST))
    except RecursionError:
        raise FamtagError(f"{file} is nested far deeper than an export is.", hint=_HINT) from None
    except ValueError as error:
        raise FamtagError(f"{file} is not valid JSON: {error}.", hint=_HINT) from error
    if not isinstance(content, dict) or "famtag" not in content:
        raise FamtagError(
            f"{file} is not from `famtag export json`.", hint="Tags beside photos, Takeout's too, are read by `scan`."
        )
    if str(version := content.pop("famtag")) not in (str(VERSION), str(float(VERSION))):
        raise FamtagError(
            f"{file} has the format {version!s:.20}; this famtag reads {VERSION}.", hint="Upgrade famtag."
        )
    kinds, records = {kind.plural: name for name, kind in KINDS.items()}, []
    for plural, entries in content.items():
        if plural not in kinds and not isinstance(entries, list):
            continue  # such as a remark
        if plural not in kinds or not isinstance(entries, list):
            raise FamtagError(f"{file} has {plural!r:.40}, but not as one of an export's lists.", hint=_HINT)
        for number, entry in enumerate(entries, 1):
            with located(where := f"{file}, entry {number} of {plural}"):
                if not isinstance(entry, dict):
                    raise FamtagError("It is not an object.", hint=_HINT)
                records.append(_record(kinds[plural], {name: _text(one) for name, one in entry.items()}, where))
    return records


def _text(value: object) -> str:
    parts = value if isinstance(value, list) else [value]
    if any(isinstance(part, list | dict) for part in parts):
        raise FamtagError("It is nested deeper than an export is.", hint=_HINT)
    return " ".join(str(part) for part in parts if part is not None).strip()


# Both


def _record(kind: str, cells: Mapping[str, str], where: str) -> Record:
    if (kind := " ".join(kind.lower().split())) not in KINDS:
        raise FamtagError(f"{kind!r:.40} is not a kind of record.", hint=f"Choose from {', '.join(KINDS)}.")
    if lacking := [name for name in KINDS[kind].needs.split() if not cells.get(name)]:
        raise FamtagError(f"The {kind} has no {lacking[0]}.", hint=_HINT)
    values = {}
    for name in KINDS[kind].columns:
        if text := cells.get(name):
            try:
                if len(text.encode()) > LONGEST_VALUE:
                    raise ValueError(text)
                values[name] = text if kind == "stated" and name != "person" else _READERS.get(name, str)(text)
            except ValueError:
                raise FamtagError(f"Cannot read {text!r:.80} as its {name}.", hint=_HINT) from None
    return Record(kind, **values, where=where)  # type: ignore[arg-type]


def _flag(text: str) -> bool:
    return ("no", "n", "false", "0", "yes", "y", "true", "1", "x").index(text.lower()) > 3


def _box(text: str) -> tuple[float, ...]:
    left, top, right, bottom = map(float, text.split())
    if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
        raise ValueError(text)
    return left, top, right, bottom


def _digest(text: str) -> str:
    if not re.fullmatch("sha256:[0-9a-f]{64}", text.lower()):
        raise ValueError(text)
    return text.lower()


def _count(text: str) -> int:
    if not (match := re.fullmatch(r"([1-9][0-9]{0,8})([.,]0+)?", text)):
        raise ValueError(text)
    return int(match[1])


_READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("twins", "cover", "drawn", "ignored", "collage"), _flag),
    **dict.fromkeys(("person", "other", "gender", "relation", "nature", "source"), str.lower),
    **dict.fromkeys(("born", "died", "date"), year_first),
    **dict.fromkeys(("family", "place"), _count),
    "box": _box,
    "digest": _digest,
}
