"""Which folders and files the library knows, and where a photo is."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import ColumnElement, and_, delete, exists, or_, select, update
from sqlalchemy.dialects.sqlite import insert

from famtag.media.digest import digest_of
from famtag.media.walk import Found
from famtag.store.library import Db
from famtag.store.tables import FileState, file, forgotten_file, forgotten_path, forgotten_photo, photo, root


@dataclass(frozen=True)
class StoredFile:
    id: int
    path: Path
    size: int
    mtime_ns: int
    state: FileState


def to_path(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))


def storable(mtime_ns: int) -> int:
    """Times are only compared, and some, such as the year 1601 that Windows writes for none, overflow 64 bits."""
    return mtime_ns % 2**63


def within(column: ColumnElement[bytes], path: Path, *, after: Path | None = None) -> ColumnElement[bool]:
    """The path itself or anything below it, as a range that an index can answer. `after` is where a page ended."""
    itself = os.fsencode(path)
    stem = itself.rstrip(os.sep.encode())
    separator = ord(os.sep)
    start, end = stem + bytes([separator]), stem + bytes([separator + 1])
    if after:
        return and_(column > max(start, os.fsencode(after)), column < end)
    return or_(column == itself, and_(column > start, column < end))


def is_online(photo_id: ColumnElement[int]) -> ColumnElement[bool]:
    copy = file.alias()
    return exists().where(copy.c.photo_id == photo_id, copy.c.state == FileState.ONLINE).correlate_except(copy)


def roots(db: Db) -> list[Path]:
    """What has been given to `scan`; a folder comes before those inside it."""
    return [to_path(path) for path in db.scalars(select(root.c.path).order_by(root.c.path))]


def add_root(db: Db, path: Path) -> bool:
    """True if the path had been forgotten."""
    db.execute(insert(root).on_conflict_do_nothing().values(path=os.fsencode(path)))
    with suppress(OSError):  # it is offline
        db.execute(update(root).where(root.c.path == os.fsencode(path)).values(inode=storable(path.stat().st_ino)))
    return bool(db.execute(delete(forgotten_path).where(forgotten_path.c.digest == path_digest(path))).rowcount)


def roots_holding(db: Db, path: Path) -> dict[Path, int | None]:
    """Each with the inode that it had."""
    above = [os.fsencode(one) for one in (path, *path.parents)]
    return {to_path(row.path): row.inode for row in db.execute(select(root).where(root.c.path.in_(above)))}


def path_digest(path: Path) -> bytes:
    """Lets a scan recognise a forgotten path without the library keeping its name."""
    return digest_of(os.fsencode(path))


def forgotten_digests(db: Db) -> set[bytes]:
    return set(db.scalars(select(forgotten_path.c.digest)))


def file_digest(found: Found) -> bytes:
    """The same for a file, until it changes."""
    return digest_of(b"%d %d %b" % (found.size, storable(found.mtime_ns), os.fsencode(found.path)))


def forgotten_files(db: Db) -> dict[bytes, bytes]:
    """The digest of the forgotten photo that each holds, by `file_digest`."""
    return {row.digest: row.holds for row in db.execute(select(forgotten_file))}


def add_forgotten_file(db: Db, found: Found, holds: bytes) -> None:
    db.execute(insert(forgotten_file).on_conflict_do_nothing(), {"digest": file_digest(found), "holds": holds})


def welcome_back(db: Db, digest: bytes) -> None:
    db.execute(delete(forgotten_photo).where(forgotten_photo.c.digest == digest))


def holds_photos(db: Db, path: Path) -> bool:
    return bool(db.scalar(select(exists().where(within(file.c.path, path), file.c.photo_id.is_not(None)))))


def holds_offline_photos(db: Db, path: Path) -> bool:
    """Photos that are online nowhere else."""
    away = (within(file.c.path, path), file.c.photo_id.is_not(None), ~is_online(file.c.photo_id))
    return bool(db.scalar(select(exists().where(*away))))


def photos_within(db: Db, path: Path) -> list[int]:
    """The photos at or below a path, offline ones included."""
    here = (within(file.c.path, path), file.c.photo_id.is_not(None), file.c.state != FileState.REPLACED)
    return list(db.scalars(select(file.c.photo_id).distinct().where(*here)))


def photo_at(db: Db, path: Path) -> int | None:
    here = (file.c.path == os.fsencode(path), file.c.state <= FileState.OFFLINE)
    return db.scalars(select(file.c.photo_id).where(*here)).first()


def photo_with_digest(db: Db, digest: bytes) -> int | None:
    return db.scalars(select(photo.c.id).where(photo.c.digest == digest)).first()


def size_is_known(db: Db, size: int) -> bool:
    return bool(db.scalar(select(exists().where(photo.c.size == size))))


def files_of(db: Db, photo_id: int) -> list[StoredFile]:
    """Online ones first."""
    rows = db.execute(select(file).where(file.c.photo_id == photo_id).order_by(file.c.state, file.c.id))
    return [StoredFile(row.id, to_path(row.path), row.size, row.mtime_ns, FileState(row.state)) for row in rows]


def readable_path(db: Db, photo_id: int) -> Path | None:
    """A file that still holds the photo as it was scanned."""
    for one in files_of(db, photo_id):
        with suppress(OSError):
            status = one.path.stat()
            if (status.st_size, storable(status.st_mtime_ns)) == (one.size, one.mtime_ns):
                return one.path
    return None
