"""What `scan --exclude` leaves out.

A pattern is one or more names with / between them, and matches a file or folder whose path ends in those names.
"""

import os
import unicodedata
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath

from famtag.errors import FamtagError
from famtag.media.suffixes import PHOTOS, UNSUPPORTED
from famtag.settings import user_path


def as_pattern(typed: str) -> str:
    """In the form that is remembered, which means the same from any working folder."""
    text = typed.strip().replace("\\", "/")
    if not text.strip("/*"):
        raise FamtagError(
            f"The pattern {typed!r} would exclude {'everything' if text else 'nothing'}.",
            hint='Give a name, a path or a wildcard, such as Screenshots or "*.png".',
        )
    if text.lower() in PHOTOS or text.lower() in UNSUPPORTED:
        return f"*{text}"
    path = user_path(text)
    if path.anchor or text.split("/")[0] in (".", ".."):
        path = Path(os.path.abspath(path))  # noqa: PTH100 (Path.resolve would follow links, which a scan keeps)
    return path.as_posix() + "/" * text.endswith("/")


def same_pattern(one: str, other: str) -> bool:
    return _names(one) == _names(other)


class Patterns:
    def __init__(self, patterns: Iterable[str] = ()) -> None:
        self._patterns = [(pattern, _names(form)) for pattern in patterns for form in _forms(pattern)]
        self._hides_folder = lru_cache(maxsize=256)(partial(self._hides, is_folder=True))

    def excluding(self, path: Path, *, is_folder: bool) -> str | None:
        """The first pattern that matches this very file or folder."""
        if not self._patterns:
            return None
        names = _names(path.as_posix())
        for pattern, wanted in self._patterns:
            if (is_folder or not pattern.endswith("/")) and _ends_with(names, wanted):
                return pattern
        return None

    def hide(self, file: Path, root: Path) -> bool:
        """Whether a walk from `root` would stop short of this file."""
        return self._hides(file, root, is_folder=False)

    def _hides(self, path: Path, root: Path, *, is_folder: bool) -> bool:
        if self.excluding(path, is_folder=is_folder):
            return True
        return path != root and self._hides_folder(path.parent, root)


def _forms(pattern: str) -> set[str]:
    """A scanned folder is known by its real path, but links below it keep their names."""
    path = Path(pattern)
    above = (path, *path.parents) if path.anchor else ()
    return {pattern, *(Path(os.path.realpath(one), path.relative_to(one)).as_posix() for one in above)}


def _names(path: str) -> tuple[str, ...]:
    """macOS keeps accents apart from their letters, and keyboards do not."""
    return PurePosixPath(unicodedata.normalize("NFC", path).casefold()).parts


def _ends_with(names: Sequence[str], wanted: Sequence[str]) -> bool:
    if not wanted or not names:
        return not wanted
    if wanted[-1] == "**":
        return any(_ends_with(names[:end], wanted[:-1]) for end in range(len(names), 0, -1))
    # Brackets are more often part of a folder's name than a set of letters.
    matches = any(fnmatchcase(names[-1], form) for form in (wanted[-1], wanted[-1].replace("[", "[[]")))
    return matches and _ends_with(names[:-1], wanted[:-1])
