"""Proposed relations, and what they are made from."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Table, bindparam, delete, exists, func, select, update
from sqlalchemy.dialects.sqlite import insert

from famtag.store.evidence import period
from famtag.store.family.kin import PEOPLE, as_people
from famtag.store.family.relations import Key, same_key
from famtag.store.library import Db, get_setting
from famtag.store.sql import Rows, each
from famtag.store.tables import (
    claim,
    clues,
    face,
    label,
    merge_suggestion,
    person,
    proposal,
    rejected_relation,
    relation,
    tally,
    trait,
    unweighed,
)
from famtag.store.vectors import from_blobs
from famtag.vision.results import Floats

SIGHTING = np.dtype([("face", "i8"), ("person", "i8"), ("photo", "i8"), ("collage", "?"), ("year", "f4")])
LONGEST_PERIOD = 11 * 366  # days; a vaguer date than a decade is no date
GROWTH = 0.1  # someone is measured again each time their faces have grown by this share


_OPEN = (
    select(claim, proposal.c.probability, proposal.c.direction_open, proposal.c.evidence)
    .join(proposal)
    .where(*(exists().where(person.c.id == claim.c[end]) for end in "ab"))
    .where(*(~exists().where(same_key(table)) for table in (relation, rejected_relation)))
)
_ABOUT = _OPEN.where(claim.c.a.in_(PEOPLE) | claim.c.b.in_(PEOPLE))


def proposed(db: Db, person_id: int | None = None, *, least: float = 0, limit: int | None = None) -> Rows:
    """With id, a, b, kind, probability, direction_open and evidence; the likeliest first."""
    query = _OPEN.where(proposal.c.probability >= least) if least else _OPEN
    if person_id is not None:
        query = query.where((claim.c.a == person_id) | (claim.c.b == person_id))
    return db.execute(query.order_by(proposal.c.probability.desc(), claim.c.id).limit(limit)).all()


def proposed_about(db: Db, person_ids: Iterable[int]) -> Rows:
    """As `proposed`, in no order."""
    return db.execute(_ABOUT, as_people(person_ids)).all()


def direction_is_open(db: Db, claim_id: int) -> bool:
    return bool(db.scalar(select(proposal.c.direction_open).where(proposal.c.claim_id == claim_id)))


def replace(db: Db, about: Collection[int] | None, new: Mapping[Key, tuple[float, bool, str]]) -> None:
    """Replace the proposals about these people, or all. Each is its probability, direction_open and evidence."""
    theirs = select(claim.c.id)
    if about is not None:
        theirs = theirs.where(claim.c.a.in_(each(about)) | claim.c.b.in_(each(about)))
    db.execute(delete(proposal).where(proposal.c.claim_id.in_(theirs)))

    def ids() -> dict[Key, int]:
        return {(a, b, kind): one for one, a, b, kind in db.execute(select(claim).where(claim.c.id.in_(theirs)))}

    known = ids()
    _insert(db, claim, ("a", "b", "kind"), [key for key in new if key not in known])
    known = ids()
    _insert(db, proposal, proposal.c.keys(), [(known[key], *values) for key, values in new.items()])


def suggest_merges(db: Db, merges: Mapping[tuple[int, int], float]) -> None:
    """Add those that grouping has not suggested itself."""
    made = {frozenset(pair) for pair in suggested_merges(db, {who for pair in merges for who in pair})}
    rows = [(*pair, chance) for pair, chance in merges.items() if frozenset(pair) not in made]
    _insert(db, merge_suggestion, merge_suggestion.c.keys(), rows)


def suggested_merges(db: Db, among: Iterable[int]) -> dict[tuple[int, int], float]:
    rows = db.execute(select(merge_suggestion).where(merge_suggestion.c.a.in_(each(among))))
    return {(row.a, row.b): row.probability for row in rows}


# What is owed


def stamp(db: Db) -> str:
    """Changes whenever who is in which photo does, or a photo's date."""
    return get_setting(db, "sightings") or ""


def is_measured(db: Db) -> bool:
    return (db.scalar(select(clues.c.stamp)) or "") == stamp(db)


def read_clues(db: Db) -> bytes | None:
    return db.scalars(select(clues.c.arrays)).first()


def save_clues(db: Db, measured_at: str, arrays: bytes, drifts: Mapping[int, int]) -> None:
    """`drifts` are those of the people who were measured, from before that began."""
    db.execute(delete(clues))
    db.execute(insert(clues).values(stamp=measured_at, arrays=arrays))
    if drifts:
        measured = update(tally).where(tally.c.person_id == bindparam("who")).values(measured=bindparam("then"))
        db.execute(measured, [{"who": who, "then": drift} for who, drift in drifts.items()])


def unmeasured(db: Db) -> list[int]:
    """Whose faces or photos have changed since they were measured, other than by growing a little."""
    is_current = (tally.c.drift - tally.c.measured <= tally.c.faces * GROWTH).is_(True)
    return list(db.scalars(select(tally.c.person_id).where(tally.c.faces > 0, ~is_current)))


def unweighed_people(db: Db) -> list[int]:
    return list(db.scalars(select(unweighed.c.person_id)))


def mark_weighed(db: Db) -> None:
    db.execute(delete(unweighed))


# What the library shows


def count_faces(db: Db) -> int:
    """That have a person."""
    return int(db.scalar(select(func.total(tally.c.faces))) or 0)


def with_faces(db: Db, person_ids: Iterable[int]) -> list[int]:
    return list(db.scalars(select(tally.c.person_id).where(tally.c.person_id.in_(each(person_ids)), tally.c.faces > 0)))


def sightings(db: Db, of_people: Iterable[int] | None = None) -> NDArray[np.void]:
    """Each face that has a person, by rising id: all, or those in these people's photos. An unknown year is 0."""
    first, last = func.julianday(period.c.earliest), func.julianday(period.c.latest)
    year = func.iif(
        last - first <= LONGEST_PERIOD, ((first + last) / 2 - func.julianday("2000-01-01")) / 365.25 + 2000, 0
    )
    query = select(face.c.id, label.c.person_id, face.c.photo_id, period.c.collage, year)
    query = query.select_from(face.join(label).join(period, period.c.photo_id == face.c.photo_id))
    if of_people is not None:
        theirs = select(face.c.photo_id).join(label).where(label.c.person_id.in_(each(of_people)))
        query = query.where(face.c.photo_id.in_(theirs.correlate(None)))
    return np.fromiter(map(tuple, db.execute(query.order_by(face.c.id))), SIGHTING)


def apparent_ages(db: Db, face_ids: NDArray[np.int64], model: str) -> Floats:
    """For each of these ascending faces the last trait but one, or NaN if the kin model has not read it."""
    query = select(trait.c.face_id, func.substr(trait.c.vector, -4, 2))
    ages = np.full(len(face_ids), np.nan, np.float32)
    if rows := db.execute(query.where(trait.c.face_id.in_(each(face_ids.tolist())), trait.c.model == model)).all():
        read, blobs = zip(*rows, strict=True)
        ages[np.searchsorted(face_ids, read)] = from_blobs(blobs)[:, 0]
    return ages


def _insert(db: Db, table: Table, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    if values := [dict(zip(columns, row, strict=True)) for row in rows]:
        db.execute(insert(table), values)
