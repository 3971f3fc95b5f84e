"""What a kin model reads in faces, and each person's faces pooled. `model` is the kin model's fingerprint."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Row, exists, func, select
from sqlalchemy.dialects.sqlite import insert

from famtag.store.grouping.repeats import is_repeat
from famtag.store.library import Db
from famtag.store.sql import each, scrambled
from famtag.store.tables import crop, embedding, face, label, profile, tally, trait
from famtag.store.vectors import from_blobs, to_blob
from famtag.vision.results import Floats

SAMPLED = 16  # faces looked at, for each that is wanted


def people_without_profile(db: Db, model: str) -> list[int]:
    pooled = exists().where(profile.c.person_id == tally.c.person_id, profile.c.model == model)
    return list(db.scalars(select(tally.c.person_id).where(tally.c.faces > 0, ~pooled)))


def best_faces(db: Db, person_ids: Iterable[int], count: int) -> dict[int, int]:
    """Each person's best faces, with their owner. Repeats are left out.

    Faces that are about as good come in a fixed, scrambled order: from many occasions, and mostly the same next time.
    """
    place = scrambled(label.c.face_id)
    order = (func.round(face.c.quality * 5).desc(), place)
    # The index alone thins out someone with thousands of faces, to those that come first in that order.
    sampled = place * tally.c.faces < SAMPLED * count * 2**32
    theirs = tally.c.person_id == label.c.person_id
    rank = func.row_number().over(partition_by=label.c.person_id, order_by=order)
    ranked = select(face.c.id, label.c.person_id, rank.label("rank")).join(label).join(tally, theirs)

    def best_of(people: set[int], *conditions: ColumnElement[bool]) -> dict[int, int]:
        rows = ranked.where(tally.c.person_id.in_(each(people)), *conditions, ~is_repeat()).subquery()
        return {row.id: row.person_id for row in db.execute(select(rows).where(rows.c.rank <= count))}

    best = best_of(people := set(person_ids), sampled)
    return best | best_of(people - set(best.values()))  # a sample of one long burst may hold only repeats


def unread_crops(db: Db, face_ids: Iterable[int], model: str) -> dict[int, bytes]:
    read = exists().where(trait.c.face_id == crop.c.face_id, trait.c.model == model)
    return {row.face_id: row.webp for row in db.execute(select(crop).where(crop.c.face_id.in_(each(face_ids)), ~read))}


def save_traits(db: Db, face_ids: Sequence[int], model: str, traits: Floats) -> None:
    """Leaves out faces that were forgotten meanwhile."""
    present = set(db.scalars(select(face.c.id).where(face.c.id.in_(each(face_ids)))))
    rows = [
        {"face_id": face_id, "model": model, "vector": to_blob(vector)}
        for face_id, vector in zip(face_ids, traits, strict=True)
        if face_id in present
    ]
    if rows:
        db.execute(insert(trait).prefix_with("OR REPLACE"), rows)


def read_faces(db: Db, face_ids: Iterable[int], model: str, pack_model: str) -> tuple[list[int], Floats, Floats]:
    """Those of the faces that have traits and an identity embedding, with both."""
    query = select(trait.c.face_id, trait.c.vector, embedding.c.vector).where(
        trait.c.face_id.in_(each(face_ids)),
        trait.c.model == model,
        embedding.c.face_id == trait.c.face_id,
        embedding.c.model == pack_model,
    )
    return _columns(db.execute(query).all())


def save_profiles(
    db: Db, person_ids: Sequence[int], model: str, traits: Floats, identity: Floats, faces: Floats
) -> None:
    rows = [
        {"person_id": one, "model": model, "vector": to_blob(kin), "identity": to_blob(own), "support": float(count)}
        for one, kin, own, count in zip(person_ids, traits, identity, faces, strict=True)
    ]
    db.execute(insert(profile).prefix_with("OR REPLACE"), rows)


def read_profiles(
    db: Db, model: str, person_ids: Iterable[int] | None = None
) -> tuple[list[int], Floats, Floats, Floats]:
    """Everyone's, or these people's, by rising id: the ids, the pooled traits and identities, and the face counts."""
    query = select(profile.c.person_id, profile.c.vector, profile.c.identity, profile.c.support)
    if person_ids is not None:
        query = query.where(profile.c.person_id.in_(each(person_ids)))
    rows = db.execute(query.where(profile.c.model == model).order_by(profile.c.person_id)).all()
    return *_columns(rows), np.array([row.support for row in rows], np.float32)


def _columns(rows: Sequence[Row[*tuple[Any, ...]]]) -> tuple[list[int], Floats, Floats]:
    if not rows:
        return [], np.empty((0, 0), np.float32), np.empty((0, 0), np.float32)
    return [row[0] for row in rows], from_blobs([row[1] for row in rows]), from_blobs([row[2] for row in rows])
