"""An open library: its transactions, its locks and copies of it."""

import logging
import os
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TypeAlias
from urllib.parse import quote

from sqlalchemy import URL, Connection, create_engine, event, select
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.exc import DBAPIError, OperationalError

from famtag.errors import FamtagError
from famtag.files import drafting, remove_abandoned_drafts
from famtag.store.tables import profile, setting, trait

Db: TypeAlias = Connection  # what services hand from one store function to the next

DATABASE = "library.sqlite"
OWN_FILE = re.compile(r"library\.sqlite.*|\w+\.lock|backups|\..*")
OWN_BACKUP = re.compile(r"(format|famtag)-[\d-]+\.sqlite|replaced-[\d-]+")
BUSY_SECONDS = 120
TURN_SECONDS = 2  # Ctrl-C goes unheard while SQLite waits
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)

log = logging.getLogger(__name__)


class ScanRunning(FamtagError):
    """Another process holds `Library.scanning` or `Library.grouping`."""


class Library:
    """An open library. `with lib.read() as db:` sees one snapshot; `with lib.write() as db:` commits all or nothing."""

    def __init__(self, folder: Path, name: str = DATABASE, *, frozen: bool = False) -> None:
        """A `frozen` one is only read, with no lock and no file made beside it."""
        self.folder, self.file, self.frozen = folder, folder / name, frozen
        self.backup_folder = folder / "backups"
        # With isolation_level None the driver starts no transactions, so that each can say how it begins.
        self.engine = create_engine(
            URL.create("sqlite", database=str(self.file)),
            creator=lambda: sqlite3.connect(
                f"{_uri(self.file)}?immutable=1" if frozen else self.file,
                uri=frozen,
                timeout=BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            ),
            pool_use_lifo=True,  # so that temporary tables are found again
        )
        event.listen(self.engine, "connect", _configure)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.engine.connect() as db, transaction(db, "DEFERRED"):
            yield db

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self.engine.connect() as db, transaction(db):
            if self.frozen:
                _work_on_copies(db)
            yield db

    @property
    def pack(self) -> str | None:
        """The name of the library's model pack, from its first scan on."""
        with self.read() as db:
            return get_setting(db, "pack")

    @property
    def model(self) -> str:
        """That pack's fingerprint, under which the embeddings are stored."""
        with self.read() as db:
            return get_setting(db, "model") or ""

    @contextmanager
    def scanning(self) -> Iterator[None]:
        """Held by whatever adds or deletes photos in bulk. Edits go on meanwhile."""
        with self.lock("scan", wait=False), self.lock("grouping", wait=True):
            yield

    @contextmanager
    def grouping(self) -> Iterator[None]:
        """Held while faces are grouped after an edit. That is brief, so a scan waits for it and is not refused."""
        with self.lock("grouping", wait=False):
            yield

    @contextmanager
    def lock(self, name: str, *, wait: bool) -> Iterator[None]:
        """It dies with its process."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.folder / f"{name}.lock")
        try:
            lock.acquire(blocking=wait)
        except Timeout:
            raise ScanRunning(
                f"Another scan of the library in {self.folder} is running.", hint="Wait for it to finish, or stop it."
            ) from None
        except OSError as error:
            raise cannot_write(self.folder, error) from error
        try:
            yield
        finally:
            lock.release()

    def copy_to(self, target: Path) -> None:
        """Write one snapshot as a single file, whole or not at all. Others may go on writing meanwhile."""
        try:
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with drafting(target) as draft, self.engine.connect() as db:
                # As bytes, since a file's name need not be valid text.
                db.exec_driver_sql("VACUUM INTO CAST(? AS TEXT)", (os.fsencode(draft),))
        except OSError as error:
            raise cannot_write(target.parent, error) from error
        except OperationalError as error:
            if error_code(error) not in _NO_ROOM:
                raise
            raise FamtagError(
                f"Cannot copy the library to {target}: {error.orig}.",
                hint=f"Check that its disk has {self.file.stat().st_size / 1e6 + 1:,.0f} MB free. Nothing was changed.",
            ) from error

    def remove_backups(self) -> None:
        """In a folder that holds more than a library, `backups` may hold more than ours."""
        for folder in (self.folder, self.backup_folder):
            remove_abandoned_drafts(folder)
        is_shared = not all(OWN_FILE.fullmatch(path.name) for path in self.folder.iterdir())
        for path in self.backup_folder.glob("*"):
            if not is_shared or OWN_BACKUP.fullmatch(path.name):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        with suppress(OSError):
            self.backup_folder.rmdir()

    def scrub(self) -> None:
        """Leave no copy of deleted rows: not in a backup, a free page or the write-ahead log."""
        self.remove_backups()
        with self.engine.connect() as db:
            try:
                db.exec_driver_sql("VACUUM")
            except OperationalError as error:
                if error_code(error) not in _NO_ROOM:
                    raise
                log.warning("There is no room to rewrite the database, so the data was only wiped where it lay.")
            if db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise FamtagError(
                    "The data is deleted, but another program has the library open and keeps traces of it on disk.",
                    hint="Close that program, then run `famtag status`.",
                )


@contextmanager
def transaction(db: Connection, mode: str = "IMMEDIATE") -> Iterator[None]:
    """IMMEDIATE waits its turn for the write lock. A DEFERRED one that went on to write would fail without waiting."""
    with db.begin():
        if mode == "IMMEDIATE":
            _take_turn(db)
        else:
            db.exec_driver_sql(f"BEGIN {mode}")
        yield


def _work_on_copies(db: Connection) -> None:
    """`relatives` and `verify` store what they measure. Temporary tables of the same names can take it."""
    for table in (trait, profile):
        name, key = table.name, ", ".join(table.primary_key.columns.keys())
        db.exec_driver_sql(f"CREATE TEMP TABLE IF NOT EXISTS {name} AS SELECT * FROM main.{name}")
        db.exec_driver_sql(f"CREATE UNIQUE INDEX IF NOT EXISTS temp.{name}_key ON {name} ({key})")


def _take_turn(db: Connection) -> None:
    db.exec_driver_sql(f"PRAGMA busy_timeout = {TURN_SECONDS * 1000}")
    try:
        for tries in count(1):
            try:
                db.exec_driver_sql("BEGIN IMMEDIATE")
                return
            except OperationalError as error:
                if error_code(error) != sqlite3.SQLITE_BUSY or tries * TURN_SECONDS >= BUSY_SECONDS:
                    raise
                if tries == 1:
                    log.info("Waiting for another famtag command to finish writing.")
    finally:
        if not db.invalidated:  # by Ctrl-C
            db.exec_driver_sql(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")


def get_setting(db: Connection, key: str) -> str | None:
    return db.scalars(select(setting.c.value).where(setting.c.key == key)).first()


def set_setting(db: Connection, key: str, value: str) -> None:
    db.execute(insert(setting).prefix_with("OR REPLACE").values(key=key, value=value))


def _uri(file: Path) -> str:
    """With no host, which SQLite refuses: a Windows share is part of the path."""
    path = file.as_posix()
    return f"file://{quote(os.fsencode(path if path.startswith('/') else f'/{path}'), safe='/:')}"


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")  # what `forget` deletes is wiped even if it never gets to `scrub`
    connection.execute("PRAGMA recursive_triggers = ON")  # or INSERT OR REPLACE would delete rows unseen by triggers


def cannot_write(folder: Path, error: OSError) -> FamtagError:
    return FamtagError(
        f"Cannot write in {folder}: {error.strerror}.", hint="Check that it is a writable folder with space to spare."
    )


def error_code(error: DBAPIError) -> int:
    return getattr(error.orig, "sqlite_errorcode", 0) & 0xFF  # the low byte is the primary code
