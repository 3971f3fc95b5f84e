"""Changing a library's model pack, in steps that survive an interruption."""

from sqlalchemy import ColumnElement, delete, exists, func, select
from sqlalchemy.dialects.sqlite import insert

from famtag.store.library import Db, get_setting, set_setting
from famtag.store.paths import is_online
from famtag.store.tables import (
    crop,
    embedding,
    face,
    label,
    likeness,
    merge_suggestion,
    open_face,
    photo,
    profile,
    stale,
    ungrouped,
)


def switch_pack(db: Db, name: str, model: str) -> None:
    """Drop what the old model made, and record the work that is owed. No decision is touched."""
    for table in (embedding, likeness, open_face, merge_suggestion, profile):
        db.execute(delete(table))
    online = select(photo.c.id).where(is_online(photo.c.id))
    db.execute(insert(stale).prefix_with("OR IGNORE").from_select(["photo_id"], online))
    loose = select(face.c.id).where(~exists().where(label.c.face_id == face.c.id))
    db.execute(insert(ungrouped).prefix_with("OR IGNORE").from_select(["face_id"], loose))
    set_setting(db, "pack", name)
    set_setting(db, "model", model)
    set_setting(db, "embedded", "")


def embeddings_are_owed(db: Db) -> bool:
    return not get_setting(db, "embedded")


def mark_embedded(db: Db) -> None:
    set_setting(db, "embedded", "yes")


def count_unembedded(db: Db, *, spare_stale: bool) -> int:
    return db.execute(select(func.count()).select_from(face).where(_unembedded(spare_stale))).scalar_one()


def unembedded_crops(db: Db, *, spare_stale: bool, after: int, limit: int) -> dict[int, bytes]:
    query = select(face.c.id, crop.c.webp).join(crop).where(face.c.id > after, _unembedded(spare_stale))
    return {row.id: row.webp for row in db.execute(query.order_by(face.c.id).limit(limit))}


def _unembedded(spare_stale: bool) -> ColumnElement[bool]:
    """`spare_stale` leaves out photos that are about to be analysed again anyway."""
    lacking = ~exists().where(embedding.c.face_id == face.c.id)
    due = exists().where(stale.c.photo_id == face.c.photo_id) & is_online(face.c.photo_id)
    return lacking & ~due if spare_stale else lacking
