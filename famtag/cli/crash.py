"""What is said, and kept, about an exception that famtag did not raise on purpose."""

import errno
import platform
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import platformdirs

from famtag.errors import FamtagError
from famtag.files import write_atomically

HINTS = {
    errno.ENOSPC: "Free some space and run the command again.",
    errno.EDQUOT: "Free some space and run the command again.",
    errno.EFBIG: "The disk, or a limit that is set on it, allows no file of that size. Use another.",
    errno.EROFS: "Use a disk that can be written to.",
    errno.EACCES: "Check its permissions.",
    errno.EIO: "Check that the disk is connected and sound.",
}
FRAME = re.compile(r'^  File "(.+)", line (\d+), in (\S+)$', re.MULTILINE)


def explained(error: Exception) -> FamtagError:
    """The machine's faults get a hint, and famtag's own a crash log."""
    if isinstance(error, OSError) and error.errno in HINTS:
        return FamtagError(": ".join(map(str, filter(None, (error.filename, error.strerror)))), HINTS[error.errno])
    if isinstance(error, MemoryError):
        return FamtagError("There is not enough memory.", hint="Close other programs, or set FAMTAG_WORKERS=1.")
    file, report = platformdirs.user_log_path("famtag", appauthor=False) / "crash.log", _report(error)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, report.encode(errors="replace"))
        details = f"{file}, which holds no names."
    except OSError:
        details = f"this:\n{report}"
    return FamtagError(
        f"famtag met something unexpected. {traceback.format_exception_only(error)[0].splitlines()[0]}",
        hint=f"`famtag doctor` checks the library and the installation. If they are sound, report it with {details}",
    )


def _report(error: BaseException) -> str:
    """Without messages and arguments, any of which may quote a person's name or a photo's path."""
    lines = [f"Python {platform.python_version()} on {platform.platform()}", ", ".join(_versions())]
    chain: list[BaseException] = []
    cause: BaseException | None = error
    while cause and cause not in chain:
        chain.insert(0, cause)
        cause = cause.__cause__ or cause.__context__
    for one in chain:
        lines += ["", "Traceback (most recent call last):"]
        lines += [f'  File "{_module_path(file)}", line {line}, in {name}' for file, line, name in _frames(one)]
        lines.append(f"{type(one).__module__}.{type(one).__qualname__}")
    return "\n".join(lines) + "\n"


def _versions() -> Iterator[str]:
    from importlib import metadata

    with suppress(metadata.PackageNotFoundError):
        needed = ["famtag", *(metadata.requires("famtag") or ())]
        for name in dict.fromkeys(re.split(r"[^\w-]", one)[0] for one in needed):
            with suppress(metadata.PackageNotFoundError):
                yield f"{name} {metadata.version(name)}"


def _frames(error: BaseException) -> list[tuple[str, object, str]]:
    if type(error).__name__ == "_RemoteTraceback":  # a worker's frames come back as text
        return FRAME.findall(str(error))
    return [(frame.filename, frame.lineno, frame.name) for frame in traceback.extract_tb(error.__traceback__)]


def _module_path(file: str) -> str:
    """Without the folders above its package, one of which is named after the user."""
    path, roots = Path(file), [*map(Path, sys.path), Path(__file__).parents[2]]
    below = [path.relative_to(root) for root in roots if path.is_relative_to(root)]
    return min(below, key=lambda one: len(one.parts), default=Path(path.name)).as_posix()
