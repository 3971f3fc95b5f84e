"""Which files in a folder speak of which photo. Only names, sizes and times are looked at."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count, takewhile
from pathlib import Path

from famtag.formats.sidecar_names import (
    PICASA_CONTACTS,
    PICASA_FILES,
    TAKEOUT_LONGEST,
    folded,
    split_name,
    takeout_names,
)
from famtag.media.digest import digest_of
from famtag.media.suffixes import PHOTOS, RAW

NO_SIDECARS = 0  # as a stamp


@dataclass(frozen=True)
class Sidecars:
    """The names of one photo's sidecars."""

    xmp: str | None = None  # photo.jpg.xmp
    stem: str | None = None  # photo.xmp
    suffix: str = ""  # the photo's own, in lower case
    rivals: tuple[str, ...] = ()  # those of the other photos of that stem
    takeout: tuple[str, ...] = ()  # the likeliest first

    def stem_is_shared(self, said_to_be_for: str = "") -> bool:
        """Whether photo.xmp is, or would be, about another photo as much or more. It may name its photo's suffix."""
        if said_to_be_for in (self.suffix, *self.rivals):
            return said_to_be_for in self.rivals
        return any(self.suffix not in RAW or one in RAW for one in self.rivals)


class Folder:
    def __init__(self, path: Path, names: Iterable[str]) -> None:
        self.path = path
        self._names = list(names)
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for name in self._names:
            if name.lower().endswith((".xmp", ".json", "picasa.ini", PICASA_CONTACTS)):
                self._spellings[folded(name)].append(name)
        self._has_json = any(name.endswith(".json") for name in self._spellings)
        self.picasa = [name for key in PICASA_FILES for name in self._spellings.get(key, ())]  # the newest kind last

    @classmethod
    def read(cls, path: Path) -> "Folder":
        return cls(path, sorted(os.listdir(path)))  # noqa: PTH208 (only the names are needed)

    def sidecars(self, name: str) -> Sidecars:
        stem, suffix = split_name(name)
        others = [one for one in self._photos.get(folded(stem), ()) if one != name]
        return Sidecars(
            xmp=self._xmp(name, others),
            stem=self._xmp(stem, [split_name(one)[0] for one in others]),
            suffix=suffix.lower(),
            rivals=tuple(sorted(split_name(one)[1].lower() for one in others)),
            takeout=self._takeout(name) if self._has_json else (),
        )

    def holds_other_photo(self, title: str, name: str) -> bool:
        """Whether `title` is a photo here, and neither the one called `name` nor its original."""
        stem, _ = split_name(folded(title))
        return stem in self._photos and not folded(name).startswith(stem)

    def stamp(self, name: str) -> int:
        """Changes whenever a file that speaks of the photo appears, changes or goes."""
        if not self._spellings:
            return NO_SIDECARS
        found = self.sidecars(name)
        start = f"{self.path}{os.sep}"
        marks = [(one, _mark(start + one)) for one in (found.xmp, found.stem, *found.takeout) if one]
        if not marks and not self.picasa:
            return NO_SIDECARS
        rivals = found.rivals if found.stem else ()
        return int.from_bytes(digest_of(ascii((marks, rivals, self._picasa_marks)).encode())[:7]) + 1

    @cached_property
    def contact_files(self) -> list[Path]:
        """Where Picasa may keep the names for this folder, each overruling those before it."""
        above = self.path.parents[::-1]
        inis = [folder / name for folder in above for name in (*PICASA_FILES, "Picasa.ini")]
        lists = [folder / PICASA_CONTACTS for folder in above]
        lists += [self.path / name for name in self._spellings.get(PICASA_CONTACTS, ())]
        return list(filter(os.path.isfile, (*inis, *(self.path / name for name in self.picasa), *lists)))

    @cached_property
    def _picasa_marks(self) -> list[tuple[int, ...]]:
        return [_mark(path) for path in self.contact_files] if self.picasa else []

    @cached_property
    def _photos(self) -> dict[str, list[str]]:
        by_stem = defaultdict(list)
        for name in self._names:
            stem, suffix = split_name(folded(name))
            if suffix in PHOTOS:
                by_stem[stem].append(name)
        return by_stem

    def _xmp(self, start: str, taken: list[str]) -> str | None:
        """In any letter case, unless that spelling is another photo's."""
        names = self._spellings.get(folded(start) + ".xmp", ())
        if len(names) < 2 and not taken:
            return names[0] if names else None
        exact = (one for one in names if split_name(one)[0] == start)
        return next(exact, None) or next((one for one in names if split_name(one)[0] not in taken), None)

    def _takeout(self, name: str) -> tuple[str, ...]:
        keys = [key for key in takeout_names(name) if key in self._spellings]
        # Different long names are cut to the same one, and their files then numbered.
        for stem in [stem for stem, _ in map(split_name, keys) if len(stem) == TAKEOUT_LONGEST]:
            keys += takewhile(self._spellings.__contains__, (f"{stem}({number}).json" for number in count(1)))
        return tuple(one for key in dict.fromkeys(keys) for one in self._spellings[key])


def _mark(path: str | Path) -> tuple[int, ...]:
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path for each sidecar would slow a rescan)
    except OSError:
        return ()
    return status.st_size, status.st_mtime_ns
