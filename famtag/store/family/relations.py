"""Relations that the user confirmed or rejected. A key is (a, b, kind), in the order that the table describes."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from sqlalchemy import ColumnElement, FromClause, Table, and_, delete, exists, func, or_, select, update
from sqlalchemy.dialects.sqlite import insert

from famtag.store.library import Db
from famtag.store.sql import Rows, add_rows
from famtag.store.tables import claim, different, person, rejected_relation, relation

Key: TypeAlias = tuple[int, int, str]


def confirmed(db: Db) -> Rows:
    """With id, a, b, kind and nature. One that an edit has just added has no id until the edit ends."""
    return db.execute(select(_id().label("id"), relation).order_by("id")).all()


def rejected(db: Db) -> list[Key]:
    return [tuple(row) for row in db.execute(select(rejected_relation))]


def claim_with_id(db: Db, claim_id: int) -> Key | None:
    row = db.execute(select(claim.c.a, claim.c.b, claim.c.kind).where(claim.c.id == claim_id)).first()
    return row and tuple(row)


def details(db: Db) -> Rows:
    """The people of whom a gender or a date is known."""
    columns = (person.c.gender, person.c.born_earliest, person.c.born_latest, person.c.died_latest)
    return db.execute(select(person.c.id, *columns).where(or_(*(one.is_not(None) for one in columns)))).all()


def different_people(db: Db) -> dict[tuple[int, int], bool]:
    """Whether each pair are twins."""
    return {(row.a, row.b): row.twins for row in db.execute(select(different).where(different.c.a < different.c.b))}


def same_key(table: FromClause) -> ColumnElement[bool]:
    return and_(claim.c.a == table.c.a, claim.c.b == table.c.b, claim.c.kind == table.c.kind)


def _id() -> ColumnElement[int]:
    """Of a relation. One that was confirmed the other way round keeps its proposal's, unless both ways are stated."""
    other = relation.alias()
    is_taken = exists().where(same_key(other)).correlate(claim)
    turned = and_(claim.c.a == relation.c.b, claim.c.b == relation.c.a, claim.c.kind == relation.c.kind, ~is_taken)
    ids = (select(claim.c.id).where(key).correlate(relation).scalar_subquery() for key in (same_key(relation), turned))
    return func.coalesce(*ids)


# Writing, inside `journal.editing`


def add(db: Db, key: Key, nature: str | None) -> None:
    db.execute(delete(rejected_relation).where(_is(rejected_relation, key)))
    db.execute(insert(relation).values((*key, nature)).on_conflict_do_update(set_={"nature": nature}))


def add_all(db: Db, links: Iterable[tuple[int, int, str, str | None]]) -> None:
    """Each a key and a nature."""
    add_rows(db, relation, links)


def remove(db: Db, key: Key) -> None:
    db.execute(delete(relation).where(_is(relation, key)))


def reject(db: Db, key: Key) -> None:
    db.execute(insert(rejected_relation).values(key).on_conflict_do_nothing())


def reject_all(db: Db, keys: Iterable[Key]) -> None:
    """But for those that are confirmed."""
    stated = {tuple(row[:3]) for row in db.execute(select(relation))}
    add_rows(db, rejected_relation, (key for key in keys if key not in stated))


def put_in_order(db: Db, kinds: Sequence[str]) -> None:
    """After a merge: in these kinds of relation the lower id comes first again."""
    for table in (relation, rejected_relation):
        backwards = (table.c.kind.in_(kinds), table.c.a > table.c.b)
        db.execute(update(table).prefix_with("OR IGNORE").where(*backwards).values(a=table.c.b, b=table.c.a))
        db.execute(delete(table).where(*backwards))


def give_ids(db: Db) -> None:
    """To the relations that were never proposed."""
    new = select(relation.c.a, relation.c.b, relation.c.kind).where(_id().is_(None))
    db.execute(insert(claim).from_select(["a", "b", "kind"], new))


def _is(table: Table, key: Key) -> ColumnElement[bool]:
    return and_(*(table.c[name] == value for name, value in zip(("a", "b", "kind"), key, strict=True)))
