"""People in bulk, with their ids and their imported families, for exchanging trees."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, exists, func, literal, select, update
from sqlalchemy.dialects.sqlite import insert

from famtag.formats.gedcom.model import UID, Family
from famtag.store.evidence import period, person_is_decided, sightings
from famtag.store.library import Db
from famtag.store.people import Details
from famtag.store.sql import add_rows, each
from famtag.store.tables import identifier, label, member, person, person_uid, stated


class Stated(NamedTuple):
    xref: str = ""
    name: str = ""
    born: str = ""
    died: str = ""


def decided_people(db: Db) -> dict[int, Details]:
    """All of whom the user has said anything."""
    return {row[0]: Details(*row[1:]) for row in db.execute(select(person).where(person_is_decided()))}


def statements(db: Db) -> dict[int, Stated]:
    return {row[0]: Stated(*row[1:]) for row in db.execute(select(stated))}


def identifiers(db: Db) -> defaultdict[int, list[tuple[str, str]]]:
    found = defaultdict(list)
    for person_id, tag, value in db.execute(select(identifier)):
        found[person_id].append((tag, value))
    return found


def uids(db: Db) -> dict[int, str]:
    """Of all who were ever exported, some of whom may be gone."""
    return {row.person_id: row.uid for row in db.execute(select(person_uid))}


def years_seen(db: Db) -> dict[int, tuple[date, date]]:
    """For those confirmed in dated photos: a day by which they were born, and one until which they lived."""
    query = select(person.c.id, func.min(period.c.latest), func.max(period.c.earliest)).select_from(sightings)
    query = query.where(label.c.source != "suggested", period.c.earliest.is_not(None)).group_by(person.c.id)
    return {person_id: (first, last) for person_id, first, last in db.execute(query)}


def families(db: Db) -> dict[int, Family]:
    found: defaultdict[int, Family] = defaultdict(lambda: Family((None, None)))
    for who, number, place, to_first, to_second in db.execute(select(member).order_by(member.c.family, member.c.place)):
        family = found[number]
        if place > 1:
            family.children[who] = (to_first, to_second)
        elif who not in family.partners:
            family.partners = (family.partners[0], who) if place else (who, None)
    return dict(found)


# Writing


def lacking_uids(db: Db) -> list[int]:
    has_one = exists().where(person_uid.c.person_id == person.c.id)
    return list(db.scalars(select(person.c.id).where(~has_one, person_is_decided())))


def give_uids(db: Db) -> None:
    add_rows(db, person_uid, [(person_id, secrets.token_hex(16).upper()) for person_id in lacking_uids(db)])


def hand_on_uid(db: Db, leaving: int, staying: int) -> None:
    """So that a file exported before a merge finds the merged person."""
    theirs = select(literal(staying), literal(UID), person_uid.c.uid).where(person_uid.c.person_id == leaving)
    db.execute(insert(identifier).prefix_with("OR IGNORE").from_select(identifier.c.keys(), theirs))


def add_people(db: Db, people: Iterable[Details]) -> list[int]:
    last = db.scalar(select(func.max(person.c.id))) or 0
    add_rows(db, person, ((None, *vars(one).values()) for one in people))
    return list(db.scalars(select(person.c.id).where(person.c.id > last).order_by(person.c.id)))


def set_people(db: Db, people: Mapping[int, Details]) -> None:
    if rows := [{"who": person_id, **vars(one)} for person_id, one in people.items()]:
        db.execute(update(person).where(person.c.id == bindparam("who")), rows)


def set_statements(db: Db, statements: Mapping[int, Stated]) -> None:
    db.execute(delete(stated).where(stated.c.person_id.in_(each(statements))))
    add_rows(db, stated, [(person_id, *one) for person_id, one in statements.items()])


def add_identifiers(db: Db, ids: Iterable[tuple[int, str, str]]) -> None:
    add_rows(db, identifier, ids)


def set_families(db: Db, families: Mapping[int, Family]) -> None:
    db.execute(delete(member).where(member.c.family.in_(each(families))))
    rows: list[tuple[Any, ...]] = []
    for number, family in families.items():
        rows += [(who, number, place, None, None) for place, who in enumerate(family.partners) if who]
        rows += [(who, number, place, *natures) for place, (who, natures) in enumerate(family.children.items(), 2)]
    add_rows(db, member, rows)
