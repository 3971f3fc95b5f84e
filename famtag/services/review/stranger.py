"""Who is in a picture from outside the library. The picture is not kept."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from famtag.errors import FamtagError
from famtag.media.decode import upright
from famtag.media.opening import Unreadable
from famtag.services.grouping.identity import Candidate, who
from famtag.services.kinship.relatives import Relative, relatives
from famtag.services.packs import pack_of
from famtag.services.review.photo import as_jpeg
from famtag.settings import PathLike
from famtag.store.opening import open_library
from famtag.vision.results import Analysis, Face
from famtag.vision.workers import Workers

PREVIEW_PX, MOST_RELATIVES = 1200, 8


@dataclass(frozen=True)
class Stranger:
    preview: bytes  # a JPEG
    faces: tuple[Face, ...]  # left to right
    number: int  # of the face that was asked about, from 1
    candidates: list[Candidate]
    relatives: list[Relative]


def look_up(
    picture: IO[bytes],
    name: str,
    number: int | None,
    *,
    library: PathLike | None = None,
    models_dir: PathLike | None = None,
    device: str | None = None,
) -> Stranger:
    """Who the face with this number, or else the largest, may be, and whose relative."""
    with TemporaryDirectory(prefix="famtag-") as folder:
        path = Path(folder, "picture" + _suffix(name))
        with path.open("wb") as file:
            shutil.copyfileobj(picture, file)
        with open_library(library) as lib:
            pack = pack_of(lib, None, models_dir)
        with Workers(pack, models_dir=models_dir, device=device) as workers:
            (found,) = workers.portraits([path])
        if not isinstance(found, Analysis):
            raise Unreadable(Path(name), found.reason)
        if not found.faces:
            raise FamtagError(f"Found no face in {name}.", hint="Try a sharper picture, or crop it around the head.")
        sizes = {place: face.pixels for place, face in enumerate(found.faces, 1)}
        number = number if number in sizes else max(sizes, key=sizes.__getitem__)
        face = path.with_name(f"{path.name}#{number}")
        return Stranger(
            as_jpeg(upright(path, PREVIEW_PX)),
            found.faces,
            number,
            who(face, library=library, models_dir=models_dir, device=device),
            relatives(face, limit=MOST_RELATIVES, library=library, models_dir=models_dir, device=device),
        )


def _suffix(name: str) -> str:
    """It tells a raw photo from a TIFF, and is all of the uploaded name that reaches the disk."""
    suffix = name.rpartition(".")[2]
    return f".{suffix}" if suffix.isascii() and suffix.isalnum() and len(suffix) <= 4 else ""
