"""The queries behind the review page. None of them goes through all the library's faces."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, exists, func, or_, select, true

from famtag.store.evidence import is_loose, period, person_is_listed
from famtag.store.family.relations import same_key
from famtag.store.library import Db
from famtag.store.sql import Rows, each, scrambled
from famtag.store.tables import claim, face, ignored, label, open_face, person, relation, tally, ungrouped

SEARCHED_FACES = 100_000  # at a time, for those that are nobody's
SAMPLED_FACES = 2000  # of one person, for their years and their company

# People


def _shown(which: str) -> ColumnElement[bool]:
    has_faces = tally.c.faces > 0
    return {
        "everyone": has_faces | person_is_listed(),
        "unnamed": person.c.name.is_(None) & has_faces,
        "named": person.c.name.is_not(None),
        # Whatever the user says about someone confirms their faces.
        "strangers": (tally.c.photos == 1) & (tally.c.suggested == tally.c.faces) & person.c.name.is_(None),
    }[which]


def _people() -> Select[*tuple[Any, ...]]:
    return select(person, tally.c.faces, tally.c.photos, tally.c.suggested).join(tally)


def people_after(
    db: Db, which: str, after: tuple[int, int] | None, limit: int, among: Iterable[int] | None = None
) -> Rows:
    """Most photographed first. `after` is the count of photos and the id of the last person on the page before."""
    query = _people().where(_shown(which))
    if after:
        photos, person_id = after
        query = query.where((tally.c.photos < photos) | ((tally.c.photos == photos) & (person.c.id > person_id)))
    if among is not None:
        query = query.where(person.c.id.in_(each(among)))
    return db.execute(query.order_by(tally.c.photos.desc(), person.c.id).limit(limit)).all()


def count_people(db: Db, groups: Sequence[str]) -> dict[str, int]:
    counts = select(*(func.count().filter(_shown(which)) for which in groups)).select_from(person.join(tally))
    return dict(zip(groups, db.execute(counts).one(), strict=True))


def has_more_people_than(db: Db, count: int) -> bool:
    return db.scalar(select(person.c.id).offset(count).limit(1)) is not None


def faces_of_strangers(db: Db) -> list[int]:
    strangers = select(person.c.id).join(tally).where(_shown("strangers"))
    return list(db.scalars(select(label.c.face_id).where(label.c.person_id.in_(strangers))))


def people_by_id(db: Db, person_ids: Iterable[int]) -> Rows:
    return db.execute(_people().where(person.c.id.in_(each(person_ids)))).all()


def most_photographed_first(db: Db, person_ids: Iterable[int]) -> list[int]:
    these = select(tally.c.person_id).where(tally.c.person_id.in_(each(person_ids)))
    return list(db.scalars(these.order_by(tally.c.photos.desc(), tally.c.person_id)))


# Faces


def _faces() -> Select[*tuple[Any, ...]]:
    columns = (face.c.id, face.c.photo_id, label.c.source, period.c.earliest, period.c.latest)
    return select(*columns).select_from(face.join(period, period.c.photo_id == face.c.photo_id).outerjoin(label))


def faces_by_id(db: Db, face_ids: Iterable[int]) -> Rows:
    """With id, photo_id, source, and the earliest and latest day of the photo."""
    return db.execute(_faces().where(face.c.id.in_(each(face_ids)))).all()


def face_ids(db: Db, person_id: int, *, suggested: bool) -> list[int]:
    """A person's suggested or confirmed faces. As one string, 50,000 come in a third of the time that rows take."""
    theirs = (label.c.person_id == person_id, (label.c.source == "suggested") == suggested)
    found: list[int] = json.loads(
        db.execute(select(func.json_group_array(label.c.face_id)).where(*theirs)).scalar_one()
    )
    return found


def _sample(person_id: int, size: int, among: int) -> ColumnElement[bool]:
    """For a query on `label`: about `size` of a person's faces. The index alone picks them, and always the same."""
    return (label.c.person_id == person_id) & (scrambled(label.c.face_id) * among < size * 2**32)


