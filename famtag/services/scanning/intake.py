"""Taking a file into the library: as a new photo, a copy, or a known photo that has changed."""

import os
from contextlib import suppress

from famtag.formats.sidecar_names import folded
from famtag.media.sidecars import NO_SIDECARS
from famtag.media.walk import Found
from famtag.services.scanning.matching import Match, match_changed, match_same_bytes, turn_between
from famtag.services.scanning.moves import has_moved
from famtag.store import photos
from famtag.store.library import Db
from famtag.store.paths import StoredFile, files_of, photo_with_digest, roots_holding
from famtag.store.photos import StoredPhoto
from famtag.store.tables import FileState
from famtag.store.tagging import readings
from famtag.store.tagging.tags import hand_down_tags
from famtag.vision.results import Analysis


def save_analysis(db: Db, found: Found, analysis: Analysis, model: str) -> None:
    held = photos.held_at(db, found.path)
    if known := photo_with_digest(db, analysis.digest):
        lay = readings.turn_of(db, known) or analysis.embedded.orientation
        if lay != analysis.orientation:
            readings.turn_boxes(db, known, lay, analysis.orientation)
        old = photos.load_photo(db, known, model)
        _update(db, old, match_same_bytes(old, analysis.faces), found, analysis, model)
        return
    before = held.get(FileState.CHANGED)
    if before and files_of(db, before)[0].state != FileState.ONLINE:  # no copy still holds the old bytes
        old, size = photos.load_photo(db, before, model), (analysis.width, analysis.height)
        match = match_changed(old, analysis.faces, size, analysis.embedded.taken)
        if match and match.moved and (turn := turn_between(old, analysis.faces, match, size)):
            readings.turn_boxes(db, before, 1, turn)  # so that the faces that no detector finds come along
            old, match = photos.load_photo(db, before, model), Match(match.pairs)
        if match and _carries_everything(match, old):
            _update(db, old, match, found, analysis, model)
            return
    if FileState.ONLINE in held:  # it changed after the walk saw it; the next scan will notice
        return
    photo_id = photos.add_photo(db, analysis, found.size)
    photos.add_file(db, found, photo_id=photo_id)
    photos.add_faces(db, photo_id, analysis.faces, model)
    if turn := _turn(analysis):
        readings.set_turn(db, photo_id, turn)
    if not held and found.sidecars == NO_SIDECARS and not analysis.embedded.may_hold_regions:
        readings.mark_untagged(db, photo_id)  # which saves opening the file again


def save_problem(db: Db, found: Found, reason: str) -> None:
    if FileState.ONLINE not in photos.held_at(db, found.path):
        photos.add_file(db, found, problem=reason)


def save_copy(db: Db, found: Found, photo_id: int) -> bool:
    """Give a photo one more path, unless it has it already. Paths that it has evidently left are dropped."""
    if FileState.ONLINE in photos.held_at(db, found.path):
        return False
    gone = []
    for other in files_of(db, photo_id):
        if other.path == found.path or other.state == FileState.REPLACED or _is_old_spelling(other, found):
            gone.append(other.id)
        elif not os.path.lexists(other.path):
            if has_moved(other.path, found.path, roots_holding(db, other.path)):
                gone.append(other.id)
            else:
                photos.mark_offline(db, other.id)
    photos.delete_files(db, gone)
    photos.add_file(db, found, photo_id=photo_id)
    return True


def hand_down(db: Db, model: str) -> bool:
    """Settle one path that has passed from one photo to another. False when there are no more."""
    succession = photos.next_succession(db)
    if succession is None:
        return False
    old_file, old_id, new_id = succession
    old, new = photos.load_photo(db, old_id, model), photos.load_photo(db, new_id, model)
    match = match_changed(old, new.faces, new.size, new.taken)
    if match:
        hand_down_tags(db, old_file, new_id, _inherit(db, old, new, match))
    if len(files_of(db, old_id)) > 1:
        photos.delete_files(db, [old_file])
    elif _carries_everything(match, old) if match else not (old.decided or any(face.decided for face in old.faces)):
        photos.delete_photo(db, old_id)
    else:
        photos.mark_replaced(db, old_file)  # its decisions wait for it to turn up elsewhere
    return True


def _is_old_spelling(other: StoredFile, found: Found) -> bool:
    """A disk that ignores letter case still answers to a name that has been changed only in that."""
    if other.state == FileState.OFFLINE and folded(str(other.path)) == folded(str(found.path)):
        with suppress(OSError):
            return other.path.samefile(found.path)
    return False


def _turn(analysis: Analysis) -> int | None:
    return None if analysis.orientation == analysis.embedded.orientation else analysis.orientation


def _carries_everything(match: Match, old: StoredPhoto) -> bool:
    return not (match.moved and any(face.decided for face in match.unpaired(old)))


def _update(db: Db, old: StoredPhoto, match: Match, found: Found, analysis: Analysis, model: str) -> None:
    photos.update_photo(db, old.id, analysis, found.size)
    readings.set_turn(db, old.id, _turn(analysis))
    readings.mark_unread(db, old.id)
    save_copy(db, found, old.id)
    again = {face_id: analysis.faces[at] for face_id, at in match.pairs.items()}
    photos.update_faces(db, again, model, moved=match.moved)
    lost = [face.id for face in match.unpaired(old)]
    new = [face for at, face in enumerate(analysis.faces) if at not in match.pairs.values()]
    if match.moved:
        photos.delete_faces(db, lost)
    else:
        photos.mark_missed(db, lost)
    photos.set_forgotten_boxes(db, old.id, match.forgotten_boxes(old, new))
    photos.add_faces(db, old.id, [face for face in new if not match.may_be_forgotten(old, face)], model)


def _inherit(db: Db, old: StoredPhoto, new: StoredPhoto, match: Match) -> dict[int, int]:
    """Returns the heir of each face."""
    photos.inherit_photo(db, old.id, new.id)
    heirs = {face_id: new.faces[at].id for face_id, at in match.pairs.items()}
    if not match.moved:
        heirs |= {face.id: photos.clone_face(db, face.id, new.id) for face in match.unpaired(old)}
    others = [face for face in new.faces if face.id not in heirs.values() and not face.decided]
    photos.delete_faces(db, [face.id for face in others if match.may_be_forgotten(old, face)])
    photos.set_forgotten_boxes(db, new.id, list({*match.forgotten_boxes(old, others), *new.forgotten}))
    for face_id, heir in heirs.items():
        photos.inherit_face(db, face_id, heir)
    return heirs
