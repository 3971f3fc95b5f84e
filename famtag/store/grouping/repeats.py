"""Which faces only repeat another, and the camera's times by which most of them are found."""

from collections.abc import Iterable, Mapping
from datetime import datetime

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, and_, delete, exists, func, select, update
from sqlalchemy.dialects.sqlite import insert

from famtag.store.library import Db
from famtag.store.photos import SIDES
from famtag.store.sql import each
from famtag.store.tables import face, label, photo, profile, repeat, tally

EXPOSURE = np.dtype([("id", "i8"), ("seconds", "f8"), ("box", "f4", 4)])
FIRST_DIGITAL_CAMERAS = datetime(1995, 1, 1)


def _is_timed() -> ColumnElement[bool]:
    """By a camera. A date that someone typed is the same for a whole box of prints."""
    return and_(~photo.c.scanned, photo.c.taken >= FIRST_DIGITAL_CAMERAS, func.time(photo.c.taken) != "00:00:00")


def exposures(db: Db, face_ids: Iterable[int]) -> NDArray[np.void]:
    """Those of the faces that have a camera's time."""
    query = select(face.c.id, func.strftime("%s", photo.c.taken), *(face.c[side] for side in SIDES))
    rows = db.execute(query.join(photo).where(face.c.id.in_(each(face_ids)), _is_timed()))
    return np.fromiter(((row[0], row[1], row[2:]) for row in rows), EXPOSURE)


def taken_with(db: Db, face_ids: Iterable[int], seconds: int) -> list[int]:
    """The faces in other photos that were taken within so many seconds of these."""
    own = select(face.c.photo_id).where(face.c.id.in_(each(face_ids))).cte("own")
    times = select(photo.c.taken).distinct().where(photo.c.id.in_(select(own)), _is_timed()).subquery()
    first, last = (func.datetime(times.c.taken, f"{shift} seconds") for shift in (-seconds, seconds + 1))
    near = select(photo.c.id).join_from(times, photo, photo.c.taken.between(first, last))
    near = near.where(_is_timed(), photo.c.id.not_in(select(own)))
    return list(db.scalars(select(face.c.id).where(face.c.photo_id.in_(near))))


def save_repeats(db: Db, compared: Iterable[int], originals: Mapping[int, int]) -> None:
    """In place of what was known of repeats among the `compared` faces. Faces that have gone are left out."""
    ids = set(compared)
    before = {row.face_id: row.original_id for row in db.execute(select(repeat).where(repeat.c.face_id.in_(each(ids))))}
    there = set(db.scalars(select(face.c.id).where(face.c.id.in_(each({*originals, *originals.values()})))))
    gone = [one for one, original in before.items() if original in ids and one not in originals]
    new = {one: of for one, of in originals.items() if before.get(one) != of and one in there and of in there}
    changed = each([*gone, *new])
    db.execute(delete(repeat).where(repeat.c.face_id.in_(changed)))
    if new:
        db.execute(insert(repeat), [{"face_id": one, "original_id": of} for one, of in new.items()])
        # Repeats that were not compared go with their original, if that has given way to a better copy.
        better = repeat.alias()
        theirs = select(better.c.original_id).where(better.c.face_id == repeat.c.original_id).scalar_subquery()
        db.execute(update(repeat).where(repeat.c.original_id.in_(each(new))).values(original_id=theirs))
    owners = select(label.c.person_id).where(label.c.face_id.in_(changed))
    db.execute(delete(profile).where(profile.c.person_id.in_(owners)))
    db.execute(update(tally).where(tally.c.person_id.in_(owners)).values(drift=tally.c.drift + tally.c.faces + 1))


def is_repeat() -> ColumnElement[bool]:
    """For a query on `label`: the same person has this face's original, so it adds nothing to what is known of them."""
    theirs = label.alias()
    owner = select(theirs.c.person_id).where(theirs.c.face_id == repeat.c.original_id).correlate(repeat)
    return exists().where(repeat.c.face_id == label.c.face_id, owner.scalar_subquery() == label.c.person_id)


def moments(db: Db, photo_ids: NDArray[np.int64]) -> NDArray[np.int64]:
    """The photo that each stands for: its own, unless most of its faces repeat those of another."""
    original, mate = face.alias(), face.alias()
    faces = select(func.count()).where(mate.c.photo_id == face.c.photo_id).scalar_subquery()
    query = (
        select(face.c.photo_id, original.c.photo_id)
        .join_from(repeat, face, face.c.id == repeat.c.face_id)
        .join(original, original.c.id == repeat.c.original_id)
        .where(face.c.photo_id.in_(each(np.unique(photo_ids).tolist())))
        .group_by(face.c.photo_id, original.c.photo_id)
        .having(2 * func.count() > faces)
    )
    stands_for = {row[0]: row[1] for row in db.execute(query)}
    return np.fromiter((stands_for.get(one, one) for one in photo_ids.tolist()), np.int64)
