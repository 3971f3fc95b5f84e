"""Conditions that edits, listings and grouping must agree on."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Date, Table, and_, case, exists, func, or_, select, type_coerce

from famtag.store.tables import (
    collage,
    decided_references,
    different,
    face,
    ignored,
    label,
    person,
    photo,
    photo_date,
    rejected_relation,
    rejection,
    tally,
)


def _day(decided: ColumnElement[object]) -> ColumnElement[object]:
    from_camera = and_(~photo.c.scanned, collage.c.photo_id.is_(None))
    return type_coerce(
        case((photo_date.c.photo_id.is_not(None), decided), (from_camera, func.date(photo.c.taken))), Date
    )


# A row for every photo: the days within which its sitters were photographed, or nulls. The user's word comes first.
# The date in a scan, a photo of a print or a collage says when the copy was made, which is no evidence.
period = (
    select(
        photo.c.id.label("photo_id"),
        _day(photo_date.c.earliest).label("earliest"),
        _day(photo_date.c.latest).label("latest"),
        collage.c.photo_id.is_not(None).label("collage"),
    )
    .select_from(photo.outerjoin(photo_date).outerjoin(collage))
    .subquery("period")
)

# Each face that has a person, with that person and the period of its photo; and a condition on them.
sightings = (
    face.join(label).join(person, person.c.id == label.c.person_id).join(period, period.c.photo_id == face.c.photo_id)
)
outside_life = (period.c.latest < person.c.born_earliest) | (period.c.earliest > person.c.died_latest)


def is_loose(face_id: ColumnElement[int]) -> ColumnElement[bool]:
    """The face is nobody's, and not ignored."""
    return ~or_(*(exists().where(table.c.face_id == face_id) for table in (label, ignored)))


def is_mentioned(table: Table, *, but_for: Collection[Table] = ()) -> ColumnElement[bool]:
    """For a query on `table`: some decision refers to the row."""
    return or_(
        *(
            exists().where(column == table.c.id, *([label.c.source != "suggested"] if column.table is label else []))
            for column in decided_references(table)
            if column.table not in but_for
        )
    )


def person_is_decided(*, but_for: Collection[Table] = ()) -> ColumnElement[bool]:
    """For a query on `person`: the user has said something about them, so they stay even with no face."""
    details = [column.is_not(None) for column in person.c if column is not person.c.id]
    return or_(*details, is_mentioned(person, but_for=(ignored, *but_for)))


def person_is_listed() -> ColumnElement[bool]:
    """For a query on `person`: they have a face, or more is decided about them than who they are not."""
    return or_(
        exists().where(label.c.person_id == person.c.id),
        person_is_decided(but_for=(rejection, different, rejected_relation)),
    )


def person_is_empty() -> ColumnElement[bool]:
    """For a query on `person`: nothing to keep. Who they are not matters while they have ignored faces."""
    may_return = exists().where(ignored.c.person_id == person.c.id)
    faceless = person.c.id.in_(select(tally.c.person_id).where(tally.c.faces == 0))  # spares a look at everybody
    return and_(faceless, ~person_is_listed(), ~and_(may_return, person_is_decided()))
