"""From a GEDCOM file's bytes to its records, each a tree of lines."""

import codecs
import io
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ged4py.parser import CodecError, guess_codec

from famtag.errors import FamtagError
from famtag.formats.reading import read_bytes

LARGEST = 200_000_000  # bytes
DEEPEST = 3  # no line below this level says anything that famtag keeps

_LINE = re.compile(r"\s*([0-9]{1,2})\s+(?:@([^@]+)@\s+)?(\w+)(?:\s(.*))?")
_CHARSET = re.compile(rb"[\r\n][ \t]*1[ \t]+CHAR(?:ACTER)?[ \t]+([^\r\n]{1,40})", re.IGNORECASE)
_SPLIT_LETTER = re.compile(rb"\r?[\r\n][0-9]{1,2} CONC (?=[\x80-\xbf])")
_AGAIN = "Export the tree again from its program, as GEDCOM in UTF-8."

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Line:
    tag: str
    value: str
    xref: str | None = None
    below: list["Line"] = field(default_factory=list)

    def every(self, tag: str) -> list["Line"]:
        return [line for line in self.below if line.tag == tag]

    def text(self, *path: str) -> str:
        """The first value found by following these tags."""
        if not path:
            return self.value.strip()
        for line in self.below:
            if line.tag == path[0] and (text := line.text(*path[1:])):
                return text
        return ""

    @property
    def pointer(self) -> str:
        return self.value.strip().strip("@")


def read_records(file: Path) -> Iterator[Line]:
    """The header first."""
    text = _decoded(read_bytes(file, LARGEST), file)
    if not re.match(r"\s*0[ \t]+HEAD\s", text, re.IGNORECASE):
        raise FamtagError(f"{file} is not GEDCOM: it does not begin with `0 HEAD`.", hint=_AGAIN)
    if not re.search(r"[\r\n][ \t]*0[ \t]+(@\w+@ )?TRLR", text, re.IGNORECASE):
        raise FamtagError(f"{file} is cut short: it does not end with `0 TRLR`.", hint=_AGAIN)
    above: list[Line] = []
    strays = []
    for number, written in enumerate(io.StringIO(text, newline=None), 1):
        if not (match := _LINE.fullmatch(written.rstrip("\n\x00\x1a"))):
            strays += [number] * bool(written.strip(" \t\n\x00\x1a"))
            continue
        level, line = int(match[1]), Line(match[3].upper(), match[4] or "", match[2])
        if level > min(len(above), DEEPEST):
            continue
        if level == 0:
            yield from above[:1]
        elif line.tag in ("CONC", "CONT"):
            if above[level - 1].tag == "NAME" and len(above[level - 1].value) < 1000:
                above[level - 1].value += " " * (line.tag == "CONT") + line.value
            continue
        else:
            above[level - 1].below.append(line)
        above[level:] = [line]
    yield from above[:1]
    if strays:  # some programs leave the line breaks in a note as they are
        more = f", and {len(strays) - 1} more" if len(strays) > 1 else ""
        log.warning("Left out what is not GEDCOM in %s: line %d%s.", file, strays[0], more)


def _decoded(data: bytes, file: Path) -> str:
    declared, codec = _encoding(data, file)
    if codec.startswith("utf-8"):  # some programs break long lines by bytes, even inside a letter
        data = _SPLIT_LETTER.sub(b"", data)
    try:
        return data.decode(codec)
    except (UnicodeError, LookupError) as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise FamtagError(f"{file} should be in {declared}, but line {line} is not.", hint=_AGAIN) from error


def _encoding(data: bytes, file: Path) -> tuple[str, str]:
    """The name of the encoding that the file declares, and its codec."""
    marks = {
        codecs.BOM_UTF8: "utf-8-sig",
        codecs.BOM_UTF16_LE: "utf-16",
        codecs.BOM_UTF16_BE: "utf-16",
        b"0\x00": "utf-16-le",  # GEDCOM 5.5 has the first character serve as the mark
        b"\x000": "utf-16-be",
    }
    for mark, codec in marks.items():
        if data.startswith(mark):
            return codec.upper().removesuffix("-SIG"), codec
    match = _CHARSET.search(data, 0, 100_000)
    declared = match[1].decode("ascii", "replace").strip().upper() if match else "UTF-8"
    if declared in ("UNICODE", "ASCII", ""):  # in a file of single bytes, which UTF-8 covers
        return "ASCII" if declared == "ASCII" else "UTF-8", "utf-8"
    try:
        header = io.BytesIO(f"1 CHAR {declared}\n".encode("ascii", "replace"))
        return declared, guess_codec(header, warn=False)[0]
    except (CodecError, OSError, ValueError) as error:
        raise FamtagError(f"{file} is in an unknown encoding, {declared}.", hint=_AGAIN) from error
