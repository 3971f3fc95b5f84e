"""Which files have yet to have their tags read, and the orientation and date that their sidecars give."""

import os
from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import Path
from typing import TypeAlias

from sqlalchemy import ColumnElement, bindparam, delete, func, literal, select, true, update
from sqlalchemy.dialects.sqlite import insert

from famtag.formats.frames import to_stored, to_upright
from famtag.media.sidecars import NO_SIDECARS
from famtag.media.walk import Found, Skipped
from famtag.store.library import Db
from famtag.store.paths import to_path, within
from famtag.store.photos import SIDES, box_of
from famtag.store.tables import FileState, face, file, forgotten_box, photo, reading, turned

Which: TypeAlias = ColumnElement[bool]  # a choice of files


@dataclass
class Reading:
    stamp: int | None
    orientation: int | None = None
    xmp_date: datetime | None = None
    takeout_date: datetime | None = None
    copy_date: bool = False
    bad_path: Path | None = None
    problem: str | None = None


@dataclass(frozen=True)
class PhotoFile:
    id: int
    photo_id: int
    found: Found
    first: bool  # its tags have never been read


_HOLDS_PHOTO = (file.c.state == FileState.ONLINE, file.c.photo_id.is_not(None))
_FILES = select(file, reading.c.file_id.is_(None).label("first")).outerjoin(reading).where(*_HOLDS_PHOTO)
ALL = true()
UNREAD = reading.c.stamp.is_(None)


def count_files(db: Db, root: Path, which: Which) -> int:
    return db.execute(_FILES.with_only_columns(func.count()).where(within(file.c.path, root), which)).scalar_one()


def page_of_files(db: Db, root: Path, which: Which, after: Path | None, limit: int) -> list[PhotoFile]:
    """Online files at or below `root`, by path."""
    query = _FILES.where(within(file.c.path, root, after=after), which).order_by(file.c.path).limit(limit)
    return [
        PhotoFile(row.id, row.photo_id, Found(to_path(row.path), row.size, row.mtime_ns), row.first)
        for row in db.execute(query)
    ]


def problems(db: Db, root: Path) -> list[Skipped]:
    inside = select(file.c.id).where(file.c.id == reading.c.file_id, within(file.c.path, root), *_HOLDS_PHOTO)
    query = select(reading.c.bad_path, reading.c.problem).where(reading.c.problem.is_not(None), inside.exists())
    return [Skipped(to_path(path), problem) for path, problem in db.execute(query.distinct())]


_SAVE = insert(reading).prefix_with("OR REPLACE")
_SET_STAMP = update(reading).where(reading.c.file_id == bindparam("file"))
_OF_PHOTO = select(reading).join(file).where(file.c.photo_id == bindparam("photo")).order_by(file.c.state, file.c.id)
_MARK_UNTAGGED = insert(reading).from_select(
    ["file_id", "stamp"], select(file.c.id, literal(NO_SIDECARS)).where(file.c.photo_id == bindparam("photo"))
)
_TURN = select(turned.c.orientation).where(turned.c.photo_id == bindparam("photo"))


def begin_reading(db: Db, file_id: int, new: Reading) -> None:
    """The file stays unread until `finish_reading`. While a sidecar cannot be used, what it last gave holds."""
    row = {one.name: getattr(new, one.name) for one in fields(new)}
    row |= {"file_id": file_id, "stamp": None, "bad_path": new.bad_path and os.fsencode(new.bad_path)}
    if new.problem and (old := db.execute(select(reading).where(reading.c.file_id == file_id)).first()):
        row |= {key: row[key] or getattr(old, key) for key in ("orientation", "xmp_date", "takeout_date", "copy_date")}
    db.execute(_SAVE, row)


def finish_reading(db: Db, file_id: int, stamp: int | None) -> None:
    db.execute(_SET_STAMP, {"file": file_id, "stamp": stamp})


def mark_untagged(db: Db, new_photo_id: int) -> None:
    db.execute(_MARK_UNTAGGED, {"photo": new_photo_id})


def mark_unread(db: Db, photo_id: int) -> None:
    theirs = select(file.c.id).where(file.c.photo_id == photo_id)
    db.execute(update(reading).where(reading.c.file_id.in_(theirs)).values(stamp=None))


def readings_of(db: Db, photo_id: int) -> list[Reading]:
    """Of all its copies, the listed one first."""
    rows = db.execute(_OF_PHOTO, {"photo": photo_id})
    return [Reading(row.stamp, row.orientation, row.xmp_date, row.takeout_date, row.copy_date) for row in rows]


def set_date(db: Db, photo_id: int, taken: datetime | None, *, scanned: bool) -> None:
    differs = photo.c.taken.is_distinct_from(taken) | (photo.c.scanned != scanned)
    db.execute(update(photo).where(photo.c.id == photo_id, differs).values(taken=taken, scanned=scanned))


def turn_of(db: Db, photo_id: int) -> int | None:
    """The orientation in which the photo was analysed, unless that is its own."""
    return db.scalars(_TURN, {"photo": photo_id}).first()


def set_turn(db: Db, photo_id: int, orientation: int | None) -> None:
    db.execute(delete(turned).where(turned.c.photo_id == photo_id))
    if orientation:
        db.execute(insert(turned).values(photo_id=photo_id, orientation=orientation))


def turn_boxes(db: Db, photo_id: int, old: int, new: int) -> None:
    """Keep the photo's boxes on the same pixels."""
    for table in (face, forgotten_box):
        for row in db.execute(select(table).where(table.c.photo_id == photo_id)).all():
            box = to_upright(to_stored(box_of(row), old), new)
            db.execute(update(table).where(table.c.id == row.id).values(dict(zip(SIDES, box, strict=True))))
