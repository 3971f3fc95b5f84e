"""Deleting for good. The journal goes too, since any entry may quote what is deleted."""

from pathlib import Path

from sqlalchemy import delete, exists, or_, select, union
from sqlalchemy.dialects.sqlite import insert

from famtag.store.library import Db, set_setting
from famtag.store.paths import path_digest, to_path, within
from famtag.store.photos import SIDES
from famtag.store.settle import tidy
from famtag.store.sql import each
from famtag.store.tables import (
    claim,
    clues,
    edit,
    face,
    file,
    forgotten_box,
    forgotten_path,
    forgotten_photo,
    ignored,
    label,
    likeness,
    person,
    photo,
    proposal,
    root,
    skipped_file,
)


def faces_only_within(db: Db, paths: list[Path]) -> tuple[list[int], list[int]]:
    """The photos that have no copy outside these paths, and their faces."""
    copy = file.alias()
    elsewhere = exists().where(copy.c.photo_id == file.c.photo_id, *(~within(copy.c.path, path) for path in paths))
    inside = or_(*(within(file.c.path, path) for path in paths))
    photos = list(
        db.scalars(select(file.c.photo_id).distinct().where(inside, file.c.photo_id.is_not(None), ~elsewhere))
    )
    return photos, list(db.scalars(select(face.c.id).where(face.c.photo_id.in_(each(photos)))))


def is_known(db: Db, path: Path) -> bool:
    holders = (exists().where(within(table.c.path, path)) for table in (file, root, skipped_file))
    return bool(db.scalar(select(or_(*holders))))


def forget_paths(db: Db, paths: list[Path], photo_ids: list[int]) -> None:
    """Only digests stay, of the paths and of the photos, so that a scan leaves them out wherever they turn up."""
    going = photo.c.id.in_(each(photo_ids))
    for path in paths:
        digest, inside = path_digest(path), within(file.c.path, path)
        db.execute(insert(forgotten_path).on_conflict_do_nothing().values(digest=digest))
        rows = [
            {"digest": content, "size": size, "depth": len(to_path(at).relative_to(path).parts), "within": digest}
            for content, size, at in db.execute(
                select(photo.c.digest, photo.c.size, file.c.path).join(file).where(going, inside)
            )
        ]
        if rows:
            db.execute(insert(forgotten_photo).on_conflict_do_nothing(), rows)
        db.execute(delete(file).where(inside))
        db.execute(delete(skipped_file).where(within(skipped_file.c.path, path)))
        db.execute(delete(root).where(within(root.c.path, path)))
    db.execute(delete(photo).where(going))
    clear_traces(db)


def all_faces_of(db: Db, person_id: int) -> list[int]:
    """With those that were theirs until they were ignored."""
    theirs = (select(table.c.face_id).where(table.c.person_id == person_id) for table in (label, ignored))
    return list(db.scalars(union(*theirs)))


def forget_person(db: Db, person_id: int) -> None:
    """Only the places of their faces stay, so that analysing those photos again leaves them out."""
    theirs = face.c.id.in_(each(all_faces_of(db, person_id)))
    places = select(face.c.photo_id, *(face.c[side] for side in SIDES)).where(theirs)
    db.execute(insert(forgotten_box).from_select(["photo_id", *SIDES], places))
    db.execute(delete(face).where(theirs))
    db.execute(delete(person).where(person.c.id == person_id))
    clear_traces(db)


def clear_traces(db: Db) -> None:
    tidy(db)
    db.execute(delete(likeness))  # anyone's may date from when they had one of the deleted faces
    set_setting(db, "likenesses_owed", "yes")
    db.execute(delete(clues))
    db.execute(delete(proposal))  # their evidence may mention anybody
    db.execute(delete(claim).where(or_(*(~exists().where(person.c.id == claim.c[end]) for end in "ab"))))
    db.execute(delete(edit))
