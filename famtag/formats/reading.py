"""Reading a file that the user brings."""

from pathlib import Path

from famtag.errors import FamtagError


def read_bytes(file: Path, largest: int) -> bytes:
    try:
        if file.stat().st_size > largest:
            raise FamtagError(f"{file} is larger than {largest // 10**6} MB.", hint="Split it.")
        with file.open("rb") as stream:
            return stream.read(largest)  # a pipe has no size
    except OSError as error:
        raise FamtagError(f"Cannot read {file}: {error.strerror}.", hint="Check the path.") from error


def read_text(file: Path, largest: int) -> str:
    """With line ends as they are on Unix."""
    try:
        return read_bytes(file, largest).decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeError as error:
        raise FamtagError(
            f"{file} is not text in UTF-8.", hint='Save it as UTF-8, which a spreadsheet calls "CSV UTF-8".'
        ) from error
