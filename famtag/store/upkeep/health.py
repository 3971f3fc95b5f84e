"""Whether a library is sound, and dropping the derived data that is not."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Column, LargeBinary, cast, delete, func, select
from sqlalchemy.dialects.sqlite import insert

from famtag.store.library import Db, set_setting
from famtag.store.sql import each
from famtag.store.tables import clues, crop, embedding, face, profile, stale, trait, ungrouped

MOST_FAULTS = 3


@dataclass(frozen=True)
class Damage:
    """The faces whose crop, embedding or traits cannot be read, and the people whose profile cannot."""

    crops: set[int]
    embeddings: set[int]
    traits: set[int]
    profiles: set[int]
    clues: bool

    def __len__(self) -> int:
        return sum(map(len, (self.crops, self.embeddings, self.traits, self.profiles))) + self.clues


def faults(db: Db) -> list[str]:
    """The first few that SQLite finds in its pages and indexes, and in the references between rows."""
    found = db.exec_driver_sql(f"PRAGMA integrity_check({MOST_FAULTS})").scalars().all()
    if found != ["ok"]:
        return [" ".join(fault.split()) for fault in found]
    orphans = db.exec_driver_sql(f'SELECT DISTINCT "table", parent FROM pragma_foreign_key_check LIMIT {MOST_FAULTS}')
    return [f"a row of {table} refers to a {parent} that is gone" for table, parent in orphans]


def damage(db: Db, is_crop: Callable[[bytes], bool], is_clues: Callable[[bytes], bool]) -> Damage:
    """What SQLite's own checks cannot see. Likenesses and the directory carry a checksum, and mend themselves."""
    return Damage(
        crops={face_id for face_id, webp in db.execute(select(crop.c.face_id, crop.c.webp)) if not is_crop(webp)},
        embeddings=_bad_vectors(db, embedding.c.vector),
        traits=_bad_vectors(db, trait.c.vector),
        profiles=_bad_vectors(db, profile.c.vector) | _bad_vectors(db, profile.c.identity),
        clues=not all(map(is_clues, db.scalars(select(clues.c.arrays)))),
    )


def drop(db: Db, found: Damage) -> None:
    """Delete it, and record the work that makes it again: from the photo if it is online, or else from the crop."""
    for column, ids in (
        (crop.c.face_id, found.crops),
        (embedding.c.face_id, found.embeddings),
        (trait.c.face_id, found.traits),
        (profile.c.person_id, found.profiles),
    ):
        db.execute(delete(column.table).where(column.in_(each(ids))))
    db.execute(delete(clues))
    hit = face.c.id.in_(each(found.crops | found.embeddings))
    db.execute(insert(stale).prefix_with("OR IGNORE").from_select(["photo_id"], select(face.c.photo_id).where(hit)))
    db.execute(insert(ungrouped).prefix_with("OR IGNORE").from_select(["face_id"], select(face.c.id).where(hit)))
    if found.embeddings:
        set_setting(db, "embedded", "")


def _bad_vectors(db: Db, column: Column[bytes]) -> set[int]:
    """The owners of those that hold anything but numbers, or have another length than most from their model."""
    table, size = column.table, func.length(column)
    counts = select(table.c.model, size, func.count()).where(size > 0, size % 2 == 0).group_by(table.c.model, size)
    usual = {model: length for model, length, _ in db.execute(counts.order_by(func.count(), size))}
    rows = db.execute(select(table.primary_key.columns[0], table.c.model, cast(column, LargeBinary)))
    return {
        owner
        for owner, model, blob in rows
        if len(blob) != usual.get(model) or not np.isfinite(np.frombuffer(blob, "<f2")).all()
    }
