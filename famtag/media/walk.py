"""Finding the photos under a folder."""

import os
import stat
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from famtag.formats.folders import MARKER
from famtag.media.patterns import Patterns
from famtag.media.sidecars import NO_SIDECARS, Folder
from famtag.media.suffixes import UNSUPPORTED, is_photo

# Thumbnails, backups and bins, in lower case. Hidden folders and Lightroom's previews are left out as well.
CLUTTER_FOLDERS = frozenset(
    {
        "@eadir",
        "#recycle",
        "#snapshot",
        "@recycle",
        "@recently-snapshot",
        "$recycle.bin",
        "system volume information",
        "__macosx",
        "lost+found",
    }
)

# Reading a file with one of these marks would download it. Windows's third mark, RECALL_ON_OPEN, shows only in folder
# listings: in a file's status its bit stands for extended attributes.
FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS = 0x400000
SF_DATALESS = 0x40000000  # macOS
CLOUD_ONLY = "only in the cloud; download it and scan again"
EXCLUDED = "excluded by {}"

# On a network drive each look at a file or folder is a round trip, so many are kept under way at once.
WAITING, FOLDERS_AHEAD, FILES_AT_ONCE, FILES_PER_TASK = 128, 16, 2048, 8
SLOW_SECONDS = 0.0003  # for one file. On a local disk, threads would only hold each other up.

Identity: TypeAlias = tuple[int, int] | str
Listing: TypeAlias = tuple[Identity, list[os.DirEntry[str]]]


@dataclass(frozen=True)
class Found:
    path: Path
    size: int
    mtime_ns: int
    sidecars: int = NO_SIDECARS  # their stamp


@dataclass(frozen=True)
class Skipped:
    path: Path
    reason: str
    transient: bool = False  # trying again may work even if the file has not changed


Listed: TypeAlias = tuple[Path, Folder] | Skipped


def walk(root: Path, patterns: Patterns | None = None) -> Iterator[Found | Skipped]:
    """The photos under a folder, or one file. Documents and sidecars pass without mention."""
    patterns = patterns or Patterns()
    is_folder = os.path.isdir(root)  # noqa: PTH112 (Path.is_dir raises where permission is denied)
    if excluded := _excluded(root, patterns, is_folder=is_folder):
        yield excluded
        return
    if not is_folder:
        yield _examine(root, _folder_of(root))
        return
    threads = ThreadPoolExecutor(WAITING)
    try:
        listed = _listed(root, patterns, threads)
        while files := list(islice(listed, FILES_AT_ONCE)):
            yield from _examine_all(files, threads)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def is_cloud_only(status: os.stat_result) -> bool:
    """A placeholder of OneDrive, iCloud, Dropbox and the like."""
    on_windows = getattr(status, "st_file_attributes", 0)
    on_macos = getattr(status, "st_flags", 0)
    return bool(
        on_windows & (FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS | stat.FILE_ATTRIBUTE_OFFLINE) or on_macos & SF_DATALESS
    )


def _listed(root: Path, patterns: Patterns, threads: Executor) -> Iterator[Listed]:
    visited: set[Identity] = set()
    folders = deque([root])
    reading: dict[Path, Future[Listing]] = {}
    while folders:
        reading |= {one: threads.submit(_read, one) for one in islice(folders, FOLDERS_AHEAD) if one not in reading}
        folder = folders.popleft()
        try:
            identity, entries = reading.pop(folder).result()
        except OSError as error:
            yield Skipped(folder, f"cannot read the folder: {error.strerror}", transient=True)
            continue
        if identity in visited:
            continue
        visited.add(identity)
        names = [entry.name for entry in entries]
        if MARKER in names:  # made by `export folders`, of photos that are known already
            continue
        beside = Folder(folder, names)
        inside: list[Path] = []
        for entry in entries:
            path, name = folder / entry.name, entry.name.lower()
            if name.startswith("._") or name in CLUTTER_FOLDERS:
                continue
            try:
                is_folder, is_link = entry.is_dir(), entry.is_symlink()
            except OSError as error:
                yield Skipped(path, f"cannot be read: {error.strerror}", transient=True)
                continue
            if is_folder:
                if name.startswith(".") or name.endswith(".lrdata"):
                    continue
                if excluded := _excluded(path, patterns, is_folder=True):
                    yield excluded
                else:
                    # Links wait until last, so that a folder reached both ways is listed under its own name.
                    (folders if is_link else inside).append(path)
            elif is_photo(path) or path.suffix.lower() in UNSUPPORTED:
                yield _excluded(path, patterns, is_folder=False) or (path, beside)
            elif name.endswith(".icloud") and is_photo(photo := folder / path.stem.removeprefix(".")):
                # Before macOS 14, iCloud left `.photo.jpg.icloud` in a photo's place.
                yield _excluded(photo, patterns, is_folder=False) or Skipped(photo, CLOUD_ONLY, transient=True)
            elif is_link and not path.exists():
                yield Skipped(path, "a link to something that is not there", transient=True)
        folders.extendleft(reversed(inside))


def _excluded(path: Path, patterns: Patterns, *, is_folder: bool) -> Skipped | None:
    pattern = patterns.excluding(path, is_folder=is_folder)
    return Skipped(path, EXCLUDED.format(pattern)) if pattern else None


def _read(folder: Path) -> Listing:
    status = folder.stat()
    # Some network drives give every folder the inode 0.
    identity = (status.st_dev, status.st_ino) if status.st_ino else str(folder.resolve())
    with os.scandir(folder) as listing:
        return identity, sorted(listing, key=lambda entry: entry.name)


def _examine_all(files: list[Listed], threads: Executor) -> Iterator[Found | Skipped]:
    """In order: here while the drive answers quickly, and the rest on threads."""

    def examine(some: list[Listed]) -> list[Found | Skipped]:
        return [one if isinstance(one, Skipped) else _examine(*one) for one in some]

    tasks = (files[start : start + FILES_PER_TASK] for start in range(0, len(files), FILES_PER_TASK))
    waited = 0.0
    for done, task in enumerate(tasks, 1):
        start = time.perf_counter()
        results = examine(task)
        waited += time.perf_counter() - start
        yield from results
        if waited > SLOW_SECONDS * FILES_PER_TASK * (done + FILES_PER_TASK):  # one hiccup is no sign
            break
    for results in threads.map(examine, tasks):
        yield from results


def _folder_of(file: Path) -> Folder:
    try:
        return Folder.read(file.parent)
    except OSError:
        return Folder(file.parent, ())


def _examine(path: Path, folder: Folder) -> Found | Skipped:
    if reason := UNSUPPORTED.get(path.suffix.lower()):
        return Skipped(path, reason)
    try:
        status = path.stat()
    except OSError as error:
        return Skipped(path, f"cannot be read: {error.strerror}", transient=True)
    if not stat.S_ISREG(status.st_mode):
        return Skipped(path, "not an ordinary file")
    if is_cloud_only(status):
        return Skipped(path, CLOUD_ONLY, transient=True)
    return Found(path, status.st_size, status.st_mtime_ns, folder.stamp(path.name))
