"""Saving what analysis finds: files, photos and faces."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Column, bindparam, delete, exists, literal, or_, select, update
from sqlalchemy.dialects.sqlite import insert

from famtag.formats.frames import Box
from famtag.media.walk import Found
from famtag.store.evidence import is_mentioned
from famtag.store.journal import extend_edits
from famtag.store.library import Db
from famtag.store.tables import (
    FileState,
    crop,
    decided_references,
    embedding,
    face,
    file,
    forgotten_box,
    label,
    person,
    photo,
    stale,
    ungrouped,
)
from famtag.store.vectors import from_blobs, to_blob
from famtag.vision.results import Analysis, Face, Floats

SIDES = ("left", "top", "right", "bottom")


@dataclass(frozen=True)
class StoredFace:
    id: int
    box: Box
    embedding: Floats | None  # None until it is embedded with the library's present model
    manual: bool
    missed: bool
    decided: bool


@dataclass(frozen=True)
class StoredPhoto:
    id: int
    size: tuple[int, int]
    taken: datetime | None
    faces: list[StoredFace]
    forgotten: list[Box]
    decided: bool  # about the photo itself, such as its date


def load_photo(db: Db, photo_id: int, model: str) -> StoredPhoto:
    width, height, taken, decided = db.execute(
        select(photo.c.width, photo.c.height, photo.c.taken, is_mentioned(photo)).where(photo.c.id == photo_id)
    ).one()
    rows = db.execute(
        select(face, embedding.c.vector, or_(face.c.manual, is_mentioned(face)).label("decided"))
        .outerjoin(embedding, (embedding.c.face_id == face.c.id) & (embedding.c.model == model))
        .where(face.c.photo_id == photo_id)
    )
    faces = [
        StoredFace(
            row.id,
            box_of(row),
            from_blobs([row.vector])[0] if row.vector else None,
            row.manual,
            row.missed,
            row.decided,
        )
        for row in rows
    ]
    forgotten = [box_of(row) for row in db.execute(select(forgotten_box).where(forgotten_box.c.photo_id == photo_id))]
    return StoredPhoto(photo_id, (width, height), taken, faces, forgotten, decided)


def box_of(row: Any) -> Box:
    return (row.left, row.top, row.right, row.bottom)


# Photos


def add_photo(db: Db, analysis: Analysis, size: int) -> int:
    return int(db.execute(insert(photo).returning(photo.c.id), _photo_row(analysis, size)).scalar_one())


def update_photo(db: Db, photo_id: int, analysis: Analysis, size: int) -> None:
    # Offline copies hold the old bytes, so they must count as changed when they return.
    other_bytes = exists().where(photo.c.id == photo_id, photo.c.digest != analysis.digest)
    db.execute(update(file).where(file.c.photo_id == photo_id, other_bytes).values(size=-1))
    db.execute(update(photo).where(photo.c.id == photo_id).values(_photo_row(analysis, size)))
    db.execute(delete(stale).where(stale.c.photo_id == photo_id))


def delete_photo(db: Db, photo_id: int) -> None:
    db.execute(delete(photo).where(photo.c.id == photo_id))


def _photo_row(analysis: Analysis, size: int) -> dict[str, object]:
    dated = {"taken": analysis.embedded.taken, "scanned": analysis.embedded.scanned}
    return {"digest": analysis.digest, "size": size, "width": analysis.width, "height": analysis.height, **dated}


# Files

_AT_PATH = select(file.c.photo_id, file.c.state).where(file.c.path == bindparam("path")).order_by(file.c.id)


def held_at(db: Db, path: Path) -> dict[FileState, int | None]:
    """The photo that a path holds, or held, in each state."""
    return {FileState(state): photo_id for photo_id, state in db.execute(_AT_PATH, {"path": os.fsencode(path)})}


def add_file(db: Db, found: Found, *, photo_id: int | None = None, problem: str | None = None) -> None:
    path = os.fsencode(found.path)
    row = {"size": found.size, "mtime_ns": found.mtime_ns, "photo_id": photo_id, "problem": problem}
    db.execute(insert(file), {"path": path, "state": FileState.ONLINE, **row})


def delete_files(db: Db, file_ids: Collection[int]) -> None:
    db.execute(delete(file).where(file.c.id.in_(file_ids)))


def mark_offline(db: Db, file_id: int) -> None:
    db.execute(
        update(file).where(file.c.id == file_id, file.c.state == FileState.ONLINE).values(state=FileState.OFFLINE)
    )


def mark_replaced(db: Db, file_id: int) -> None:
    db.execute(update(file).where(file.c.id == file_id).values(state=FileState.REPLACED))


def next_succession(db: Db) -> tuple[int, int, int] | None:
    """For a changed file whose new bytes are stored: the old file, its photo, and the photo now at that path."""
    now = file.alias()
    query = (
        select(file.c.id, file.c.photo_id, now.c.photo_id)
        .join(now, (now.c.path == file.c.path) & (now.c.state == FileState.ONLINE) & now.c.photo_id.is_not(None))
        .where(file.c.state > 0, file.c.state == FileState.CHANGED)  # the first picks the partial index
    )
    row = db.execute(query.limit(1)).first()
    return (row[0], row[1], row[2]) if row else None


# Faces


def add_faces(db: Db, photo_id: int, faces: Sequence[Face], model: str, *, manual: bool = False) -> list[int]:
    """New faces, which grouping then owes a look."""
    if not faces:
        return []
    common = {"photo_id": photo_id, "manual": manual, "missed": manual}
    ids = [db.execute(_ADD_FACE, _face_row(one) | _box_row(one.box) | common).scalar_one() for one in faces]
    _save_looks(db, dict(zip(ids, faces, strict=True)), model)
    return ids


def update_faces(db: Db, faces: dict[int, Face], model: str, *, moved: bool) -> None:
    """Faces that were found again. A box that the user drew stays, unless the picture has moved under it."""
    for face_id, one in faces.items():
        this = update(face).where(face.c.id == face_id)
        db.execute(this.values(_face_row(one) | {"missed": False}))
        db.execute((this if moved else this.where(~face.c.manual)).values(_box_row(one.box)))
    if faces:
        _save_looks(db, faces, model)


def mark_missed(db: Db, face_ids: Collection[int]) -> None:
    db.execute(update(face).where(face.c.id.in_(face_ids)).values(missed=True))


def delete_faces(db: Db, face_ids: Collection[int]) -> None:
    db.execute(delete(face).where(face.c.id.in_(face_ids)))


def set_forgotten_boxes(db: Db, photo_id: int, boxes: Sequence[Box]) -> None:
    db.execute(delete(forgotten_box).where(forgotten_box.c.photo_id == photo_id))
    for box in boxes:
        db.execute(insert(forgotten_box).values(photo_id=photo_id, **_box_row(box)))


def save_embeddings(db: Db, vectors: dict[int, Floats], model: str) -> None:
    rows = [{"face_id": face_id, "model": model, "vector": to_blob(vector)} for face_id, vector in vectors.items()]
    db.execute(_SAVE_EMBEDDING, rows)


_ADD_FACE = insert(face).returning(face.c.id)
_SAVE_CROP = insert(crop).on_conflict_do_update(set_={"webp": insert(crop).excluded.webp})
_SAVE_EMBEDDING = insert(embedding).on_conflict_do_update(set_={"vector": insert(embedding).excluded.vector})
_OWE_GROUPING = insert(ungrouped).on_conflict_do_nothing()


def _save_looks(db: Db, faces: dict[int, Face], model: str) -> None:
    db.execute(_SAVE_CROP, [{"face_id": face_id, "webp": one.crop} for face_id, one in faces.items()])
    save_embeddings(db, {face_id: one.embedding for face_id, one in faces.items()}, model)
    db.execute(_OWE_GROUPING, [{"face_id": face_id} for face_id in faces])


def _face_row(one: Face) -> dict[str, object]:
    return {"confidence": float(one.confidence), "pixels": int(one.pixels), "quality": float(one.quality)}


def _box_row(box: Box) -> dict[str, object]:
    return dict(zip(SIDES, map(float, box), strict=True))


# Handing decisions down from one photo to its changed copy


def clone_face(db: Db, face_id: int, photo_id: int) -> int:
    """The same face in another photo."""
    row = db.execute(select(face).where(face.c.id == face_id)).one()._asdict()
    clone = int(db.execute(_ADD_FACE, row | {"id": None, "photo_id": photo_id, "missed": True}).scalar_one())
    for column in (crop.c.face_id, embedding.c.face_id):
        _copy_rows(db, column, face_id, clone)
    db.execute(_OWE_GROUPING, {"face_id": clone})
    extend_edits(db, face.c.id, face_id, clone)
    return clone


def inherit_photo(db: Db, old: int, new: int) -> None:
    for column in decided_references(photo):
        if not db.scalar(select(exists().where(column == new))):
            _copy_rows(db, column, old, new)
            extend_edits(db, column, old, new)


def inherit_face(db: Db, old: int, new: int) -> None:
    """Give `new` the person of `old` and what was decided about it, unless it has decisions of its own."""
    if db.scalar(select(is_mentioned(face)).where(face.c.id == new)):
        return
    db.execute(delete(label).where(label.c.face_id == new))
    for column in decided_references(face):
        if column.table is not person:  # a cover stays the face that was chosen
            _copy_rows(db, column, old, new)
            extend_edits(db, column, old, new)


def _copy_rows(db: Db, column: Column[int], old: int, new: int) -> None:
    columns = [one for one in column.table.c if one.name != "id"]
    copies = select(*(literal(new) if one is column else one for one in columns)).where(column == old)
    db.execute(insert(column.table).prefix_with("OR IGNORE").from_select(columns, copies))
