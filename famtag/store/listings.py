"""The queries behind the listings."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from sqlalchemy import ColumnElement, FromClause, Table, distinct, exists, func, select

from famtag.store.evidence import period, person_is_listed
from famtag.store.library import Db
from famtag.store.paths import is_online
from famtag.store.sql import Rows, each
from famtag.store.tables import (
    crop,
    face,
    file,
    ignored,
    label,
    merge_suggestion,
    open_face,
    person,
    photo,
    photo_date,
    tally,
    ungrouped,
)

PORTRAITS_COMPARED = 100


@dataclass(frozen=True)
class Totals:
    photos: int = 0
    offline: int = 0
    unreadable: int = 0
    faces: int = 0
    suggested: int = 0
    unassigned: int = 0
    ignored: int = 0
    people: int = 0
    named: int = 0
    grouping_owed: bool = False
    unsure: bool = False  # grouping has left questions


def _is_listed() -> ColumnElement[bool]:
    """For a query that joins the tally, which answers for nearly everybody."""
    return (tally.c.faces > 0) | person_is_listed()


def totals(db: Db) -> Totals:
    def count(table: FromClause, *conditions: ColumnElement[bool]) -> int:
        return db.execute(select(func.count()).select_from(table).where(*conditions)).scalar_one()

    def any_in(table: Table) -> bool:
        return bool(db.scalar(select(exists().select_from(table))))

    away = select(func.count(distinct(file.c.photo_id))).where(file.c.state > 0, ~is_online(file.c.photo_id))
    linked, suggested = db.execute(select(func.total(tally.c.faces), func.total(tally.c.suggested))).one()
    faces, set_aside = count(face), count(ignored)
    return Totals(
        photos=count(photo),
        offline=db.execute(away).scalar_one(),
        unreadable=count(file, file.c.problem.is_not(None)),
        faces=faces,
        suggested=int(suggested),
        unassigned=faces - int(linked) - set_aside,
        ignored=set_aside,
        people=count(person.join(tally), _is_listed()),
        named=count(person, person.c.name.is_not(None)),
        grouping_owed=any_in(ungrouped),
        unsure=any_in(open_face) or any_in(merge_suggestion),
    )


def people(db: Db, person_id: int | None = None, *, limit: int | None = None) -> Rows:
    """Most photographed first."""
    query = select(person, tally.c.faces, tally.c.photos, tally.c.suggested).join(tally)
    query = query.where(_is_listed() if person_id is None else person.c.id == person_id)
    return db.execute(query.order_by(tally.c.photos.desc(), person.c.id).limit(limit)).all()


def most_photographed_unnamed(db: Db) -> int | None:
    unnamed = select(person.c.id).join(tally).where(person.c.name.is_(None), _is_listed())
    return db.scalars(unnamed.order_by(tally.c.photos.desc(), person.c.id).limit(1)).first()


def faces(
    db: Db,
    *,
    face_ids: Sequence[int] | None = None,
    person_id: int | None = None,
    photo_id: int | None = None,
    only: str | None = None,
    limit: int | None = None,
) -> Rows:
    """`only` is "suggested", "unassigned" or "ignored". Ignored faces are left out unless so asked for, or by id."""
    is_ignored = exists().where(ignored.c.face_id == face.c.id)
    listed = file.alias()
    first_file = select(file.c.id).where(file.c.photo_id == face.c.photo_id).order_by(file.c.state, file.c.id).limit(1)
    query = (
        select(face, listed.c.path, listed.c.state, label.c.person_id, label.c.source, person.c.name)
        .add_columns(is_ignored.label("ignored"))
        .select_from(face.outerjoin(label).outerjoin(person, person.c.id == label.c.person_id))
        .outerjoin(listed, listed.c.id == first_file.correlate(face).scalar_subquery())
    )
    for column, wanted in ((label.c.person_id, person_id), (face.c.photo_id, photo_id)):
        if wanted is not None:
            query = query.where(column == wanted)
    if face_ids is not None:
        query = query.where(face.c.id.in_(each(face_ids)))
    elif only == "ignored":
        query = query.where(face.c.id.in_(select(ignored.c.face_id)))
    else:
        query = query.where(~is_ignored)
    if only == "suggested":
        query = query.where(label.c.source == "suggested")
    elif only == "unassigned":
        query = query.where(label.c.face_id.is_(None))
    return db.execute(query.order_by(face.c.id if photo_id is None else face.c.left).limit(limit)).all()


def photo_ids(
    db: Db, person_ids: Sequence[int], *, since: date | None, until: date | None, undated: bool, limit: int | None
) -> list[int]:
    """Photos that show all these people and may lie within the dates, in the order in which they were added."""
    query = select(photo.c.id)
    for person_id in person_ids:
        query = query.where(photo.c.id.in_(select(face.c.photo_id).join(label).where(label.c.person_id == person_id)))
    dated = [
        *([period.c.latest >= since] if since else []),
        *([period.c.earliest <= until] if until else []),
        *([period.c.earliest.is_(None)] if undated else []),
    ]
    if dated:
        query = query.join(period, period.c.photo_id == photo.c.id).where(*dated)
    return list(db.scalars(query.order_by(photo.c.id).limit(limit)))


def photos(db: Db, ids: Sequence[int]) -> Rows:
    query = (
        select(photo.c.id, photo.c.width, photo.c.height, photo.c.taken, period.c.earliest, period.c.latest)
        .add_columns(period.c.collage, exists().where(photo_date.c.photo_id == photo.c.id).label("dated_by_user"))
        .join(period, period.c.photo_id == photo.c.id)
    )
    return db.execute(query.where(photo.c.id.in_(each(ids))).order_by(photo.c.id)).all()


def files_in(db: Db, ids: Sequence[int]) -> Rows:
    """Of each photo, online paths first."""
    query = select(file.c.photo_id, file.c.path, file.c.state).where(file.c.photo_id.in_(each(ids)))
    return db.execute(query.order_by(file.c.photo_id, file.c.state, file.c.id)).all()


def face_counts(db: Db, ids: Sequence[int]) -> dict[int, int]:
    """Of each photo with faces that are not ignored."""
    query = select(face.c.photo_id, func.count()).group_by(face.c.photo_id)
    query = query.where(face.c.photo_id.in_(each(ids)), ~exists().where(ignored.c.face_id == face.c.id))
    return {row[0]: row[1] for row in db.execute(query)}


def names_in(db: Db, ids: Sequence[int]) -> Rows:
    """A row for each face with a name, left to right."""
    query = select(face.c.photo_id, person.c.name).select_from(
        face.join(label).join(person, person.c.id == label.c.person_id)
    )
    query = query.where(face.c.photo_id.in_(each(ids)), person.c.name.is_not(None))
    return db.execute(query.order_by(face.c.photo_id, face.c.left)).all()


def crops(db: Db, face_ids: Sequence[int]) -> dict[int, bytes]:
    return {row.face_id: row.webp for row in db.execute(select(crop).where(crop.c.face_id.in_(each(face_ids))))}


def portraits(db: Db, person_ids: Sequence[int]) -> dict[int, int]:
    """The face that stands for each person who has one: their cover, or else a good one, confirmed if possible."""
    some = select(label.c.face_id).where(label.c.person_id == person.c.id).order_by(label.c.source.desc())
    theirs = select(face.c.id).where(face.c.id.in_(some.limit(PORTRAITS_COMPARED).correlate(person)))
    best = theirs.order_by(face.c.quality.desc(), face.c.pixels.desc()).limit(1).scalar_subquery()
    query = select(person.c.id, func.coalesce(person.c.cover_id, best)).where(person.c.id.in_(each(person_ids)))
    return {person_id: face_id for person_id, face_id in db.execute(query) if face_id}
