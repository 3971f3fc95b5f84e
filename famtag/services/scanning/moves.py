"""Telling a file that has moved from one that is only out of reach."""

import os
from collections.abc import Mapping
from pathlib import Path

from famtag.store.paths import storable


def has_moved(missing: Path, to: Path, roots: Mapping[Path, int | None]) -> bool:
    """`roots` are the scanned folders above the missing path. While one is away, `to` may be a mere copy."""
    try:
        return not _is_there(missing) and all(
            _has_entries(root) or _was_renamed(root, inode, to) for root, inode in roots.items()
        )
    except OSError:  # what cannot be looked at may well be there
        return False


def _is_there(path: Path) -> bool:
    try:
        path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def _has_entries(folder: Path) -> bool:
    """A drive that is unplugged may leave an empty folder."""
    if not folder.is_dir():
        return False
    with os.scandir(folder) as entries:
        return any(entries)


def _was_renamed(root: Path, inode: int | None, to: Path) -> bool:
    """Inodes repeat from drive to drive, so what is left of the old path must be on the same one."""
    left = next((one for one in root.parents if one.exists()), None)
    if not inode or left is None:  # some network drives give every folder the inode 0
        return False
    device = left.stat().st_dev
    return any((one.st_dev, storable(one.st_ino)) == (device, inode) for one in map(Path.stat, (to, *to.parents)))
