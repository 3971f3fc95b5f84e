"""`import digikam4.db`: the face tags that digiKam keeps only in its database."""

import os
from collections import defaultdict
from dataclasses import dataclass
from itertools import takewhile
from operator import eq

from famtag.formats.frames import Frame, face_box, same_shape, to_stored
from famtag.formats.sidecar_names import folded
from famtag.formats.tags import Region
from famtag.grouping.device import searching_on
from famtag.media.metadata import read_embedded
from famtag.media.opening import Unreadable
from famtag.progress import Progress, no_progress
from famtag.services.family.proposing import update_proposals
from famtag.services.grouping.passes import group_new_faces
from famtag.services.packs import pack_as_scanned
from famtag.services.tagging.following import Conflict, Follower
from famtag.services.tagging.names import Names
from famtag.services.tagging.places import Placed, Placer
from famtag.services.tagging.reading import faces_for, pages_of_files
from famtag.services.tagging.sources import Said
from famtag.services.wording import counted
from famtag.settings import PathLike, user_path
from famtag.store import paths, photos
from famtag.store.journal import editing
from famtag.store.library import Db, Library
from famtag.store.opening import open_library
from famtag.store.tagging import readings, tags
from famtag.store.tagging.digikam import DigikamImage, read_digikam
from famtag.store.tagging.readings import PhotoFile
from famtag.store.tagging.tags import Source
from famtag.vision.workers import Workers


@dataclass(frozen=True)
class DigikamImported:
    photos: int  # in the library, with people in digiKam
    imported: int  # faces that took a name
    changed: bool  # false if it was so already; there is then nothing to undo
    not_found: list[str]  # tagged photos that the library lacks or cannot reach, by digiKam's path
    conflicts: list[Conflict]


@dataclass(frozen=True)
class _Tagged:
    file: PhotoFile
    turn: int | None
    orientation: int
    said: Said


def import_digikam(
    file: PathLike,
    *,
    library: PathLike | None = None,
    models_dir: PathLike | None = None,
    device: str | None = None,
    progress: Progress | None = None,
) -> DigikamImported:
    """Name the scanned photos' faces as they are confirmed in digiKam. One step for `undo`."""
    images, report = read_digikam(user_path(file)), progress or no_progress
    with open_library(library) as lib, lib.scanning(), searching_on(device):
        pack = pack_as_scanned(lib)
        tagged, not_found = _find(lib, images, report)
        follower = Follower(lib.model)
        with Workers(pack, models_dir=models_dir, device=device) as workers:
            faces = []
            with lib.read() as db:
                names = Names(db)
                for done, one in enumerate(tagged, 1):
                    faces.append(faces_for(workers, one.file.found.path, _place(db, names, one), one.turn))
                    report("Reading tags", done, len(tagged))
            with editing(lib) as edit, follower.batch(edit.db) as names:
                for one, found in zip(tagged, faces, strict=True):
                    follower.follow(one.file.photo_id, one.file.found.path, _place(edit.db, names, one), found)
                edit.summary = f"Imported {counted(follower.named, 'face')} from digiKam."
            group_new_faces(lib, report)
            update_proposals(lib, workers, report)
    with_people = sum(bool(one.said.regions) for one in tagged)
    return DigikamImported(with_people, follower.named, edit.changed, not_found, follower.conflicts)


def _place(db: Db, names: Names, one: _Tagged) -> Placed:
    photo_id = one.file.photo_id
    placer = Placer(photos.load_photo(db, photo_id, model=""), one.orientation, names, tags.tags_of(db, photo_id))
    placer.read(None, Source.DIGIKAM, one.said)
    return placer.placed


def _find(lib: Library, images: list[DigikamImage], progress: Progress) -> tuple[list[_Tagged], list[str]]:
    """The photos that have people in digiKam, or had at the last import; and the images that are not here."""
    with lib.read() as db:
        roots, had_tags = set(paths.roots(db)), tags.photos_tagged_by(db, Source.DIGIKAM)
    by_name = defaultdict(list)
    for page in pages_of_files(lib, roots, readings.ALL, progress, "Finding photos"):
        for file in page:
            by_name[folded(file.found.path.name)].append(file)
    tagged: dict[int, _Tagged] = {}
    not_found = []
    with lib.read() as db:
        for image in images:
            namesakes = by_name.get(folded(image.within.rpartition("/")[2]), [])
            if not image.people and not any(one.photo_id in had_tags for one in namesakes):
                continue
            found = _file_of(image, namesakes)
            if one := found and _tagged(db, found, image):
                if (copy := tagged.setdefault(one.file.photo_id, one)) is not one:
                    copy.said.regions.extend(one.said.regions)
            elif image.people:
                not_found.append(f"{image.collection}/{image.within}")
    return list(tagged.values()), not_found


def _file_of(image: DigikamImage, files: list[PhotoFile]) -> PhotoFile | None:
    """The collection may be mounted elsewhere, or be on another machine by now: then the file's size must agree."""
    theirs = f"{image.collection}/{image.within}"
    wanted, real = folded(theirs).split("/")[:0:-1], os.path.realpath(theirs.replace("\0", ""))
    fits: dict[tuple[bool, int, bool], dict[int, PhotoFile]] = defaultdict(dict)
    for file in files:
        path = file.found.path
        shared = sum(takewhile(bool, map(eq, wanted, map(folded, path.parts[::-1]))))
        same_size = image.file_size in (0, file.found.size)
        if str(path) == real or (shared > image.within.count("/") and (same_size or shared >= max(len(wanted), 2))):
            fits[str(path) == real, shared, same_size][file.photo_id] = file
    best = list(fits[max(fits)].values()) if fits else []
    return best[0] if len(best) == 1 else None


def _tagged(db: Db, file: PhotoFile, image: DigikamImage) -> _Tagged | None:
    try:
        own = read_embedded(file.found.path)
    except Unreadable:
        return None
    turn = readings.turn_of(db, file.photo_id)
    size, orientation = image.size if all(image.size) else own.size, image.orientation
    if own.orientation >= 5 and not same_shape(size, own.size) and same_shape(size[::-1], own.size):
        # The size is from a decoder that had turned the picture already.
        size, orientation = size[::-1], own.orientation if orientation == 1 else orientation
    width, height = Frame(size, orientation).upright_size
    regions = []
    for name, rectangle in image.people:
        box = rectangle and face_box(*(one / side for one, side in zip(rectangle, (width, height) * 2, strict=True)))
        regions.append(Region(name, box and to_stored(box, orientation)))
    return _Tagged(file, turn, turn or own.orientation, Said(regions, size))
