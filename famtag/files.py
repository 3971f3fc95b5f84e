"""Writing files so that a crash leaves the old one or the new one, never half of either."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from famtag.errors import FamtagError

DRAFTS = re.compile(r"\.famtag-(\d{1,9})-\w+")  # hidden from scans, and named after the process that writes there


def write_atomically(target: Path, data: bytes, *, private: bool = True) -> None:
    """Replace `target` with `data`."""
    with drafting(target, private=private) as draft:
        draft.write_bytes(data)


def write_export(path: Path, data: bytes, *, make_folder: bool = True) -> None:
    """A file that the user asked for."""
    try:
        if make_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)
    except OSError as error:
        raise cannot_write(path, error) from error


def cannot_write(path: Path, error: OSError) -> FamtagError:
    return FamtagError(
        f"Cannot write {path}: {error.strerror}.", hint="Choose a place that you can write to and that has space."
    )


@contextmanager
def drafting(target: Path, *, private: bool = True) -> Iterator[Path]:
    """An empty file, which replaces `target` if the block ends without an error.

    Only its owner can read a `private` one. Any other gets the old file's permissions, or those of any new file.
    """
    _tidy_once(target.parent)
    folder = target.parent / f".famtag-{os.getpid()}-{secrets.token_hex(4)}"
    # On Windows a file takes its rights from the folder in which it is made, and keeps them when it is moved.
    folder.mkdir(mode=0o777 if os.name == "nt" and not private else 0o700)
    try:
        draft = folder / target.name
        draft.touch(mode=0o600 if private else 0o666)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if not private:
            _copy_access(target, draft)
        draft.replace(target)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _copy_access(old: Path, new: Path) -> None:
    """As far as there is an old file, and the disk and the user's rights allow."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(new, -1, old.stat().st_gid)
            os.chown(new, old.stat().st_uid, -1)
    with suppress(OSError):
        shutil.copymode(old, new)


def remove_abandoned_drafts(folder: Path) -> None:
    """Those of a process that was killed."""
    with suppress(OSError):
        for path in folder.glob(".famtag-*"):
            import psutil

            if (ours := DRAFTS.fullmatch(path.name)) and not psutil.pid_exists(int(ours[1])):
                shutil.rmtree(path, ignore_errors=True)


_tidy_once = lru_cache(maxsize=4096)(remove_abandoned_drafts)  # an export writes thousands of files in one folder
