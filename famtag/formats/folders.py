"""Names that every disk takes, and the list that `export folders` keeps in a folder of what it has made there."""

import json
import re
import unicodedata
from collections.abc import Container, Mapping
from itertools import count
from typing import NamedTuple

MARKER = ".famtag-folder.json"
LONGEST_STEM = 120  # bytes, of the 255 that a name may have

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]|^[. ]|[. ]$')
_DEVICES = re.compile(r"(CON|PRN|AUX|NUL|(COM|LPT)[0-9¹²³]|CON(IN|OUT)\$)(?= *(\.|$))", re.IGNORECASE)


class Made(NamedTuple):
    """A link to `source`, or a copy of it with this size and time."""

    source: str
    size: int
    mtime: float


def safe_name(name: str) -> str:
    """What Windows, macOS or Linux would refuse, hide or read as a path becomes an underscore."""
    short = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", name)).encode()[:LONGEST_STEM].decode(errors="ignore")
    short = _FORBIDDEN.sub("_", short)
    return f"_{short}" if _DEVICES.match(short) else short


def folded(name: str) -> str:
    """Equal for names that some disk cannot tell apart."""
    return unicodedata.normalize("NFKD", name.upper().casefold())


def unused_name(stem: str, suffix: str, taken: Container[str]) -> str:
    """`taken` holds folded names."""
    names = (f"{stem} ({number}){suffix}" if number > 1 else stem + suffix for number in count(1))
    return next(name for name in names if folded(name) not in taken)


def write_marker(made: Mapping[str, Made]) -> bytes:
    return json.dumps(made, indent=0).encode()


def read_marker(data: bytes) -> dict[str, Made]:
    """By file name. A damaged list names nothing, which makes the folder's files the user's."""
    try:
        entries = json.loads(data).items()
        return {name: Made(str(source), int(size), float(mtime)) for name, (source, size, mtime) in entries}
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        return {}
