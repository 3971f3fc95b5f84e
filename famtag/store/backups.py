"""Putting a backup in a library's place."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from famtag.errors import FamtagError
from famtag.files import drafting
from famtag.store import health
from famtag.store.library import Library, as_it_is, cannot_write, format_of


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
    """Whether there was a database. It is first copied to the folder `aside`, unread, since it may be damaged."""
    lib.engine.dispose()
    logs = [Path(f"{lib.file}-{ending}") for ending in ("wal", "shm")]
    is_there = lib.file.stat().st_size > 0
    try:
        with drafting(lib.file) as draft:
            backup.copy_to(draft)
            if is_there:
                lib.backup_folder.mkdir(mode=0o700, exist_ok=True)
                aside.mkdir(mode=0o700)
                for file in filter(Path.exists, (logs[0], lib.file)):
                    with drafting(aside / file.name) as copy:
                        shutil.copyfile(file, copy)
            for file in logs:  # or SQLite would play them into the restored database
                file.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(lib.folder, error) from error
    return is_there
