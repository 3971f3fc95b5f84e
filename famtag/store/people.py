"""Looking up people and faces, and writing what the user decides about them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date

from sqlalchemy import delete, exists, func, select, update
from sqlalchemy.dialects.sqlite import insert

from famtag.store.evidence import outside_life, sightings
from famtag.store.library import Db
from famtag.store.sql import each
from famtag.store.tables import (
    collage,
    decided_references,
    different,
    face,
    ignored,
    label,
    person,
    photo_date,
    rejection,
    tagged_person,
    tally,
)


@dataclass(frozen=True)
class Link:
    person_id: int
    source: str


@dataclass(frozen=True)
class Details:
    name: str | None
    gender: str | None
    born_earliest: date | None
    born_latest: date | None
    died_earliest: date | None
    died_latest: date | None
    cover_id: int | None


# Reading


def face_exists(db: Db, face_id: int) -> bool:
    return bool(db.scalar(select(exists().where(face.c.id == face_id))))


def link_of(db: Db, face_id: int) -> Link | None:
    return links_of(db, [face_id]).get(face_id)


def links_of(db: Db, face_ids: Iterable[int]) -> dict[int, Link]:
    rows = db.execute(select(label).where(label.c.face_id.in_(each(face_ids))))
    return {row.face_id: Link(row.person_id, row.source) for row in rows}


def faces_of(db: Db, person_id: int, *, suggested: bool | None = None) -> list[int]:
    query = select(label.c.face_id).where(label.c.person_id == person_id)
    return list(db.scalars(query if suggested is None else query.where((label.c.source == "suggested") == suggested)))


def face_count(db: Db, person_id: int) -> int:
    return db.scalar(select(tally.c.faces).where(tally.c.person_id == person_id)) or 0


def names_of(db: Db, person_ids: Iterable[int]) -> dict[int, str | None]:
    return {
        row.id: row.name
        for row in db.execute(select(person.c.id, person.c.name).where(person.c.id.in_(each(person_ids))))
    }


def all_names(db: Db) -> dict[int, str]:
    return {
        row.id: row.name for row in db.execute(select(person.c.id, person.c.name).where(person.c.name.is_not(None)))
    }


def details_of(db: Db, person_id: int) -> Details:
    columns = [column for column in person.c if column is not person.c.id]
    return Details(**db.execute(select(*columns).where(person.c.id == person_id)).one()._asdict())


def others_than(db: Db, person_id: int) -> dict[int, bool]:
    """Who this person was said not to be, and whether each is their twin."""
    return {row.b: row.twins for row in db.execute(select(different).where(different.c.a == person_id))}


def photos_showing_twice(db: Db, person_id: int, face_ids: Iterable[int]) -> int:
    """In how many of the photos of these faces, collages aside, the person is confirmed more than once."""
    theirs = (label.c.person_id == person_id, label.c.source != "suggested")
    these = select(face.c.photo_id).where(face.c.id.in_(each(face_ids))).except_(select(collage.c.photo_id))
    twice = select(face.c.photo_id).join(label).where(*theirs, face.c.photo_id.in_(these))
    return len(db.execute(twice.group_by(face.c.photo_id).having(func.count() > 1)).all())


def faces_beside(db: Db, person_id: int, other_id: int) -> list[int]:
    """The faces of both people in the photos that they share."""
    first, second = (
        select(face.c.photo_id).join(label).where(label.c.person_id == one) for one in (person_id, other_id)
    )
    both = label.c.person_id.in_((person_id, other_id))
    return list(db.scalars(select(face.c.id).join(label).where(both, face.c.photo_id.in_(first.intersect(second)))))


def confirmed_outside_life(db: Db, person_id: int) -> int:
    """How many photos show the person, by the user's word, before their birth or after their death."""
    query = select(func.count(face.c.photo_id.distinct())).select_from(sightings)
    return db.execute(query.where(person.c.id == person_id, label.c.source != "suggested", outside_life)).scalar_one()


# Writing, inside `journal.editing`


def add_person(db: Db) -> int:
    return int(db.execute(insert(person).returning(person.c.id)).scalar_one())


def set_details(db: Db, person_id: int, details: Details) -> None:
    db.execute(update(person).where(person.c.id == person_id).values(vars(details)))


