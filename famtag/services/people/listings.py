"""What the library holds: people, faces, photos and totals."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from famtag.errors import FamtagError
from famtag.services.paths import find_photo
from famtag.services.periods import format_period, in_years, parse_period
from famtag.services.resolve import Ref, find_person, one_or_more, person_key
from famtag.settings import PathLike, library_folder
from famtag.store import listings, paths
from famtag.store.opening import library_exists, open_library
from famtag.store.tables import FileState
from famtag.store.tagging import tags

if TYPE_CHECKING:
    from famtag.formats.frames import Box

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Person:
    id: str
    name: str | None
    faces: int
    photos: int
    suggested: int  # of `faces`, those that nobody has confirmed
    born: str | None
    died: str | None
    gender: str | None
    cover: int | None

    @property
    def lifetime(self) -> str:
        """In years, such as "1921-1998" or "b. 1950"."""
        born, died = in_years(self.born), in_years(self.died)
        return f"{born}-{died}" if born and died else f"b. {born}" if born else died and f"d. {died}"


@dataclass(frozen=True)
class Face:
    id: int
    photo: str
    box: "Box"
    person: str | None
    name: str | None
    source: str | None  # "user", "imported" or "suggested"
    quality: float
    manual: bool
    ignored: bool


@dataclass(frozen=True)
class Photo:
    path: str
    paths: list[str]  # its other copies
    online: bool
    width: int
    height: int
    taken: str | None  # the time in the file, or the day that the user gave instead
    date: str | None  # when its sitters were photographed, as far as that is known: a day, month, year or range
    collage: bool
    faces: int
    names: list[str]  # of its faces, then those that tags give without a box


@dataclass(frozen=True)
class Folder:
    path: str
    online: bool


@dataclass(frozen=True, kw_only=True)
class Status(listings.Totals):
    library: str
    models: str | None
    folders: list[Folder]


def people(*, limit: int | None = None, library: PathLike | None = None) -> list[Person]:
    """Everyone, most photographed first."""
    if not library_exists(library):
        return nothing_yet(library)
    with open_library(library) as lib, lib.read() as db:
        return [as_person(row) for row in listings.people(db, limit=limit)]


def faces(
    person: Ref | None = None,
    *,
    photo: PathLike | None = None,
    only: Literal["suggested", "unassigned", "ignored"] | None = None,
    limit: int | None = None,
    library: PathLike | None = None,
) -> list[Face]:
    """All faces, or those of a person or in a photo. Ignored ones are listed only when asked for."""
    if only not in (None, "suggested", "unassigned", "ignored"):
        raise FamtagError(f"Faces cannot be {only!r}.", hint="Choose from suggested, unassigned and ignored.")
    if person is None and photo is None and not library_exists(library):
        return nothing_yet(library)
    with open_library(library) as lib, lib.read() as db:
        person_id = None if person is None else find_person(db, person)
        photo_id = None if photo is None else find_photo(db, photo)
        rows = listings.faces(db, person_id=person_id, photo_id=photo_id, only=only, limit=limit)
    return [as_face(row) for row in rows]


def photos(
    people: Ref | Iterable[Ref] = (),
    *,
    since: str | int | date | None = None,
    until: str | int | date | None = None,
    undated: bool = False,
    limit: int | None = None,
    library: PathLike | None = None,
) -> list[Photo]:
    """The photos that show all of these people, and that may have been taken within the dates."""
    wanted = one_or_more(people)
    first, last = None if since is None else parse_period(since)[0], None if until is None else parse_period(until)[1]
    if undated and (first or last):
        raise FamtagError("An undated photo lies within no dates.", hint="Ask for one or the other.")
    if first and last and first > last:
        raise FamtagError(f"{since} is after {until}.", hint="Swap the two dates.")
    if not wanted and not library_exists(library):
        return nothing_yet(library)
    with open_library(library) as lib, lib.read() as db:
        person_ids = [find_person(db, one) for one in wanted]
        ids = listings.photo_ids(db, person_ids, since=first, until=last, undated=undated, limit=limit)
        rows, files, names = listings.photos(db, ids), defaultdict(list), defaultdict(list)
        for photo_id, path, state in listings.files_in(db, ids):
            files[photo_id].append((path, state))
        for photo_id, name in (*listings.names_in(db, ids), *tags.names_without_box(db, ids)):
            names[photo_id].append(name)
        counts = listings.face_counts(db, ids)
    return [_as_photo(row, files[row[0]], counts.get(row[0], 0), names.get(row[0], [])) for row in rows]


def status(*, library: PathLike | None = None) -> Status:
    """Where the library is, and how much it holds."""
    if not library_exists(library):
        return Status(library=str(library_folder(library)), models=None, folders=[])
    with open_library(library) as lib, lib.read() as db:
        folders = [Folder(str(root), _is_there(root)) for root in paths.roots(db) if paths.holds_photos(db, root)]
        return Status(**vars(listings.totals(db)), library=str(lib.folder), models=lib.pack, folders=folders)


def as_person(row: Any) -> Person:
    person_id, name, gender, born_earliest, born_latest, died_earliest, died_latest, cover, *counts = row
    born, died = format_period(born_earliest, born_latest), format_period(died_earliest, died_latest)
    return Person(person_key(person_id), name, counts[0], counts[1], counts[2], born, died, gender, cover)


def as_face(row: Any) -> Face:
    return Face(
        id=row.id,
        photo=_listed_path(row.path, row.state),
        box=(round(row.left, 5), round(row.top, 5), round(row.right, 5), round(row.bottom, 5)),
        person=row.person_id and person_key(row.person_id),
        name=row.name,
        source=row.source,
        quality=round(row.quality, 2),
        manual=row.manual,
        ignored=row.ignored,
    )


def _as_photo(row: Any, files: list[tuple[bytes, int]], faces: int, names: list[str]) -> Photo:
    _, width, height, taken, earliest, latest, collage, dated_by_user = row
    if dated_by_user and not (taken and taken.date() == earliest == latest):
        taken = datetime.combine(earliest, time()) if earliest and earliest == latest else None
    path, *others = (_listed_path(*file) for file in files)
    return Photo(
        path=path,
        paths=others,
        online=files[0][1] == FileState.ONLINE,
        width=width,
        height=height,
        taken=taken and taken.isoformat(timespec="seconds"),
        date=format_period(earliest, latest),
        collage=collage,
        faces=faces,
        names=list(dict.fromkeys(names)),
    )


def _listed_path(path: bytes, state: int) -> str:
    """Where another picture has taken a photo's place, the bare path would put the old names on the new picture."""
    return os.fsdecode(path) + (" (replaced)" if state == FileState.REPLACED else "")


def _is_there(root: Path) -> bool:
    """An unmounted drive may leave an empty folder behind."""
    try:
        with os.scandir(root) as entries:
            return any(entries)
    except OSError:
        return os.path.isfile(root)  # noqa: PTH113 (Path.is_file raises where permission is denied)


def nothing_yet(library: PathLike | None) -> list[Any]:
    log.info("There is no library in %s yet. Start one with `famtag scan FOLDER`.", library_folder(library))
    return []
