"""What grouping would like to ask: whether two people are one, and which of two a face is."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import ColumnElement, Select, delete, exists, func, or_, select
from sqlalchemy.dialects.sqlite import insert

from famtag.store.evidence import outside_life, period
from famtag.store.library import Db
from famtag.store.sql import each
from famtag.store.tables import different, face, label, merge_suggestion, open_face, person, rejection, relation, tally


def replace_merges(db: Db, person_ids: Iterable[int], merges: Mapping[tuple[int, int], float]) -> None:
    """Replace the suggestions about these people. The first of a pair is the one with fewer faces."""
    these = each(person_ids)
    db.execute(delete(merge_suggestion).where(merge_suggestion.c.a.in_(these) | merge_suggestion.c.b.in_(these)))
    there = set(db.scalars(select(person.c.id).where(person.c.id.in_(each({who for pair in merges for who in pair})))))
    if rows := [{"a": a, "b": b, "probability": p} for (a, b), p in merges.items() if a in there and b in there]:
        db.execute(insert(merge_suggestion), rows)


def merges(db: Db, person_id: int | None = None, *, limit: int | None = None) -> list[tuple[int, int, float]]:
    """All or one person's, likeliest first. What rules a merge out is checked here, so that an edit counts at once."""
    a, b = merge_suggestion.c.a, merge_suggestion.c.b
    ruled_out = or_(
        exists().where(different.c.a == a, different.c.b == b),
        *(
            test(one, other)
            for one, other in ((a, b), (b, a))
            for test in (_related, _faceless, _rejects, _out_of_life)
        ),
        _photos_together(a, b).exists(),
    )
    query = select(a, b, merge_suggestion.c.probability).where(~ruled_out)
    if person_id:
        query = query.where((a == person_id) | (b == person_id))
    return [tuple(row) for row in db.execute(query.order_by(merge_suggestion.c.probability.desc(), a, b).limit(limit))]


def open_faces(db: Db, *, limit: int | None = None) -> list[tuple[int, int, int]]:
    """Each face with the two people that it fits."""
    return [
        tuple(row)
        for row in db.execute(
            select(open_face).order_by(open_face.c.a, open_face.c.b, open_face.c.face_id).limit(limit)
        )
    ]


def twins(db: Db) -> set[tuple[int, int]]:
    pairs = db.execute(select(different).where(different.c.twins, different.c.a < different.c.b))
    return {(row.a, row.b) for row in pairs}


def photos_together(db: Db, fewer: int, more: int) -> int:
    return db.execute(select(func.count()).select_from(_photos_together(fewer, more).subquery())).scalar_one()


def _photos_together(fewer: ColumnElement[int] | int, more: ColumnElement[int] | int) -> Select[Any]:
    """Starts from the faces of the first person, however many the second has."""
    mate = face.alias()
    beside = exists().where(mate.c.photo_id == face.c.photo_id, _person_of(mate.c.id) == more).correlate_except(mate)
    return _photos_of(fewer).where(beside, ~period.c.collage)


def _photos_of(who: ColumnElement[int] | int) -> Select[Any]:
    faces = label.join(face).join(period, period.c.photo_id == face.c.photo_id)
    return select(face.c.photo_id).select_from(faces).where(label.c.person_id == who).correlate_except(faces)


def _person_of(face_id: ColumnElement[int]) -> ColumnElement[int]:
    link = label.alias()
    return select(link.c.person_id).where(link.c.face_id == face_id).correlate_except(link).scalar_subquery()


def _related(one: ColumnElement[int], other: ColumnElement[int]) -> ColumnElement[bool]:
    return exists().where(relation.c.a == one, relation.c.b == other)


def _faceless(one: ColumnElement[int], _other: ColumnElement[int]) -> ColumnElement[bool]:
    return exists().where(tally.c.person_id == one, tally.c.faces == 0)


def _rejects(one: ColumnElement[int], other: ColumnElement[int]) -> ColumnElement[bool]:
    return exists().where(rejection.c.person_id == one, _person_of(rejection.c.face_id) == other)


def _out_of_life(one: ColumnElement[int], other: ColumnElement[int]) -> ColumnElement[bool]:
    """Some face of the second is dated outside the life of the first."""
    dated = person.c.born_earliest.is_not(None) | person.c.died_latest.is_not(None)
    return exists().where(person.c.id == one, dated, _photos_of(other).where(outside_life).exists())
