"""One photo with its faces, and the pictures that a page shows."""

import io
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from famtag.media.decode import upright
from famtag.services.people.listings import Face, as_face
from famtag.services.periods import format_period
from famtag.store import listings
from famtag.store.library import Db
from famtag.store.paths import files_of, readable_path
from famtag.store.tagging.readings import turn_of
from famtag.store.tagging.tags import names_without_box


@dataclass(frozen=True)
class PhotoView:
    id: int
    path: Path
    online: bool  # right now, and not only at the last scan
    width: int
    height: int
    date: str | None
    dated_by_user: bool
    collage: bool
    faces: list[Face]  # left to right, ignored ones too
    unplaced: list[str]  # names that its tags give without a box


def photo_view(db: Db, photo_id: int) -> PhotoView | None:
    rows = listings.photos(db, [photo_id])
    if not rows:
        return None
    row, path = rows[0], readable_path(db, photo_id)
    faces = [face for only in (None, "ignored") for face in listings.faces(db, photo_id=photo_id, only=only)]
    return PhotoView(
        id=photo_id,
        path=path or files_of(db, photo_id)[0].path,
        online=path is not None,
        width=row.width,
        height=row.height,
        date=format_period(row.earliest, row.latest),
        dated_by_user=row.dated_by_user,
        collage=row.collage,
        faces=sorted(map(as_face, faces), key=lambda face: face.box),
        unplaced=[name for _, name in names_without_box(db, [photo_id])],
    )


def photo_jpeg(db: Db, photo_id: int, longest_side: int) -> bytes | None:
    """Upright, and in a format that every browser shows. None while the photo is offline."""
    path = readable_path(db, photo_id)
    return as_jpeg(upright(path, longest_side, turn_of(db, photo_id))) if path else None


def as_jpeg(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=88)
    return file.getvalue()
