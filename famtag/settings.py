"""Choices that come from an argument, else from the environment, else from a default."""

import os
from pathlib import Path
from typing import TypeAlias

import platformdirs

from famtag.errors import FamtagError

PathLike: TypeAlias = str | os.PathLike[str]

DEVICES = ("auto", "cpu", "cuda", "mps")


def user_path(given: PathLike) -> Path:
    """With ~ for the home folder. `Path.expanduser` would raise on a name like "~old.csv"."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


def library_folder(chosen: PathLike | None = None) -> Path:
    """The folder that holds the library."""
    return _folder(chosen, "FAMTAG_LIBRARY") or platformdirs.user_data_path("famtag", appauthor=False) / "library"


def models_folder(chosen: PathLike | None = None) -> Path | None:
    """The user's own folder of model files, if there is one."""
    return _folder(chosen, "FAMTAG_MODELS_DIR")


def cache_folder() -> Path:
    """Where converted and compiled models are kept. Safe to delete."""
    return platformdirs.user_cache_path("famtag", appauthor=False)


def requested_pack(chosen: str | None = None) -> str | None:
    """The pack that was asked for by name, if any."""
    return (chosen or os.environ.get("FAMTAG_MODELS", "")).strip().lower() or None


def requested_device(chosen: str | None = None) -> str:
    """One of DEVICES."""
    device = (chosen or os.environ.get("FAMTAG_DEVICE", "")).strip().lower() or "auto"
    if device not in DEVICES:
        raise FamtagError(f"There is no device called {device!r}.", hint=f"Choose from {', '.join(DEVICES)}.")
    return device


def _folder(chosen: PathLike | None, variable: str) -> Path | None:
    value = chosen or os.environ.get(variable)
    return user_path(value).absolute() if value else None
