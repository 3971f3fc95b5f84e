"""What a scan sees on disk, set against what the library knows.

The files are kept in a temporary table, so that memory does not grow with their number. Nothing here needs to
outlive a crash: the next scan walks the folders again and finds the same work left.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    delete,
    exists,
    func,
    or_,
    select,
    update,
)
from sqlalchemy.dialects.sqlite import insert

from famtag.media.walk import Found, Skipped
from famtag.store.library import Db, Library, transaction
from famtag.store.paths import storable, to_path, within
from famtag.store.tables import FileState, file, forgotten_photo, photo, reading, stale

PAGE = 256

seen = Table(
    "seen",
    MetaData(),
    Column("path", LargeBinary, primary_key=True),
    Column("size", Integer, nullable=False),
    Column("mtime_ns", Integer, nullable=False),
    Column("sidecars", Integer, nullable=False),
    Column("digest", LargeBinary),
    Column("chosen", Boolean, nullable=False, server_default="0"),  # for the step in hand
    prefixes=["TEMPORARY"],
    sqlite_with_rowid=False,
)


class Survey:
    """After `compare`, it holds the files that still need work."""

    def __init__(self, db: Db) -> None:
        self._db = db

    def add(self, files: Sequence[Found]) -> None:
        rows = [
            {
                "path": os.fsencode(one.path),
                "size": one.size,
                "mtime_ns": storable(one.mtime_ns),
                "sidecars": one.sidecars,
            }
            for one in files
        ]
        with transaction(self._db, "DEFERRED"):
            self._db.execute(insert(seen).on_conflict_do_nothing(), rows)

    def has_seen(self, path: Path) -> bool:
        with self._db.begin():
            return bool(self._db.scalar(select(exists().where(within(seen.c.path, path)))))

    def compare(self, walked: Iterable[Path], *, again: bool) -> list[Skipped]:
        """Record which known files went, came back or changed. Returns those that were unreadable and are the same."""
        db = self._db
        at_path = seen.c.path == file.c.path
        same = (at_path, seen.c.size == file.c.size, seen.c.mtime_ns == file.c.mtime_ns)
        present, unchanged = exists().where(at_path), exists().where(*same)
        unreadable, online = file.c.problem.is_not(None), file.c.state == FileState.ONLINE
        with transaction(db):
            for path in walked:
                differs = (within(file.c.path, path), ~unchanged)
                db.execute(delete(file).where(unreadable, *differs))
                db.execute(update(file).where(online, *differs).values(state=FileState.OFFLINE))
            away = (file.c.state > 0, file.c.state == FileState.OFFLINE)  # the first picks the partial index
            db.execute(update(file).where(*away, unchanged).values(state=FileState.ONLINE))
            db.execute(update(file).where(*away, present).values(state=FileState.CHANGED))
            restamped = select(file.c.id).join(seen, at_path).join(reading).where(reading.c.stamp != seen.c.sidecars)
            db.execute(update(reading).where(reading.c.file_id.in_(restamped)).values(stamp=None))
            if again:
                db.execute(delete(file).where(unreadable, present))
                photos = select(file.c.photo_id).where(online, present)
                db.execute(insert(stale).prefix_with("OR IGNORE").from_select(["photo_id"], photos))
            problems = db.execute(select(file.c.path, file.c.problem).where(unreadable, present)).all()
            is_stale = exists().where(stale.c.photo_id == file.c.photo_id)
            db.execute(delete(seen).where(exists().where(at_path, online, ~is_stale)))
            # What is left of the unchanged files is due for analysis again, and needs no hashing.
            digest = select(photo.c.digest).join(file).where(at_path, online).scalar_subquery()
            db.execute(update(seen).values(digest=digest))
        return [Skipped(to_path(path), problem) for path, problem in problems]

    def possible_copies(self) -> tuple[int, Iterator[list[Found]]]:
        """Files as long as a known or forgotten photo, or as each other. No other can be a move or a copy."""
        repeated = select(seen.c.size).group_by(seen.c.size).having(func.count() > 1).correlate(None)
        alike = or_(
            *(exists().where(table.c.size == seen.c.size) for table in (photo, forgotten_photo)),
            seen.c.size.in_(repeated),
        )
        return self._choose(seen.c.digest.is_(None) & alike)

    def set_digest(self, path: Path, digest: bytes) -> None:
        with self._db.begin():
            self._db.execute(update(seen).where(seen.c.path == os.fsencode(path)).values(digest=digest))

    def forgotten(self) -> list[tuple[Found, bytes, Path]]:
        """Files that hold a forgotten photo, each with its digest and with where what was forgotten now seems to be."""
        query = select(seen, forgotten_photo.c.depth).join(forgotten_photo, forgotten_photo.c.digest == seen.c.digest)
        with self._db.begin():
            rows = self._db.execute(query).all()
        return [
            (Found(path, row.size, row.mtime_ns), row.digest, [path, *path.parents][: row.depth + 1][-1])
            for row in rows
            for path in [to_path(row.path)]
        ]

    def copies(self) -> Iterator[list[tuple[Found, int]]]:
        """Files that hold a photo which is already analysed, each with that photo."""
        analysed = (photo.c.digest == seen.c.digest, ~exists().where(stale.c.photo_id == photo.c.id))
        _, pages = self._choose(exists().where(*analysed))
        for page in pages:
            with self._db.begin():
                paths = [os.fsencode(one.path) for one in page]
                held = select(photo.c.id).where(*analysed, seen.c.path.in_(paths)).order_by(seen.c.path)
                photos = self._db.scalars(held).all()
            yield list(zip(page, photos, strict=True))

    def remaining(self, *, one_of_each: bool) -> tuple[int, Iterator[list[Found]]]:
        first = select(func.min(seen.c.path)).group_by(func.coalesce(seen.c.digest, seen.c.path)).correlate(None)
        return self._choose(seen.c.path.in_(first) if one_of_each else seen.c.path.is_not(None))

    def done(self, files: Iterable[Found]) -> None:
        with self._db.begin():
            self._db.execute(delete(seen).where(seen.c.path.in_([os.fsencode(one.path) for one in files])))

    def _choose(self, condition: ColumnElement[bool]) -> tuple[int, Iterator[list[Found]]]:
        """How many files meet the condition now, and those files a page at a time."""
        with transaction(self._db, "DEFERRED"):
            self._db.execute(update(seen).values(chosen=condition))
            count = self._db.execute(select(func.count()).where(seen.c.chosen)).scalar_one()
        return count, self._chosen()

    def _chosen(self) -> Iterator[list[Found]]:
        after = b""
        while True:
            with self._db.begin():
                query = select(seen).where(seen.c.chosen, seen.c.path > after).order_by(seen.c.path).limit(PAGE)
                rows = self._db.execute(query).all()
            if not rows:
                return
            yield [Found(to_path(row.path), row.size, row.mtime_ns, row.sidecars) for row in rows]
            after = rows[-1].path


@contextmanager
def open_survey(lib: Library) -> Iterator[Survey]:
    with lib.engine.connect() as db:
        db.detach()  # closing the connection drops the temporary table
        with db.begin():
            seen.create(db)
        yield Survey(db)
