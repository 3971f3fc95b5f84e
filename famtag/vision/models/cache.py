"""The folder of downloaded, converted and compiled models. Whatever is deleted or damaged there is made again."""

import zlib
from pathlib import Path

from famtag import settings
from famtag.errors import FamtagError
from famtag.files import write_atomically


def model_cache() -> Path:
    return settings.cache_folder() / "models"


def keep(name: str, data: bytes) -> Path:
    """Put a file in the model cache."""
    target = model_cache() / name
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(target, data)
        write_atomically(_seal_of(target), _seal(data))
    except OSError as error:
        raise FamtagError(
            f"Cannot write to {target.parent}: {error.strerror}.",
            hint="famtag keeps its models there: make it writable, and check that it has space.",
        ) from error
    return target


def kept(name: str) -> bytes | None:
    """What `keep` put there, if it is still the same. A network with a changed weight would load, and be wrong."""
    file = model_cache() / name
    try:
        data = file.read_bytes()
        return data if _seal_of(file).read_bytes() == _seal(data) else None
    except OSError:
        return None


def _seal_of(file: Path) -> Path:
    return file.with_name(f"{file.name}.crc32")


def _seal(data: bytes) -> bytes:
    return b"%08x" % zlib.crc32(data)
