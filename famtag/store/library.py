"""Opening a library, and its transactions."""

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
from famtag.settings import PathLike, library_folder
from famtag.store.disks import network_drive
from famtag.store.tables import FORMAT, metadata, profile, setting, trait
from famtag.store.triggers import create_triggers

Db: TypeAlias = Connection  # what services hand from one store function to the next

DATABASE = "library.sqlite"
OWN_FILE = re.compile(r"library\.sqlite.*|\w+\.lock|backups|\..*")
OWN_BACKUP = re.compile(r"(format|famtag)-[\d-]+\.sqlite|replaced-[\d-]+")
OLDEST_SQLITE = (3, 37)  # before it, joining blobs with group_concat stops at the first zero byte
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
            if _code(error) not in _NO_ROOM:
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
                if _code(error) not in _NO_ROOM:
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
                if _code(error) != sqlite3.SQLITE_BUSY or tries * TURN_SECONDS >= BUSY_SECONDS:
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


def library_exists(library: PathLike | None = None) -> bool:
    folder = library_folder(library)
    if os.path.isdir(folder) and not os.access(folder, os.X_OK):  # noqa: PTH112 (Path's tests raise without permission)
        raise FamtagError(f"Cannot look into {folder}.", hint="Check its permissions: a library is its owner's alone.")
    return os.path.isfile(folder / DATABASE)  # noqa: PTH113


@contextmanager
def open_library(library: PathLike | None = None, *, create: bool = False) -> Iterator[Library]:
    """Open the library in that folder, or the default one, and migrate it if an older famtag wrote it."""
    folder = library_folder(library)
    if not library_exists(folder) and create:
        make_folder(folder)
    with as_it_is(folder) as lib:
        with lib.read() as db:
            is_ready = format_of(db) == FORMAT and db.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        if not is_ready:
            _bring_up_to_date(lib, create)
        yield lib


@contextmanager
def as_it_is(folder: Path, name: str = DATABASE, *, frozen: bool = False) -> Iterator[Library]:
    """Open a database without migrating it."""
    if not os.path.isfile(folder / name):  # noqa: PTH113
        raise _no_library(folder)
    _require_recent_sqlite()
    hints = _HINTS
    if frozen:
        lib = Library(folder, name, frozen=True)
    else:
        _require_local(folder)
        # Even to read, SQLite makes its log's files. Where it cannot, and no log holds changes, it can do without.
        lib = Library(folder, name, frozen=_is_read_only(folder / name) and not _has_log(folder / name))
        if _lacks_room(lib) and not _has_log(lib.file):
            lib.engine.dispose()
            lib, hints = Library(folder, name, frozen=True), _HINTS | {sqlite3.SQLITE_READONLY: _FULL}
    try:
        with _explained(lib.file if frozen else folder, hints):
            yield lib
    finally:
        lib.engine.dispose()


def _require_recent_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        needed, found = (".".join(map(str, one)) for one in (OLDEST_SQLITE, sqlite3.sqlite_version_info))
        raise FamtagError(
            f"A library needs SQLite {needed} or later, and this Python has {found}.",
            hint="Install famtag in a Python from uv or conda, which bring their own SQLite.",
        )


def _require_local(folder: Path) -> None:
    if drive := network_drive(folder):
        raise FamtagError(
            f"{folder} is on the network drive {drive}, where a library could be damaged. Nothing was changed.",
            hint="Give --library a folder on this machine's own disk, and move the library there if you have one. "
            "Photos and backups may stay where they are.",
        )


def _is_read_only(file: Path) -> bool:
    return not all(os.access(path, os.W_OK) for path in (file, file.parent))


def _has_log(file: Path) -> bool:
    try:
        return Path(f"{file}-wal").stat().st_size > 0
    except FileNotFoundError:
        return False


def _lacks_room(lib: Library) -> bool:
    try:
        with lib.engine.connect() as db:
            db.exec_driver_sql("PRAGMA schema_version")
    except DBAPIError as error:  # any other fault is met again, and explained then
        return getattr(error.orig, "sqlite_errorcode", 0) == sqlite3.SQLITE_IOERR_SHMSIZE
    return False