def sampled_faces(db: Db, person_id: int, size: int, among: int) -> list[int]:
    """About `size` faces of a person who has `among`."""
    return list(db.scalars(select(label.c.face_id).where(_sample(person_id, size, among))))


def best_of_each_year(db: Db, person_id: int, among: int) -> list[int]:
    """Faces of a person who has `among`, the earliest first."""
    year = func.strftime("%Y", period.c.earliest)
    # Beside max(), SQLite gives the other columns of the row that has it.
    query = _faces().with_only_columns(face.c.id, func.max(face.c.quality))
    query = query.where(_sample(person_id, SAMPLED_FACES, among), period.c.earliest.is_not(None))
    return list(db.scalars(query.group_by(year).order_by(year)))


def photos_together(db: Db, person_id: int, among: int, other_id: int, limit: int) -> list[int]:
    """Some photos that a person who has `among` faces shares with another, collages aside."""
    mate, link = face.alias(), label.alias()
    whose = select(link.c.person_id).where(link.c.face_id == mate.c.id).correlate(mate).scalar_subquery()
    beside = exists().where(mate.c.photo_id == face.c.photo_id, whose == other_id).correlate(face)
    query = _faces().with_only_columns(face.c.photo_id).distinct()
    query = query.where(_sample(person_id, SAMPLED_FACES, among), beside, ~period.c.collage)
    return list(db.scalars(query.limit(limit)))


def ignored_faces(db: Db, before: int | None, limit: int) -> tuple[list[int], int | None]:
    """The latest first, and the `before` of the next page if there is one."""
    query = select(ignored.c.face_id).where(ignored.c.face_id < before if before else true())
    found = list(db.scalars(query.order_by(ignored.c.face_id.desc()).limit(limit)))
    return found, found[-1] if len(found) == limit else None


def loose_faces(db: Db, before: int | None, limit: int) -> tuple[list[int], int | None]:
    """The same for faces that are nobody's. A page can be short, or empty, and yet not the last."""
    before = before or (db.scalar(select(func.max(face.c.id))) or 0) + 1
    lowest = before - SEARCHED_FACES
    query = select(face.c.id).where(face.c.id < before, face.c.id >= lowest, is_loose(face.c.id))
    found = list(db.scalars(query.order_by(face.c.id.desc()).limit(limit)))
    return found, found[-1] if len(found) == limit else lowest if lowest > 1 else None


def faces_are_waiting(db: Db) -> bool:
    """Whether a scan has found faces that grouping has yet to look at."""
    latest = select(ungrouped.c.face_id).order_by(ungrouped.c.face_id.desc()).limit(SAMPLED_FACES).subquery()
    return bool(db.scalar(select(latest.c.face_id).where(is_loose(latest.c.face_id)).limit(1)))


# Relations


def confirmed_about(db: Db, person_ids: Iterable[int]) -> Rows:
    """With id, a, b, kind and nature."""
    these = each(person_ids)
    query = select(claim.c.id, relation).join(claim, same_key(relation))
    return db.execute(query.where(relation.c.a.in_(these) | relation.c.b.in_(these)).order_by(claim.c.id)).all()


def some_related(db: Db, limit: int) -> list[int]:
    return list(db.scalars(select(relation.c.a).limit(limit)))


# "A or B?"


def _open_faces(person_id: int | None) -> Select[int, int, int]:
    return select(open_face).where(or_(open_face.c.a == person_id, open_face.c.b == person_id) if person_id else true())


def first_open_face(db: Db, person_id: int | None, skip: Iterable[int]) -> tuple[int, int, int] | None:
    """A face and the two people that it fits. Those about the same two come one after another."""
    query = _open_faces(person_id).where(open_face.c.face_id.not_in(each(skip)))
    row = db.execute(query.order_by(open_face.c.a, open_face.c.b, open_face.c.face_id).limit(1)).first()
    return (row.face_id, row.a, row.b) if row else None


def count_open_faces(db: Db, person_id: int | None = None) -> int:
    return db.execute(select(func.count()).select_from(_open_faces(person_id).subquery())).scalar_one()
