"""What follows from an edit or its undoing: suggestions that it rules out go, and derived data is owed a look."""

from typing import Any

from sqlalchemy import Column, ColumnElement, Select, delete, exists, func, or_, select
from sqlalchemy.dialects.sqlite import insert

from famtag.store.evidence import outside_life, period, person_is_empty, sightings
from famtag.store.family.relations import give_ids
from famtag.store.library import Db
from famtag.store.sql import each
from famtag.store.tables import (
    change,
    collage,
    different,
    face,
    ignored,
    label,
    merge_suggestion,
    open_face,
    person,
    photo_date,
    rejected_relation,
    rejection,
    relation,
    ungrouped,
    unweighed,
)
from famtag.store.tagging.tags import read_lost_names_again

LIFE = ("born_earliest", "born_latest", "died_earliest", "died_latest")


def settle(db: Db, edit_id: int) -> None:
    def values(column: Column[int], *conditions: ColumnElement[bool]) -> set[int]:
        """What the column held, before and after, in the rows that the edit changed."""
        query = select(_value("before", column.name), _value("after", column.name))
        query = query.where(change.c.edit_id == edit_id, change.c.table_name == column.table.name, *conditions)
        return {value for row in db.execute(query) for value in row if value is not None}

    photos = values(photo_date.c.photo_id) | values(collage.c.photo_id)
    people = values(different.c.a) | values(person.c.id, _changed(*LIFE))
    doubted = values(label.c.face_id, _changed("person_id")) | values(ignored.c.face_id) | values(rejection.c.face_id)
    doubted.update(db.scalars(select(face.c.id).where(face.c.photo_id.in_(each(photos)))))
    doubted.update(
        db.scalars(select(label.c.face_id).where(label.c.source == "suggested", label.c.person_id.in_(each(people))))
    )

    touched = select(face.c.photo_id).where(face.c.id.in_(each(doubted | values(label.c.face_id))))
    ruled_out = set(db.scalars(_impossible(doubted).where(face.c.photo_id.in_(touched))))
    db.execute(delete(label).where(label.c.face_id.in_(each(ruled_out))))
    owed = select(face.c.id).where(face.c.id.in_(each(doubted | ruled_out)))
    db.execute(insert(ungrouped).prefix_with("OR IGNORE").from_select(["face_id"], owed))

    related = values(person.c.id, _changed("gender", *LIFE)).union(
        *(values(table.c[end]) for table in (relation, rejected_relation, different) for end in "ab")
    )
    there = select(person.c.id).where(person.c.id.in_(each(related)))
    db.execute(insert(unweighed).prefix_with("OR IGNORE").from_select(["person_id"], there))
    give_ids(db)
    read_lost_names_again(db, values(person.c.id, _changed("name"), _value("after", "name").is_not(None)))


def tidy(db: Db) -> None:
    """Delete people of whom nothing is left, and questions that have been answered."""
    db.execute(delete(person).where(person_is_empty()))
    answered = (
        exists().where(label.c.face_id == open_face.c.face_id),
        exists().where(ignored.c.face_id == open_face.c.face_id),
    )
    db.execute(delete(open_face).where(or_(*answered)))
    apart = exists().where(different.c.a == merge_suggestion.c.a, different.c.b == merge_suggestion.c.b)
    related = (
        exists().where(relation.c.a == merge_suggestion.c[a], relation.c.b == merge_suggestion.c[b])
        for a, b in ("ab", "ba")
    )
    db.execute(delete(merge_suggestion).where(or_(apart, *related)))


def _impossible(doubted: set[int]) -> Select[Any]:
    """Suggested faces that decisions contradict. One in doubt also gives way to another suggestion in its photo."""
    other_face, other = face.alias(), label.alias()
    stronger = (other.c.source != "suggested") | face.c.id.in_(each(doubted))
    # A subquery, so that SQLite starts from the photo's few faces and not from the person's many.
    person_there = select(other.c.person_id).where(other.c.face_id == other_face.c.id, stronger)
    twice = exists().where(
        other_face.c.photo_id == face.c.photo_id,
        other_face.c.id != face.c.id,
        person_there.correlate(other_face, face).scalar_subquery() == label.c.person_id,
    )
    return (
        select(face.c.id)
        .select_from(sightings)
        .where(label.c.source == "suggested")
        .where(
            exists().where(ignored.c.face_id == face.c.id)
            | exists().where(rejection.c.face_id == face.c.id, rejection.c.person_id == person.c.id)
            | (twice & ~period.c.collage)
            | outside_life
        )
    )


def _changed(*columns: str) -> ColumnElement[bool]:
    return or_(*(_value("before", column).is_distinct_from(_value("after", column)) for column in columns))


def _value(side: str, column: str) -> ColumnElement[Any]:
    return func.json_extract(change.c[side], f"$.{column}")
