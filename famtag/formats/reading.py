"""Reading a file that the user brings."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from famtag.errors import FamtagError


def read_bytes(file: Path, largest: int) -> bytes:
    try:
        if file.stat().st_size > largest:
            raise FamtagError(f"{file} is larger than {largest // 10**6} MB.", hint="Split it.")
        return file.read_bytes()
    except OSError as error:
        raise cannot_read(file, error) from error


def cannot_read(file: Path, error: OSError) -> FamtagError:
    return FamtagError(f"Cannot read {file}: {error.strerror}.", hint="Check the path.")


def read_text(file: Path, largest: int) -> str:
    """With line ends as they are on Unix."""
    try:
        return read_bytes(file, largest).decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeError as error:
        raise FamtagError(
            f"{file} is not text in UTF-8.", hint='Save it as UTF-8, which a spreadsheet calls "CSV UTF-8".'
        ) from error


@contextmanager
def located(where: str) -> Iterator[None]:
    """Let an error say which line or record it is about."""
    try:
        yield
    except FamtagError as error:
        raise FamtagError(f"{where}: {error}", hint=error.hint) from error
