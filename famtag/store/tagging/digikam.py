"""Reading the face tags in digiKam's database, which is never written to."""

import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from famtag.errors import FamtagError

WAIT_SECONDS = 20  # for digiKam to finish writing
TABLES = {"AlbumRoots", "Albums", "Images", "ImageInformation", "Tags", "TagProperties", "ImageTagProperties"}

_IMAGES = """
    SELECT Images.id, Images.name, Images.fileSize, relativePath, identifier, specificPath, width, height, orientation
    FROM Images JOIN Albums ON Albums.id = Images.album JOIN AlbumRoots ON AlbumRoots.id = Albums.albumRoot
    LEFT JOIN ImageInformation ON ImageInformation.imageid = Images.id
    WHERE coalesce(Images.status, 1) IN (1, 2)"""  # visible or hidden, not deleted
_NOT_NOBODY = """Tags.id NOT IN (
    SELECT tagid FROM TagProperties WHERE property IN ('unknownPerson', 'unconfirmedPerson', 'ignoredPerson'))"""
# Faces that wait for confirmation, and ignored ones, have other properties.
_FACES = f"""
    SELECT imageid, Tags.name, value FROM ImageTagProperties JOIN Tags ON Tags.id = tagid
    WHERE property = 'tagRegion' AND {_NOT_NOBODY}"""
_PEOPLE = f"""
    SELECT imageid, Tags.name FROM ImageTags JOIN Tags ON Tags.id = ImageTags.tagid
    WHERE Tags.id IN (SELECT tagid FROM TagProperties WHERE property = 'person') AND {_NOT_NOBODY}
    AND (imageid, ImageTags.tagid) NOT IN (SELECT imageid, tagid FROM ImageTagProperties)"""

Rectangle = tuple[int, int, int, int]  # left, top, width and height, in pixels of the upright picture


@dataclass(frozen=True)
class DigikamImage:
    collection: str  # its folder; on a disk that digiKam knows by its id, only the part within that disk
    within: str  # the path below that
    file_size: int
    size: tuple[int, int]  # stored; zeros if unknown
    orientation: int
    people: list[tuple[str, Rectangle | None]]


def read_digikam(path: Path) -> list[DigikamImage]:
    try:
        with closing(sqlite3.connect(_address(path), uri=True, timeout=WAIT_SECONDS, isolation_level=None)) as db:
            db.text_factory = lambda text: text.decode(errors="replace")
            db.execute("BEGIN")  # one snapshot
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
            if not tables >= TABLES:
                raise FamtagError(
                    f"{path} is a database, but not the one with digiKam's tags.",
                    hint="That one is digikam4.db; digiKam's Settings, under Database, show its folder.",
                )
            return _images(db, with_keywords="ImageTags" in tables)
    except OSError as error:
        raise FamtagError(f"Cannot read {path}: {error.strerror}.", hint="Check the path.") from error
    except sqlite3.Error as error:
        raise FamtagError(f"Cannot read {path}: {error}.", hint="Close digiKam, and try again.") from error


def _address(path: Path) -> str:
    """Even a reader leaves two files beside a database in WAL mode. If they are not there, nobody has it open."""
    path = path.resolve()
    with path.open("rb") as file:
        in_wal_mode = file.read(20)[18:19] == b"\2"
    idle = in_wal_mode and not path.with_name(f"{path.name}-wal").exists()
    return f"{path.as_uri()}?mode=ro&immutable={int(idle)}"


def _images(db: sqlite3.Connection, *, with_keywords: bool) -> list[DigikamImage]:
    people: dict[int, list[tuple[str, Rectangle | None]]] = defaultdict(list)
    for image, name, region in db.execute(_FACES):
        people[image].append((_name(name), _rectangle(str(region))))
    for image, name in db.execute(_PEOPLE) if with_keywords else ():
        people[image].append((_name(name), None))
    return [
        DigikamImage(
            collection=_collection(str(volume or ""), str(folder or "")),
            within=f"{str(album).strip('/')}/{name}".lstrip("/"),
            file_size=_count(file_size),
            size=(_count(width), _count(height)),
            orientation=orientation if orientation in range(1, 9) else 1,
            people=people.get(image, []),
        )
        for image, name, file_size, album, volume, folder, width, height, orientation in db.execute(_IMAGES)
    ]


def _collection(volume: str, folder: str) -> str:
    """`volume` is like volumeid:?uuid=..., volumeid:?path=... or networkshareid:?mountpath=..."""
    mount = re.search(r"[?&](?:mount)?path=([^&]*)", volume)
    return f"{unquote(mount[1]).rstrip('/') if mount else ''}/{folder.strip('/')}".rstrip("/")


def _rectangle(text: str) -> Rectangle | None:
    numbers = {key: int(value) for key, value in re.findall(r"\b(x|y|width|height)=[\"'](-?\d{1,9})", text)}
    return (numbers["x"], numbers["y"], numbers["width"], numbers["height"]) if len(numbers) == 4 else None


def _name(value: object) -> str:
    """A slash would separate the levels of a tag, so digiKam stores it as a backslash."""
    return str(value or "").replace("\\", "/")


def _count(value: object) -> int:
    return value if isinstance(value, int) and value > 0 else 0