def _uri(file: Path) -> str:
    """With no host, which SQLite refuses: a Windows share is part of the path."""
    path = file.as_posix()
    return f"file://{quote(os.fsencode(path if path.startswith('/') else f'/{path}'), safe='/:')}"


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")  # what `forget` deletes is wiped even if it never gets to `scrub`
    connection.execute("PRAGMA recursive_triggers = ON")  # or INSERT OR REPLACE would delete rows unseen by triggers


def _no_library(folder: Path) -> FamtagError:
    return FamtagError(
        f"There is no library in {folder}.",
        hint="Start one with `famtag scan FOLDER`, or point --library at the one you have.",
    )


def make_folder(folder: Path) -> None:
    """With an empty database."""
    _require_recent_sqlite()
    _require_local(folder)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(folder.iterdir()):  # a folder that holds other things keeps its permissions
            folder.chmod(0o700)
        (folder / DATABASE).touch(mode=0o600)
    except OSError as error:
        raise FamtagError(
            f"Cannot make a library in {folder}: {error.strerror}.",
            hint="Give --library a folder that you can write to.",
        ) from error


def format_of(db: Connection) -> str | None:
    """None for a database with nothing in it yet. Raises for one that this famtag cannot read."""
    file, tables = db.engine.url.database, db.exec_driver_sql("SELECT name FROM sqlite_master").scalars().all()
    if not tables:
        return None
    found = str(db.exec_driver_sql("SELECT * FROM alembic_version").scalar()) if "alembic_version" in tables else ""
    if not (len(found) == len(FORMAT) and found.isdecimal()):  # other programs use Alembic too
        raise FamtagError(f"{file} is not a famtag library.", hint="Check the path. The file was not changed.")
    if found > FORMAT:
        raise FamtagError(
            f"The library {file} was written by a newer famtag (format {found}; this one reads {FORMAT}).",
            hint="Upgrade famtag. The library was not changed.",
        )
    return found


def _bring_up_to_date(lib: Library, create: bool) -> None:
    with lib.read() as db:
        found = format_of(db)
    if found is None and not create:
        raise _no_library(lib.folder)
    if found and _is_read_only(lib.file):
        if found == FORMAT:
            return
        raise FamtagError(
            f"The library in {lib.folder} is in an older format, and cannot be updated because it is read-only.",
            hint="Make its folder and files writable, or copy the folder and give the copy as --library.",
        )
    with lib.lock("format", wait=True):
        with lib.read() as db:
            found = format_of(db)  # another process may have been quicker
        if found and found < FORMAT:
            from famtag.store.migrate import migrate

            migrate(lib, found)
        with lib.engine.connect() as db:
            if found is None:
                db.exec_driver_sql("PRAGMA page_size = 16384")  # cannot be changed once in WAL mode
            db.exec_driver_sql("PRAGMA journal_mode = WAL")  # which a restored backup lacks too
        if found is None:
            _create_tables(lib)


def _create_tables(lib: Library) -> None:
    """The same result as running every migration, without the time that importing Alembic takes."""
    with lib.write() as db:
        metadata.create_all(db, checkfirst=False)
        create_triggers(db)
        db.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)")
        db.exec_driver_sql("INSERT INTO alembic_version VALUES (?)", (FORMAT,))


_DAMAGED = "If that is your library, it is damaged: `famtag restore FILE` puts a backup in its place."
_FULL = "Free some space on its disk and run the command again. What was saved before is safe."
_HINTS = {
    sqlite3.SQLITE_BUSY: "Another famtag command is still writing to it. Try again when that has finished.",
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_IOERR: "Check that its disk is connected and has space, then run the command again.",
    sqlite3.SQLITE_READONLY: "Make the library's folder and its files writable.",
    sqlite3.SQLITE_CANTOPEN: "Make the library's folder and its files readable and writable.",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


def cannot_write(folder: Path, error: OSError) -> FamtagError:
    return FamtagError(
        f"Cannot write in {folder}: {error.strerror}.", hint="Check that it is a writable folder with space to spare."
    )


def _code(error: DBAPIError) -> int:
    return getattr(error.orig, "sqlite_errorcode", 0) & 0xFF  # the low byte is the primary code


@contextmanager
def _explained(place: Path, hints: dict[int, str]) -> Iterator[None]:
    """Turn the database errors that a user can put right into a message and a hint."""
    try:
        yield
    except DBAPIError as error:
        hint = hints.get(_code(error))
        if hint is None:
            raise
        raise FamtagError(f"Cannot use the library in {place}: {error.orig}.", hint=hint) from error
