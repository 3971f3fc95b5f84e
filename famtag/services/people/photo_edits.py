"""What the user knows about a photo: its date, that it is a collage, and a face that the detector missed."""

from collections.abc import Iterable, Sequence
from datetime import date as Day
from pathlib import Path

from famtag.errors import FamtagError
from famtag.formats.frames import Box
from famtag.services.editing import Edited, edited, regroup_doubted
from famtag.services.paths import find_photo, find_photos
from famtag.services.people.face_edits import give_faces
from famtag.services.periods import format_period, parse_past
from famtag.services.resolve import Ref, called, find_person, one_or_more
from famtag.services.scanning.matching import overlap
from famtag.services.wording import counted
from famtag.settings import PathLike
from famtag.store import people, photos
from famtag.store.journal import editing
from famtag.store.library import Db
from famtag.store.opening import open_library
from famtag.store.paths import files_of, readable_path
from famtag.store.tagging.readings import turn_of

SMALLEST_FACE_PX = 8


class PhotoId(int):
    """A photo by its id in the library, as the review page knows it. Its path may hold another picture by now."""


def photo(
    paths: PathLike | PhotoId | Iterable[PathLike],
    *,
    date: str | int | Day | None = None,
    collage: bool | None = None,
    library: PathLike | None = None,
) -> Edited:
    """Date photos, or all those now in a folder, or mark them as collages. The files are not touched.

    `date` is a day, month, year or range; "unknown" to distrust the file's own date; or "file" to trust it again.
    """
    given: list[PathLike | PhotoId] = one_or_more(paths)
    if not given or (date is None and collage is None):
        raise FamtagError("There is nothing to set.", hint="Give a photo or folder, with --date or --collage.")
    from_file = str(date).strip().lower() == "file"
    period = None if date is None or from_file else parse_past(date)
    with open_library(library) as lib:
        with editing(lib) as edit:
            photo_ids = {photo_id for one in given for photo_id in _photos(edit.db, one)}
            said = []
            if from_file:
                people.clear_photo_dates(edit.db, photo_ids)
                said.append("date from the file")
            elif date is not None:
                people.set_photo_dates(edit.db, photo_ids, period)
                said.append(f"date {format_period(*period) if period else 'unknown'}")
            if collage is not None:
                people.set_collage(edit.db, photo_ids, collage)
                said.append("collage" if collage else "not a collage")
            edit.summary = f"Set {counted(len(photo_ids), 'photo')}: {', '.join(said)}."
        regroup_doubted(lib)
    return edited(edit)


def add_face(
    photo: PathLike | PhotoId,
    box: Sequence[float],
    *,
    person: Ref | None = None,
    library: PathLike | None = None,
    models_dir: PathLike | None = None,
    device: str | None = None,
) -> Edited:
    """Add a face that the detector missed. `box` is its left, top, right and bottom in the upright photo, in 0..1."""
    from famtag.services.packs import pack_as_scanned
    from famtag.vision.workers import Workers

    if len(box) != 4 or not (0 <= box[0] < box[2] <= 1 and 0 <= box[1] < box[3] <= 1):
        raise FamtagError(
            f"{' '.join(map(str, box))} is not a box.",
            hint="Give left, top, right and bottom as fractions of the photo's size, such as 0.4 0.1 0.6 0.4.",
        )
    area = (float(box[0]), float(box[1]), float(box[2]), float(box[3]))
    with open_library(library) as lib:
        with lib.read() as db:
            photo_id = _photo(db, photo)
            path, turn = _check_new_face(db, photo_id, area), turn_of(db, photo_id)
        if person is not None:
            find_person(lib, person)  # before the wait for the models
        pack, model = pack_as_scanned(lib), lib.model
        with Workers(pack, models_dir=models_dir, device=device) as workers:
            found = workers.faces_at(path, [area], turn)
        with editing(lib) as edit:
            faces = photos.add_faces(edit.db, _photo(edit.db, photo), found, model, manual=True)
            person_id = None if person is None else give_faces(edit.db, faces, find_person(edit.db, person))
            edit.summary = f"Added face {faces[0]}" + (f" as {called(edit.db, person_id)}." if person_id else ".")
        regroup_doubted(lib)
    return edited(edit, person_id, faces)


def _photo(db: Db, given: PathLike | PhotoId) -> int:
    if not isinstance(given, PhotoId):
        return find_photo(db, given)
    if not files_of(db, given):
        raise FamtagError("There is no such photo.", hint="It may have been forgotten.")
    return int(given)


def _photos(db: Db, given: PathLike | PhotoId) -> list[int]:
    return [_photo(db, given)] if isinstance(given, PhotoId) else find_photos(db, given)


def _check_new_face(db: Db, photo_id: int, box: Box) -> Path:
    """Returns the file to read the face from."""
    stored = photos.load_photo(db, photo_id, model="")
    width, height = stored.size
    if min((box[2] - box[0]) * width, (box[3] - box[1]) * height) < SMALLEST_FACE_PX:
        raise FamtagError(f"The box is under {SMALLEST_FACE_PX} pixels across.", hint="Draw it around the whole face.")
    for face in stored.faces:
        if overlap(face.box, box) > 0.3:
            raise FamtagError(
                f"Face {face.id} is there already.",
                hint=f"Use `famtag name {face.id} NAME`, or `famtag move {face.id} PERSON`.",
            )
    if path := readable_path(db, photo_id):
        return path
    raise FamtagError(
        "The photo is offline, or has changed since it was scanned.", hint="Connect its drive, and run `famtag scan`."
    )
