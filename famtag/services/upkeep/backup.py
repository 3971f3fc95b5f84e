"""Copying a library to one file, and putting such a copy back."""

import logging
import os
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from famtag.errors import FamtagError
from famtag.settings import PathLike, library_folder, user_path
from famtag.store.library import DATABASE
from famtag.store.opening import as_it_is, format_of, library_exists, make_folder, open_library
from famtag.store.upkeep import backups

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Backup:
    path: str
    bytes: int


@dataclass(frozen=True)
class Restored:
    library: str
    replaced: str | None  # the folder that now holds the library as it was


def backup(target: PathLike | None = None, *, library: PathLike | None = None) -> Backup:
    """Copy the library as it is at this moment, also during a scan. Never overwrites.

    `target` is a new file that ends in an extension, or a folder. The default is `backups` in the library's folder.
    """
    with as_it_is(library_folder(library)) as lib:
        with lib.read() as db:
            if not format_of(db):
                raise FamtagError(f"The library in {lib.folder} is empty.", hint="`famtag scan FOLDER` fills it.")
        file = user_path(target).absolute() if target else lib.backup_folder
        if os.path.isdir(file) or not (file.suffix or os.path.lexists(file)):  # noqa: PTH112
            file = _dated(file, "famtag", ".sqlite")
        if os.path.lexists(file):
            raise FamtagError(f"{file} exists.", hint="Give a new name, or a folder: each backup there gets its own.")
        lib.copy_to(file)
    if file.is_relative_to(lib.backup_folder):
        log.info("This is on the library's own disk, and `forget` deletes it. To be safe, give a folder on another.")
    return Backup(str(file), file.stat().st_size)


def restore(file: PathLike, *, library: PathLike | None = None) -> Restored:
    """Check a backup and put it in the library's place. What was there is kept in the library's `backups` folder."""
    source, folder = user_path(file).absolute(), library_folder(library)
    source = source / DATABASE if os.path.isdir(source) else source  # noqa: PTH112
    with backups.open_backup(source) as copy:
        if not library_exists(folder):
            make_folder(folder)
        with as_it_is(folder) as lib, lib.scanning():
            aside = _dated(lib.backup_folder, "replaced")
            replaced = backups.put_in_place(lib, copy, aside)
    with open_library(folder):  # which migrates a backup from an older famtag
        return Restored(str(folder), str(aside) if replaced else None)


def _dated(folder: Path, stem: str, suffix: str = "") -> Path:
    stem = f"{stem}-{datetime.now():%Y-%m-%d-%H%M%S}"
    names = (f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(folder / name for name in names if not os.path.lexists(folder / name))
