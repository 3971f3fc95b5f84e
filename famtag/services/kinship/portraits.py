"""Images and folders that stand for one person: which of their faces is meant."""

import logging
import os
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from famtag.errors import FamtagError
from famtag.grouping.thresholds import THRESHOLDS
from famtag.media.opening import Unreadable
from famtag.media.walk import Found, Skipped, walk
from famtag.progress import Progress, no_progress
from famtag.vision.quality import clear_faces
from famtag.vision.results import Analysis, Face
from famtag.vision.workers import Workers

MOST_IMAGES = 500  # in one person's folder

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Portrait:
    path: Path
    number: int | None = None  # of the face, from the left

    @classmethod
    def at(cls, path: Path) -> "Portrait":
        """photo.jpg#2 is the second face in photo.jpg, unless a file has that very name."""
        numbered = re.fullmatch(r"(.+)#([0-9]{1,4})", path.name)
        return cls(path.with_name(numbered[1]), int(numbered[2])) if numbered and not cls(path).exists else cls(path)

    @property
    def exists(self) -> bool:
        return os.path.lexists(self.path)  # Path.exists raises where permission is denied, or the name is too long


def find_portraits(
    workers: Workers, portraits: Iterable[Portrait], progress: Progress = no_progress
) -> dict[Portrait, list[Face] | FamtagError]:
    """The face in each image and the faces in each folder, or why there are none. Each file is analysed once."""
    found: dict[Portrait, list[Face] | FamtagError] = {}
    images: dict[Portrait, list[Path]] = {}
    for portrait in dict.fromkeys(portraits):
        try:
            images[portrait] = _images(portrait)
        except FamtagError as error:
            found[portrait] = error
    files = list(dict.fromkeys(path for paths in images.values() for path in paths))
    results = {}
    for result in workers.portraits(files):
        results[result.path] = result
        progress("Analysing images", len(results), len(files))
    for portrait, paths in images.items():
        try:
            if portrait.path.is_dir():
                found[portrait] = _recurring(portrait.path, [results[path] for path in paths], workers.pack.name)
            else:
                found[portrait] = [_chosen(portrait, results[paths[0]])]
        except FamtagError as error:
            found[portrait] = error
    return found


def _images(portrait: Portrait) -> list[Path]:
    try:
        portrait.path.stat()
    except (FileNotFoundError, ValueError) as error:
        raise FamtagError(f"Cannot find {portrait.path}.", hint="Check the spelling.") from error
    except OSError as error:
        raise FamtagError(f"Cannot read {portrait.path}: {error.strerror}.", hint="Check the path.") from error
    if not portrait.path.is_dir():
        return [portrait.path.resolve()]
    if portrait.number is not None:
        raise FamtagError(f"{portrait.path} is a folder.", hint="Only a face in an image can be chosen by number.")
    paths = list(islice((one.path for one in walk(portrait.path.resolve()) if isinstance(one, Found)), MOST_IMAGES + 1))
    if len(paths) > MOST_IMAGES:
        raise FamtagError(
            f"{portrait.path} holds more than {MOST_IMAGES} images.", hint="Give a folder with images of one person."
        )
    return paths


def _chosen(portrait: Portrait, result: Analysis | Skipped) -> Face:
    path, number = portrait.path, portrait.number
    if isinstance(result, Skipped):
        raise Unreadable(path, result.reason)
    if not result.faces:
        raise FamtagError(f"Found no face in {path}.", hint="Try a sharper picture, or crop it around the head.")
    if number is None and len(clear := clear_faces(result.faces)) == 1:
        return clear[0]
    if number is not None and 1 <= number <= len(result.faces):
        return result.faces[number - 1]
    choices = (
        f"\n  #{place}  {(face.box[0] + face.box[2]) / 2:4.0%} across, {(face.box[1] + face.box[3]) / 2:4.0%} down, "
        f"{face.pixels} px wide"
        for place, face in enumerate(result.faces, 1)
    )
    problem = "shows several faces" if number is None else f"has no face #{number}"
    raise FamtagError(
        f"{path} {problem}. From the left:{''.join(choices)}",
        hint=f"Choose one by its number, as in {shlex.quote(f'{path}#1')}.",
    )


def _recurring(folder: Path, results: list[Analysis | Skipped], pack: str) -> list[Face]:
    """Each image's only face, and from an image with several, the one that looks like the folder's person."""
    images = {one.path: clear_faces(one.faces) for one in results if isinstance(one, Analysis) and one.faces}
    if not images:
        raise FamtagError(f"Found no face in {folder}.", hint="Give a folder with images of one person.")
    chosen = {path: faces[0] for path, faces in images.items() if len(faces) == 1}
    if not chosen:
        raise FamtagError(
            f"Every image in {folder} shows several faces.", hint="Add one that shows the person on their own."
        )
    alone, limits = np.array([face.embedding for face in chosen.values()]), THRESHOLDS[pack]
    # The user says that they are one person, and people change with age: so these are named, but not left out.
    nearest = np.sort(alone @ alone.T)[:, -2] if len(alone) > 1 else [1]
    if odd := [path for path, likeness in zip(chosen, nearest, strict=True) if likeness < limits.lowest / 2]:
        log.warning("%s is taken as one person, but these look like nobody else in it: %s.", folder, _names(odd))
    for path, faces in images.items():
        likeness = (np.array([face.embedding for face in faces]) @ alone.T).max(axis=1)
        if likeness.max() >= limits.strict:
            chosen[path] = faces[likeness.argmax()]
    if unused := [one.path for one in results if one.path not in chosen]:
        log.warning("Found no face of the person in %s in: %s.", folder, _names(unused))
    return list(chosen.values())


def _names(paths: list[Path]) -> str:
    return ", ".join(path.name for path in paths[:5]) + (f" and {len(paths) - 5} more" if len(paths) > 5 else "")
