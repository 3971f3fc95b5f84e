"""From a path that the user typed to the photos there."""

import os
import shlex
from contextlib import suppress
from pathlib import Path

from famtag.errors import FamtagError
from famtag.formats.sidecar_names import folded
from famtag.media.digest import digest_of
from famtag.media.suffixes import is_photo
from famtag.settings import PathLike, user_path
from famtag.store import paths
from famtag.store.library import Db


def looks_like_path(given: str) -> bool:
    return Path(given).name != given or os.path.lexists(given) or is_photo(Path(given))


def spellings(given: PathLike) -> list[Path]:
    """The real path, then others under which it may be stored: links below a scanned folder keep their names."""
    if not os.fspath(given):  # an unset shell variable must not mean the current folder
        raise FamtagError("An empty path was given.", hint="Name a photo or a folder.")
    path = user_path(given).absolute()
    real = [Path(os.path.realpath(above), path.relative_to(above)) for above in (path, *path.parents)]
    return list(dict.fromkeys([_as_listed(real[0]), *real]))


def _as_listed(path: Path) -> Path:
    """In the disk's own letter case and Unicode form. macOS finds ~/photos for ~/Photos, and resolves it as typed."""
    if path == path.parent:
        return path
    folder, name = _as_listed(path.parent), path.name
    if os.path.lexists(path) and os.path.lexists(folder / name.swapcase()):  # spares other disks the listing
        with suppress(OSError):
            if name not in (names := os.listdir(folder)):  # noqa: PTH208
                name = next((one for one in names if folded(one) == folded(name)), name)
    return folder / name


def find_photo(db: Db, given: PathLike) -> int:
    """The photo at this path, or the one that this file is a copy of."""
    candidates = spellings(given)
    for path in candidates:
        if photo_id := paths.photo_at(db, path):
            return photo_id
    path = candidates[0]
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where permission is denied)
        raise FamtagError(f"{path} is a folder.", hint="Name one photo.")
    try:
        may_be_copy = paths.size_is_known(db, path.stat().st_size)
        if may_be_copy and (photo_id := paths.photo_with_digest(db, digest_of(path.read_bytes()))):
            return photo_id
    except OSError as error:
        raise FamtagError(f"Cannot read {path}: {error.strerror}.", hint="`famtag photos` lists the photos.") from error
    raise FamtagError(f"{path} is not in the library.", hint=f"Add it with `famtag scan {shlex.quote(str(path))}`.")


def find_photos(db: Db, given: PathLike) -> list[int]:
    """The photos in a folder and those below it, or one photo."""
    candidates = spellings(given)
    if found := sorted({photo_id for path in candidates for photo_id in paths.photos_within(db, path)}):
        return found
    if os.path.isdir(candidates[0]):  # noqa: PTH112
        raise FamtagError(f"The library has no photo in {candidates[0]}.", hint="Add them with `famtag scan FOLDER`.")
    return [find_photo(db, given)]
