"""What grouping reads and writes: faces with what is known of them, suggested labels, and each person's likeness."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, delete, exists, func, or_, select
from sqlalchemy.dialects.sqlite import insert

from famtag.store.evidence import is_loose, period, person_is_decided, person_is_empty
from famtag.store.grouping.repeats import is_repeat
from famtag.store.library import Db, get_setting, set_setting
from famtag.store.paths import is_online
from famtag.store.sql import each, scrambled
from famtag.store.tables import (
    embedding,
    face,
    ignored,
    label,
    open_face,
    person,
    rejection,
    tally,
    ungrouped,
)
from famtag.store.vectors import from_blobs

Rows: TypeAlias = NDArray[np.void]  # of FACE_ROW

PAGE = 20_000
RECENT_FACES = 30_000
FACE_ROW = np.dtype(
    [
        ("id", np.int64),
        ("photo", np.int64),
        ("quality", np.float32),
        ("confidence", np.float32),
        ("first", np.float32),  # ordinal days; 0 when no date is evidence
        ("last", np.float32),
        ("collage", np.bool_),
        ("person", np.int64),  # 0 for nobody
        ("confirmed", np.bool_),
        ("missed", np.bool_),
    ]
)


@dataclass(frozen=True)
class Decisions:
    """What the user has said of one person."""

    life: tuple[float, float]  # the first and last ordinal day on which they may have lived
    rejected: frozenset[int]  # face ids


# Owed work


def is_owed(db: Db) -> bool:
    return bool(db.scalar(select(exists().select_from(ungrouped))) or get_setting(db, "likenesses_owed"))


def count_owed(db: Db) -> int:
    return db.execute(select(func.count()).select_from(ungrouped)).scalar_one()


def owed_faces(db: Db) -> list[int]:
    return list(db.scalars(select(ungrouped.c.face_id)))


def owe_everything(db: Db) -> None:
    db.execute(insert(ungrouped).prefix_with("OR IGNORE").from_select(["face_id"], select(face.c.id)))


def owe(db: Db, face_ids: Iterable[int]) -> None:
    present = select(face.c.id).where(face.c.id.in_(each(face_ids)))
    db.execute(insert(ungrouped).prefix_with("OR IGNORE").from_select(["face_id"], present))


def mark_grouped(db: Db, face_ids: Iterable[int]) -> None:
    db.execute(delete(ungrouped).where(ungrouped.c.face_id.in_(each(face_ids))))
    set_setting(db, "likenesses_owed", "yes")


# Faces


def faces_with_mates(db: Db, face_ids: Iterable[int]) -> Rows:
    """These faces and the others in their photos, by id. Ignored faces are left out."""
    other = face.alias()
    return _rows(db, face.c.photo_id.in_(select(other.c.photo_id).where(other.c.id.in_(each(face_ids)))))


def faces_by_id(db: Db, face_ids: Iterable[int]) -> Rows:
    return _rows(db, face.c.id.in_(each(face_ids)))


def _rows(db: Db, which: ColumnElement[bool]) -> Rows:
    query = (
        select(
            face.c.id,
            face.c.photo_id,
            face.c.quality,
            face.c.confidence,
            _ordinal(period.c.earliest),
            _ordinal(period.c.latest),
            period.c.collage,
            func.coalesce(label.c.person_id, 0),
            func.coalesce(label.c.source, "suggested") != "suggested",
            face.c.missed,
        )
        .select_from(face.join(period, period.c.photo_id == face.c.photo_id).outerjoin(label))
        .where(which, ~exists().where(ignored.c.face_id == face.c.id))
        .order_by(face.c.id)
    )
    return np.fromiter(map(tuple, db.execute(query)), FACE_ROW)


def _ordinal(day: ColumnElement[Any]) -> ColumnElement[float]:
    """As `date.toordinal`, or 0."""
    return func.coalesce(func.julianday(day) - func.julianday("0001-01-01") + 1, 0)


def vectors_of(db: Db, face_ids: NDArray[np.int64], dimensions: int) -> NDArray[np.float16]:
    """A row for each of these ascending ids: zeros where the library's model has made no embedding."""
    vectors = np.zeros((len(face_ids), dimensions), np.float16)
    query = select(embedding.c.face_id, embedding.c.vector).where(embedding.c.model == get_setting(db, "model"))
    for start in range(0, len(face_ids), PAGE):
        if page := db.execute(
            query.where(embedding.c.face_id.in_(each(face_ids[start : start + PAGE].tolist())))
        ).all():
            ids, blobs = zip(*page, strict=True)
            vectors[np.searchsorted(face_ids, ids)] = from_blobs(blobs, dimensions)
    return vectors


