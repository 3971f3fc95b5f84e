"""What the user has said about a few people and their relations, however large the family."""

import json
from collections.abc import Iterable

from sqlalchemy import bindparam, func, or_, select

from famtag.store.family.relations import Key
from famtag.store.library import Db
from famtag.store.sql import Rows, each
from famtag.store.tables import different, person, rejected_relation, relation

# A walk through a tree asks thousands of times, so these are built once.
PEOPLE = select(func.json_each(bindparam("people")).table_valued("value").c.value)
_LINKS = select(relation).where(relation.c.a.in_(PEOPLE) | relation.c.b.in_(PEOPLE))
_LIFE = select(person.c.born_earliest, person.c.born_latest, person.c.died_latest).where(person.c.id == bindparam("id"))


def as_people(person_ids: Iterable[int]) -> dict[str, str]:
    """The parameters of a query that uses PEOPLE."""
    return {"people": json.dumps(list(person_ids))}


def links_of(db: Db, person_ids: Iterable[int]) -> Rows:
    """With a, b, kind and nature."""
    return db.execute(_LINKS, as_people(person_ids)).all()


def life_of(db: Db, person_id: int) -> Rows:
    """The earliest and latest day of birth and the latest of death; nothing for someone who has gone."""
    return db.execute(_LIFE, {"id": person_id}).first() or ()


def details_of(db: Db, person_ids: Iterable[int]) -> Rows:
    """Those of them of whom a gender or a birth is known."""
    known = or_(person.c.gender.is_not(None), person.c.born_earliest.is_not(None))
    query = select(person.c.id, person.c.gender, person.c.born_earliest, person.c.born_latest)
    return db.execute(query.where(person.c.id.in_(each(person_ids)), known)).all()


def rejected_among(db: Db, person_ids: Iterable[int]) -> list[Key]:
    rows = db.execute(select(rejected_relation).where(rejected_relation.c.a.in_(each(person_ids))))
    return [tuple(row) for row in rows]


def different_among(db: Db, person_ids: Iterable[int]) -> dict[tuple[int, int], bool]:
    """Whether each pair are twins."""
    rows = db.execute(select(different).where(different.c.a.in_(each(person_ids)), different.c.a < different.c.b))
    return {(row.a, row.b): row.twins for row in rows}
