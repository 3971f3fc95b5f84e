"""Getting from a face that you know to its id, and back."""

import logging
import os
from dataclasses import dataclass

from PIL import Image

from famtag.errors import Damaged, FamtagError
from famtag.media.decode import upright
from famtag.services.paths import find_photo, looks_like_path
from famtag.services.people import pictures
from famtag.services.people.listings import Face, as_face
from famtag.services.resolve import Ref, called, find_face, find_person, is_face_id, names_someone
from famtag.settings import PathLike, user_path
from famtag.store import listings, people
from famtag.store.library import Db
from famtag.store.opening import open_library
from famtag.store.paths import readable_path
from famtag.store.tagging.readings import turn_of
from famtag.vision.crops import from_webp
from famtag.vision.results import CROP_PX

log = logging.getLogger(__name__)

PHOTO_PX = 2000
MOST_FACES = 1000


@dataclass(frozen=True)
class Shown:
    title: str
    faces: list[Face]
    total: int  # a person may have more faces than are shown
    thumbnails: list[Image.Image]
    photo: Image.Image | None  # for a face or a photo, unless it is offline

    @property
    def picture(self) -> Image.Image:
        """The photo with its faces marked, or else a sheet of the faces."""
        return pictures.marked(self.photo, self.faces) if self.photo else pictures.sheet(self.faces, self.thumbnails)


def show(
    what: Ref | PathLike, *, out: PathLike | None = None, limit: int = 100, library: PathLike | None = None
) -> Shown:
    """A face, a person's faces or a photo's, with their ids. `out` saves the picture, and never overwrites a photo.

    Of a person with more than `limit` faces it takes the cover, then the unconfirmed, then the rest, evenly spread.
    """
    if not 1 <= limit <= MOST_FACES:
        raise FamtagError(f"Cannot show {limit} faces.", hint=f"Choose a limit from 1 to {MOST_FACES}.")
    with open_library(library) as lib, lib.read() as db:
        photo_id = None
        if not isinstance(what, os.PathLike) and is_face_id(what):
            rows = listings.faces(db, face_ids=[find_face(db, what)])
            title, total, photo_id = f"Face {rows[0].id}, in {as_face(rows[0]).photo}", 1, rows[0].photo_id
        elif isinstance(what, str) and (names_someone(db, what) or not looks_like_path(what)):
            person_id = find_person(db, what)
            order = {face: at for at, face in enumerate(_sample(db, person_id, limit))}
            rows = sorted(listings.faces(db, face_ids=list(order)), key=lambda row: order[row.id])
            title, total = called(db, person_id), people.face_count(db, person_id)
        else:
            photo_id = find_photo(db, str(what))
            rows = listings.faces(db, photo_id=photo_id)
            title, total = str(what), len(rows)
        crops = listings.crops(db, [row.id for row in rows])
        path, turn = (readable_path(db, photo_id), turn_of(db, photo_id)) if photo_id else (None, None)
    if photo_id and not path:
        log.warning("The photo is offline or has changed, so only its stored faces are shown.")
    thumbnails = [_thumbnail(row.id, crops.get(row.id, b"")) for row in rows]
    shown = Shown(
        title, [as_face(row) for row in rows], total, thumbnails, upright(path, PHOTO_PX, turn) if path else None
    )
    if out is not None:
        pictures.save(shown.picture, user_path(out))
    return shown


def _thumbnail(face_id: int, crop: bytes) -> Image.Image:
    try:
        return Image.fromarray(from_webp(crop))
    except Damaged as error:
        hint = error.hint if crop else "A scan of its photo makes it again."
        log.warning("The thumbnail of face %d is %s. %s", face_id, "damaged" if crop else "missing", hint)
        return Image.new("RGB", (CROP_PX, CROP_PX), "grey")


def _sample(db: Db, person_id: int, limit: int) -> list[int]:
    cover = people.details_of(db, person_id).cover_id
    chosen = [cover] if cover else []
    for suggested in (True, False):
        faces = sorted(set(people.faces_of(db, person_id, suggested=suggested)) - {cover})
        room = min(limit - len(chosen), len(faces))
        chosen += [faces[at * len(faces) // room] for at in range(room)]
    return chosen