def loose_faces(db: Db, limit: int) -> list[int]:
    """The latest faces that are nobody's."""
    recent = face.c.id > select(func.max(face.alias().c.id)).scalar_subquery() - RECENT_FACES
    return list(
        db.scalars(select(face.c.id).where(recent, is_loose(face.c.id)).order_by(face.c.id.desc()).limit(limit))
    )


def links(db: Db) -> NDArray[np.void]:
    """Every `face` that has a `person`."""
    rows = db.execute(select(label.c.face_id, label.c.person_id))
    return np.fromiter(map(tuple, rows), [("face", np.int64), ("person", np.int64)])


def faces_of_people(db: Db, person_ids: Iterable[int]) -> list[int]:
    return list(db.scalars(select(label.c.face_id).where(label.c.person_id.in_(each(person_ids)))))


def faces_by_person(db: Db, person_ids: Iterable[int]) -> dict[int, NDArray[np.int64]]:
    """Each one's faces, by rising id. Repeats are left out."""
    query = select(label.c.person_id, func.group_concat(label.c.face_id))
    query = query.where(label.c.person_id.in_(each(person_ids)), ~is_repeat())
    return {
        who: np.sort(np.array(ids.split(","), np.int64)) for who, ids in db.execute(query.group_by(label.c.person_id))
    }


# People


def sizes(db: Db, person_ids: Iterable[int]) -> dict[int, int]:
    """How many faces each of these people has."""
    query = select(tally.c.person_id, tally.c.faces).where(tally.c.person_id.in_(each(person_ids)))
    return {row[0]: row[1] for row in db.execute(query)}


def company(db: Db, person_id: int, count: int) -> list[list[int]]:
    """Who is in each of so many photos of this person, taken from all over the library."""
    some = select(label.c.face_id).where(label.c.person_id == person_id)
    some = some.order_by(scrambled(label.c.face_id)).limit(count)
    photos = db.scalars(select(face.c.photo_id).where(face.c.id.in_(some))).all()
    query = select(func.group_concat(label.c.person_id)).select_from(face.join(label))
    rows = db.scalars(query.where(face.c.photo_id.in_(each(photos))).group_by(face.c.photo_id))
    return [[int(who) for who in row.split(",")] for row in rows]


def owed_sizes(db: Db) -> dict[int, int]:
    """How many of each person's faces grouping has yet to look at."""
    query = select(label.c.person_id, func.count()).where(label.c.face_id.in_(select(ungrouped.c.face_id)))
    return {row[0]: row[1] for row in db.execute(query.group_by(label.c.person_id))}


def with_faces_away(db: Db, person_ids: Iterable[int]) -> set[int]:
    """Those of these people who have a face in an offline photo."""
    query = select(label.c.person_id).join(face).where(label.c.person_id.in_(each(person_ids)))
    return set(db.scalars(query.where(~is_online(face.c.photo_id))))


def decisions(db: Db, person_ids: Iterable[int]) -> dict[int, Decisions | None]:
    """Each of these people, with None for those of whom the user has said nothing."""
    rejected, these = defaultdict(set), each(person_ids)
    for row in db.execute(select(rejection).where(rejection.c.person_id.in_(these))):
        rejected[row.person_id].add(row.face_id)
    query = select(person.c.id, person_is_decided(), _ordinal(person.c.born_earliest), _ordinal(person.c.died_latest))
    return {
        person_id: Decisions((born, died or np.inf), frozenset(rejected[person_id])) if decided else None
        for person_id, decided, born, died in db.execute(query.where(person.c.id.in_(these)))
    }


def suggest(db: Db, people: Mapping[int, int]) -> None:
    """Give these faces to these people, or with 0 to nobody."""
    db.execute(delete(label).where(label.c.face_id.in_(each(people)), label.c.source == "suggested"))
    labels = ({"face_id": face_id, "person_id": who} for face_id, who in people.items() if who)
    while rows := list(islice(labels, PAGE)):
        db.execute(insert(label).values(source="suggested"), rows)
    db.execute(delete(person).where(person_is_empty()))


def ask(db: Db, face_ids: Iterable[int], ties: Mapping[int, tuple[int, int]]) -> None:
    """Replace the "A or B?" questions about these faces."""
    db.execute(delete(open_face).where(open_face.c.face_id.in_(each(face_ids))))
    there = sizes(db, {who for two in ties.values() for who in two}).keys()
    if rows := [{"face_id": one, "a": min(two), "b": max(two)} for one, two in ties.items() if there >= set(two)]:
        db.execute(insert(open_face), rows)


def faces_asked_about(db: Db, person_ids: Collection[int]) -> list[int]:
    about = or_(open_face.c.a.in_(each(person_ids)), open_face.c.b.in_(each(person_ids)))
    return list(db.scalars(select(open_face.c.face_id).where(about)))
