"""Each person's likeness, and their entries in the directory through which people are searched."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, LargeBinary, bindparam, cast, delete, func, select, update
from sqlalchemy.dialects.sqlite import insert

from famtag.store.library import Db, set_setting
from famtag.store.sql import each
from famtag.store.tables import directory, likeness, tally

GROWTH = 0.05  # a likeness is made again each time its faces have grown by this share


class Likeness(NamedTuple):
    drift: int  # the person's, when their faces were read
    stamp: str
    looks: bytes
    entries: bytes


def _is_current() -> ColumnElement[bool]:
    return (tally.c.drift - tally.c.likened <= tally.c.faces * GROWTH).is_(True)


def any_outdated(db: Db) -> bool:
    return bool(db.scalar(select(select(tally).where(tally.c.faces > 0, ~_is_current()).exists())))


def everybody(db: Db) -> NDArray[np.int64]:
    """Who has a face, by rising id."""
    ids = db.scalar(select(func.group_concat(tally.c.person_id)).where(tally.c.faces > 0))
    return np.sort(np.array(ids.split(",") if ids else [], np.int64))


def drifts(db: Db, person_ids: Iterable[int]) -> dict[int, int]:
    query = select(tally.c.person_id, tally.c.drift).where(tally.c.person_id.in_(each(person_ids)))
    return {row.person_id: row.drift for row in db.execute(query)}


def share_seen_once(db: Db) -> float:
    return float(db.scalar(select(func.avg(tally.c.faces == 1)).where(tally.c.faces > 0)) or 0)


def current_entries(db: Db, size: int, but_for: Collection[int]) -> bytes:
    """All that are up to date and a whole number of `size` bytes, joined by SQLite since there are very many."""
    query = select(cast(func.group_concat(directory.c.entries, ""), LargeBinary))
    query = query.join_from(directory, tally, tally.c.person_id == directory.c.person_id)
    whole = func.length(cast(directory.c.entries, LargeBinary)) % size == 0
    return (
        db.scalar(query.where(tally.c.faces > 0, _is_current(), whole, tally.c.person_id.not_in(each(but_for)))) or b""
    )


def stored(db: Db, person_ids: Iterable[int]) -> dict[int, tuple[str, bytes]]:
    query = select(likeness.c.person_id, likeness.c.stamp, cast(likeness.c.looks, LargeBinary))
    return {
        who: (stamp, looks) for who, stamp, looks in db.execute(query.where(likeness.c.person_id.in_(each(person_ids))))
    }


def drop(db: Db, person_ids: Iterable[int]) -> None:
    db.execute(delete(likeness).where(likeness.c.person_id.in_(each(person_ids))))


def save(db: Db, fresh: Mapping[int, Likeness]) -> None:
    """Those of people who have gone, or lost their faces, are dropped."""
    there = drifts(db, fresh)
    if rows := [{"person_id": who, **one._asdict()} for who, one in fresh.items() if who in there]:
        drop(db, there)
        db.execute(insert(likeness), rows)
        db.execute(insert(directory), rows)
        read_at = update(tally).where(tally.c.person_id == bindparam("who")).values(likened=bindparam("then"))
        db.execute(read_at, [{"who": who, "then": fresh[who].drift} for who in there])
    faceless = select(tally.c.person_id).where(tally.c.faces == 0, tally.c.likened.is_not(None))
    drop(db, db.scalars(faceless).all())
    set_setting(db, "likenesses_owed", "")
