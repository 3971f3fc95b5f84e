"""What scans leave out: the remembered `--exclude` patterns, and the files that were skipped."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from famtag.errors import FamtagError
from famtag.media.patterns import Patterns, as_pattern, same_pattern
from famtag.services.resolve import one_or_more
from famtag.services.wording import counted
from famtag.settings import PathLike
from famtag.store.library import Db
from famtag.store.opening import open_library
from famtag.store.paths import roots
from famtag.store.scanning import skipping as stored

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SkippedFile:
    path: str
    reason: str


def skipped(*, limit: int | None = None, library: PathLike | None = None) -> list[SkippedFile]:
    """The files and folders that the latest scan of each folder left out, with the reason."""
    with open_library(library) as lib, lib.read() as db:
        return [SkippedFile(str(path), reason) for path, reason in stored.skipped_files(db, limit)]


def excludes(*, drop: str | Iterable[str] = (), library: PathLike | None = None) -> list[str]:
    """The patterns that scans leave out. What a dropped one covered is taken in by the next scan."""
    unwanted = [str(one) for one in one_or_more(drop)]
    with open_library(library) as lib, lib.write() if unwanted else lib.read() as db:
        known = stored.patterns(db)
        for typed in unwanted:
            matching = [one for one in known if same_pattern(one, as_pattern(typed))]
            if not matching:
                raise FamtagError(f"{typed} is not among the patterns.", hint="`famtag excludes` lists them.")
            for pattern in matching:
                stored.drop_pattern(db, pattern)
        return stored.patterns(db)


def remember(db: Db, patterns: Iterable[str]) -> list[str]:
    """Add patterns, and apply them to the photos that the library has. Returns those that are new."""
    new = []
    for pattern in patterns:
        if not any(
            same_pattern(pattern, one) and (pattern[-1] == "/" or one[-1] != "/") for one in stored.patterns(db)
        ):
            stored.add_pattern(db, pattern)
            new.append(pattern)
    if new:
        _apply(db, Patterns(stored.patterns(db)))
    return new


def _apply(db: Db, patterns: Patterns) -> None:
    folders = set(roots(db))

    @lru_cache(maxsize=256)
    def root_of(path: Path) -> Path:
        return path if path in folders or path == path.parent else root_of(path.parent)

    removed, kept = stored.remove_excluded(db, lambda file: patterns.hide(file, root_of(file)))
    if removed:
        log.info("Took %s out of the library. `famtag excludes --drop` lets them back.", counted(removed, "photo"))
    if kept:
        log.warning(
            "Kept %s with names or other decisions, as offline. `famtag forget PATH` deletes those too.",
            counted(kept, "excluded photo"),
        )
