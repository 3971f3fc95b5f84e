"""Finding, creating and opening a library, and explaining why one cannot be used."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from famtag.errors import FamtagError
from famtag.settings import PathLike, library_folder
from famtag.store.disks import network_drive
from famtag.store.library import DATABASE, Library, error_code
from famtag.store.tables import FORMAT, metadata
from famtag.store.tables.triggers import create_triggers

OLDEST_SQLITE = (3, 37)  # before it, joining blobs with group_concat stops at the first zero byte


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


@contextmanager
def _explained(place: Path, hints: dict[int, str]) -> Iterator[None]:
    """Turn the database errors that a user can put right into a message and a hint."""
    try:
        yield
    except DBAPIError as error:
        hint = hints.get(error_code(error))
        if hint is None:
            raise
        raise FamtagError(f"Cannot use the library in {place}: {error.orig}.", hint=hint) from error
