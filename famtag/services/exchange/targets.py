"""Writing an export without harming another file."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from famtag.errors import FamtagError
from famtag.files import cannot_write
from famtag.settings import PathLike, user_path
from famtag.store.library import Db, get_setting, set_setting
from famtag.store.paths import path_digest


@dataclass(frozen=True)
class Exported:
    summary: str
    path: str


def note_waiting(db: Db, file: Path, waiting: bool) -> None:
    """While decisions in a file wait for their photos, it may be the only place that holds them."""
    set_setting(db, _waiting_key(file), "yes" * waiting)


def refuse_if_waiting(db: Db, file: Path) -> None:
    if file.exists() and get_setting(db, _waiting_key(file)):
        raise FamtagError(
            f"{file} holds decisions about photos that this library does not have yet.",
            hint="Give another name; or scan those photos and import the file again.",
        )


def _waiting_key(file: Path) -> str:
    return f"waiting {path_digest(real_path(file)).hex()}"


def export_path(target: PathLike | None, name: str, is_ours: Callable[[str], bool]) -> Path:
    """Where to write. `is_ours` tells from the start of a file that is there whether it is an earlier export."""
    path = real_path(target or name)
    try:
        path = path / name if path.is_dir() else path
        if not path.exists():
            return path
        if path.is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                if not (start := file.read(4096)) or is_ours(start):
                    return path
    except OSError as error:
        raise cannot_write(path, error) from error
    raise FamtagError(
        f"{path} is there already, and is not an earlier export of this kind.", hint="Give another name, or delete it."
    )


def real_path(given: PathLike) -> Path:
    return Path(os.path.realpath(user_path(given)))
