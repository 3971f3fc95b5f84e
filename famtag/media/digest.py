"""A photo is its content: the same bytes under another name are the same photo."""

import hashlib
from pathlib import Path


def digest_of(data: bytes) -> bytes:
    """32 bytes that identify a file's content."""
    return hashlib.sha256(data).digest()


def digest_of_file(path: Path) -> bytes:
    """The same, without holding the file in memory."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
