"""Putting a backup in a library's place."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from famtag.errors import FamtagError
from famtag.files import drafting
from famtag.store.library import DATABASE, Library, cannot_write
from famtag.store.opening import as_it_is, format_of
from famtag.store.upkeep import health


@contextmanager
def open_backup(file: Path) -> Iterator[Library]:
    """Only if it is sound."""
    hint = "Give another file that `famtag backup` wrote. The library was not changed."
    if not file.is_file():
        raise FamtagError(f"There is no file {file}.", hint=hint)
    frozen = not Path(f"{file}-wal").exists()  # a library that was copied by hand may have part of itself in its log
    try:
        with as_it_is(file.parent, file.name, frozen=frozen) as backup, backup.read() as db:
            faults = health.faults(db) if format_of(db) else ["it is empty"]
    except FamtagError as error:
        raise FamtagError(error.message, hint=hint) from error
    if faults:
        raise FamtagError(f"The backup {file} is damaged: {'; '.join(faults)}.", hint=hint)
    with as_it_is(file.parent, file.name, frozen=frozen) as backup:
        yield backup


def put_in_place(lib: Library, backup: Library, aside: Path) -> bool:
    """Whether there was a database, which is first copied to the folder `aside`."""
    try:
        if is_there := lib.file.stat().st_size > 0:
            lib.backup_folder.mkdir(mode=0o700, exist_ok=True)
            aside.mkdir(mode=0o700)
            with suppress(DBAPIError, sqlite3.DatabaseError):  # it is damaged
                lib.copy_to(aside / DATABASE)
                _overwrite(lib, backup)
                return True
        _replace_file(lib, backup, aside if is_there else None)
    except OSError as error:
        raise cannot_write(lib.folder, error) from error
    return is_there


def _overwrite(lib: Library, backup: Library) -> None:
    """In one transaction, which is safe while other commands have the library open."""
    with backup.engine.connect() as source, lib.engine.connect() as target:
        source.connection.backup(target.connection.driver_connection)


def _replace_file(lib: Library, backup: Library, aside: Path | None) -> None:
    lib.engine.dispose()
    log, index = (Path(f"{lib.file}-{ending}") for ending in ("wal", "shm"))
    with drafting(lib.file) as draft:
        backup.copy_to(draft)
        for file in (log, lib.file):
            if aside and file.exists():
                with drafting(aside / file.name) as copy:
                    shutil.copyfile(file, copy)
        for file in (log, index):  # or SQLite would play the old log into the restored database
            file.unlink(missing_ok=True)
