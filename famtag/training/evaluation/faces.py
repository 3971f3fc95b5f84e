"""From the images that trials name to the profiles that a comparator reads."""

import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from PIL import Image

from famtag.errors import FamtagError
from famtag.kinship.profiles import Profiles, pool
from famtag.media.walk import Found, Skipped, walk
from famtag.progress import Progress
from famtag.training import augment
from famtag.training.evaluation.trials import face_key
from famtag.training.families import Families, load_crops
from famtag.vision.crops import from_webp
from famtag.vision.quality import clear_faces
from famtag.vision.results import CROP_PX, Analysis, Floats, Pixels
from famtag.vision.vectors import unit
from famtag.vision.workers import Workers

SMALL_PX = 20
BLUR_SIGMA = 3.0  # pixels of the aligned face
BATCH = 256


def _in_torch(change: Callable[[torch.Tensor], torch.Tensor]) -> Callable[[Pixels], Pixels]:
    return lambda crops: change(torch.from_numpy(crops).float()).expand(crops.shape).round().byte().contiguous().numpy()


DEGRADATIONS: dict[str, Callable[[Pixels], Pixels]] = {
    "small": _in_torch(lambda faces: augment.shrink(faces, SMALL_PX)),
    "blurred": lambda crops: np.stack([cv2.GaussianBlur(crop, (0, 0), BLUR_SIGMA) for crop in crops]),
    "grey": _in_torch(augment.grey),
    "sepia": _in_torch(augment.sepia),
}


@dataclass(frozen=True)
class Encoded:
    rows: dict[Path, list[int]]  # the faces of each image, or folder of one person's images
    traits: Floats
    identity: Floats  # no columns unless a pack is blended in

    def profiles(self, paths: Iterable[Path]) -> Profiles:
        number: dict[Path, int] = {}
        wanted = [number.setdefault(path, len(number)) for path in paths]
        faces, person = np.array([(face, index) for path, index in number.items() for face in self.rows[path]]).T
        return pool(self.traits[faces], self.identity[faces], person)[wanted]


def rows_of(images: Sequence[Path], folders: dict[Path, list[Path]]) -> dict[Path, list[int]]:
    """For `Encoded`, whose faces are those of `images`. A folder with none of them is left out."""
    rows = {path: [face] for face, path in enumerate(images)}
    pooled = {folder: [rows[path][0] for path in inside if path in rows] for folder, inside in folders.items()}
    return rows | {folder: faces for folder, faces in pooled.items() if faces}


def folders_of(families: Families) -> dict[Path, list[Path]]:
    """Each member's folder, with their faces."""
    return {folder: list(faces) for folder, faces in groupby(families.paths, lambda path: path.parent)}


def images_in(folder: Path) -> list[Path]:
    return [found.path for found in walk(folder) if isinstance(found, Found)]


def aligned_faces(
    images: Sequence[Path], workers: Workers, progress: Progress
) -> tuple[list[Path], Pixels, list[Skipped]]:
    """The images that show one clear face, those faces, and the other images. Aligned crops skip detection."""
    usable = [path for path in images if _is_aligned(path)]
    crops, skipped = [load_crops(usable)], []
    others = sorted(set(images) - set(usable))
    for done, found in enumerate(workers.portraits(others), 1):
        crop = _only_face(found) if isinstance(found, Analysis) else found
        if isinstance(crop, Skipped):
            skipped.append(crop)
        else:
            usable.append(found.path)
            crops.append(crop[None])
        progress("Finding faces", done, len(others))
    return usable, np.concatenate(crops), skipped


def in_batches(
    network: Callable[[Any], Floats], crops: Pixels | torch.Tensor, stage: str, progress: Progress
) -> Floats:
    parts = []
    for start in range(0, len(crops), BATCH):
        parts.append(network(crops[start : start + BATCH]))
        progress(stage, min(start + BATCH, len(crops)), len(crops))
    return np.concatenate(parts)


def read_embeddings(file: Path, images: Sequence[Path]) -> Floats:
    """A user's embeddings of `images`, at unit length, as [copy, face, D]. Copy 0 is of the face as it is."""
    hint = "Save `paths` (like F0001/MID1/a.jpg) and `embeddings` (a row of numbers for each) with numpy.savez."
    try:
        with np.load(file, allow_pickle=False) as arrays:
            names, vectors = arrays["paths"].astype(str), arrays["embeddings"].astype(np.float32)
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise FamtagError(f"Cannot read the embeddings in {file}: {error}", hint) from error
    if names.ndim != 1 or vectors.ndim not in (2, 3) or len(names) != len(vectors) or not vectors.size:
        raise FamtagError(f"{file} has {names.size} paths, and embeddings of shape {vectors.shape}.", hint)
    if not (np.isfinite(vectors).all() and vectors.any(axis=-1).all()):
        raise FamtagError(f"Some embeddings in {file} are all zero, or not finite.", hint)
    row = {face_key(name): index for index, name in enumerate(names)}
    if len(row) < len(names):
        raise FamtagError(f"{file} names the same FAMILY/MID/NAME more than once.", hint)
    if missing := [path for path in images if face_key(path) not in row]:
        raise FamtagError(f"{file} has no embedding for {len(missing)} of the faces, such as {missing[0]}.", hint)
    chosen = vectors[[row[face_key(path)] for path in images]]
    return unit(chosen.reshape(len(images), -1, vectors.shape[-1]).swapaxes(0, 1))


def _is_aligned(path: Path) -> bool:
    try:
        with Image.open(path) as image:
            return image.size == (CROP_PX, CROP_PX)
    except (OSError, Image.DecompressionBombError):
        return False  # the detector's reader says why


def _only_face(analysis: Analysis) -> Pixels | Skipped:
    clear = clear_faces(analysis.faces)
    if len(clear) != 1:
        return Skipped(analysis.path, f"shows {len(clear)} faces" if clear else "shows no face")
    return from_webp(clear[0].crop)