def confirm(db: Db, face_ids: Iterable[int]) -> None:
    db.execute(
        update(label).where(label.c.face_id.in_(each(face_ids)), label.c.source == "suggested").values(source="user")
    )


def anchor(db: Db, person_id: int) -> None:
    """Confirm the faces of a person with none confirmed, so that a decision about them stays about these faces."""
    theirs = label.c.person_id == person_id
    if not db.scalar(select(exists().where(theirs, label.c.source != "suggested"))):
        possible = select(face.c.id).select_from(sightings).where(theirs, outside_life.is_not(True))
        confirm(db, db.scalars(possible).all())


def assign(db: Db, face_ids: Collection[int], person_id: int) -> None:
    """These faces are this person, whatever was said before."""
    db.execute(delete(ignored).where(ignored.c.face_id.in_(each(face_ids))))
    db.execute(delete(rejection).where(rejection.c.face_id.in_(each(face_ids)), rejection.c.person_id == person_id))
    link = {"person_id": person_id, "source": "user"}
    db.execute(insert(label).on_conflict_do_update(set_=link), [{"face_id": one, **link} for one in face_ids])


def detach(db: Db, face_ids: Collection[int]) -> None:
    """These faces are not the people that they are linked to."""
    these = label.c.face_id.in_(each(face_ids))
    links = select(label.c.face_id, label.c.person_id).where(these)
    db.execute(insert(rejection).prefix_with("OR IGNORE").from_select(["face_id", "person_id"], links))
    db.execute(delete(label).where(these))
    db.execute(update(person).where(person.c.cover_id.in_(each(face_ids))).values(cover_id=None))


def ignore(db: Db, face_ids: Collection[int]) -> int:
    links = select(face.c.id, label.c.person_id, label.c.source).outerjoin(label).where(face.c.id.in_(each(face_ids)))
    count = db.execute(insert(ignored).prefix_with("OR IGNORE").from_select(ignored.c.keys(), links)).rowcount
    db.execute(delete(label).where(label.c.face_id.in_(each(face_ids))))
    db.execute(update(person).where(person.c.cover_id.in_(each(face_ids))).values(cover_id=None))
    return count


def unignore(db: Db, face_ids: Collection[int]) -> int:
    """Those that were confirmed are so again."""
    these = ignored.c.face_id.in_(each(face_ids))
    links = select(ignored).where(these, ignored.c.person_id.is_not(None), ignored.c.source != "suggested")
    db.execute(insert(label).from_select(ignored.c.keys(), links))
    return db.execute(delete(ignored).where(these)).rowcount


def set_different(db: Db, a: int, b: int, *, twins: bool) -> None:
    rows = [{"a": a, "b": b, "twins": twins}, {"a": b, "b": a, "twins": twins}]
    db.execute(insert(different).on_conflict_do_update(set_={"twins": twins}), rows)


def absorb(db: Db, person_id: int, into: int) -> None:
    """Make every decision about one person a decision about the other, and delete the first."""
    for column in (*decided_references(person), tagged_person.c.person_id):
        # Rows that would repeat another, or relate a person to themself, stay behind and go with the person.
        db.execute(update(column.table).prefix_with("OR IGNORE").where(column == person_id).values({column: into}))
    db.execute(delete(person).where(person.c.id == person_id))
    linked = exists().where(label.c.face_id == rejection.c.face_id, label.c.person_id == into)
    db.execute(delete(rejection).where(rejection.c.person_id == into, linked))


def set_photo_dates(db: Db, photo_ids: Collection[int], dates: tuple[date, date] | None) -> None:
    days = dict(zip(("earliest", "latest"), dates or (None, None), strict=True))
    db.execute(insert(photo_date).on_conflict_do_update(set_=days), [{"photo_id": one, **days} for one in photo_ids])


def clear_photo_dates(db: Db, photo_ids: Collection[int]) -> None:
    db.execute(delete(photo_date).where(photo_date.c.photo_id.in_(each(photo_ids))))


def set_collage(db: Db, photo_ids: Collection[int], marked: bool) -> None:
    if marked:
        db.execute(insert(collage).prefix_with("OR IGNORE").from_select(["photo_id"], each(photo_ids)))
    else:
        db.execute(delete(collage).where(collage.c.photo_id.in_(each(photo_ids))))
