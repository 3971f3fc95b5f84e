"""Finding the photos and faces that a file of decisions speaks of, and adding the faces that the library lacks."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from famtag.formats.frames import Box
from famtag.progress import Progress
from famtag.services.exchange.decisions_file import FaceSaid, PhotoSaid
from famtag.services.scanning.matching import is_forgotten, match_same_bytes, overlap
from famtag.settings import PathLike
from famtag.store import photos
from famtag.store.exchange import decisions
from famtag.store.library import Db, Library
from famtag.store.paths import photo_at, readable_path
from famtag.store.photos import StoredPhoto
from famtag.store.tagging.readings import turn_of
from famtag.vision.results import Face

STAGE = "Adding faces"
CLOSE = 0.3  # the overlap above which `add-face` takes a drawn box for a face that is there
SAME = 0.6  # between two runs of one detector on one picture

Seen = dict[tuple[int, Box], Face]  # by photo and box


@dataclass
class Located:
    photos: dict[int, PhotoSaid] = field(default_factory=dict)
    faces: dict[int, FaceSaid] = field(default_factory=dict)
    undetected: dict[int, list[FaceSaid]] = field(default_factory=dict)  # by photo
    absent: list[str] = field(default_factory=list)  # the paths that photos had


def locate(db: Db, said: Mapping[bytes, PhotoSaid]) -> Located:
    """A photo is known by its content; or, where a program has since written tags into it, by its path and faces."""
    by_digest, found = decisions.photos_by_digest(db), Located()
    ids = {digest: by_digest.get(digest) or photo_at(db, Path(one.path)) for digest, one in said.items()}
    stored = decisions.photos_with_faces(db, filter(None, ids.values()))
    unchanged = {by_digest[digest] for digest in said.keys() & by_digest.keys()}
    for digest, one in said.items():
        photo = stored.get(ids[digest] or 0)
        if photo is None or (digest not in by_digest and (photo.id in unchanged or not _has_same_faces(photo, one))):
            found.absent.append(one.path)
            continue
        faces, boxes = list(one.faces.values()), {face.id: face.box for face in photo.faces}
        pairs = {
            at: face_id
            for face_id, at in match_same_bytes(photo, faces).pairs.items()
            if not faces[at].drawn or overlap(faces[at].box, boxes[face_id]) > CLOSE
        }
        found.photos[photo.id] = one
        found.faces |= {face_id: faces[at] for at, face_id in pairs.items()}
        # A box that the detector now leaves out needs no ignoring.
        others = (face for at, face in enumerate(faces) if at not in pairs and (face.drawn or not face.ignored))
        if wanted := [face for face in others if (face.drawn or face.person) and not is_forgotten(photo, face)]:
            found.undetected[photo.id] = wanted
    return found


def _has_same_faces(photo: StoredPhoto, said: PhotoSaid) -> bool:
    detected = [face.box for face in said.faces.values() if not face.drawn]
    return bool(detected) and all(any(overlap(box, face.box) > SAME for face in photo.faces) for box in detected)


def look_at_undetected(
    lib: Library, said: Mapping[bytes, PhotoSaid], models_dir: PathLike | None, device: str | None, progress: Progress
) -> Seen:
    """Read the faces that were drawn, or that another pack found, from those of their photos that are at hand."""
    with lib.read() as db:
        wanted = [
            (photo_id, path, [face.box for face in faces], turn_of(db, photo_id))
            for photo_id, faces in locate(db, said).undetected.items()
            if (path := readable_path(db, photo_id))
        ]
    if not wanted:
        return {}
    from famtag.media.opening import Unreadable
    from famtag.services.packs import pack_as_scanned
    from famtag.vision.workers import Workers

    pack, seen = pack_as_scanned(lib), Seen()
    with Workers(pack, models_dir=models_dir, device=device) as workers:
        for done, (photo_id, path, boxes, orientation) in enumerate(wanted, 1):
            with suppress(Unreadable):  # its decisions wait, like those of a photo that is offline
                faces = workers.faces_at(path, boxes, orientation)
                seen |= {(photo_id, box): face for box, face in zip(boxes, faces, strict=True)}
            progress(STAGE, done, len(wanted))
    return seen


def add_undetected(db: Db, found: Located, seen: Seen, model: str) -> None:
    """They join `found.faces`; a photo that could not be read joins `found.absent`."""
    for photo_id, faces in found.undetected.items():
        if any((photo_id, one.box) not in seen for one in faces):
            found.absent.append(found.photos[photo_id].path)
            continue
        for one in faces:
            ids = photos.add_faces(db, photo_id, [seen[photo_id, one.box]], model, manual=one.drawn)
            photos.mark_missed(db, ids)
            found.faces[ids[0]] = one
