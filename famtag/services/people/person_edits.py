"""What the user knows about a person."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from famtag.errors import FamtagError
from famtag.services.editing import follow_with_proposals, regroup_doubted
from famtag.services.family.trees import keeping_possible
from famtag.services.people.listings import Person, as_person
from famtag.services.periods import format_period, parse_life_date
from famtag.services.resolve import Ref, called, find_face, find_person, one_or_more, person_key
from famtag.services.wording import counted
from famtag.settings import PathLike
from famtag.store import listings, people
from famtag.store.journal import editing
from famtag.store.library import Db, Library
from famtag.store.opening import open_library

log = logging.getLogger(__name__)

GENDERS = {"female": "female", "f": "female", "male": "male", "m": "male", "other": "other", "unknown": None}
CLEARABLE = {
    "name": ("name",),
    "born": ("born_earliest", "born_latest"),
    "died": ("died_earliest", "died_latest"),
    "gender": ("gender",),
    "cover": ("cover_id",),
}


@dataclass(frozen=True)
class PersonDetails(Person):
    twins: list[str]
    different: list[str]  # people who they were said not to be, twins aside


def person(
    who: Ref,
    *,
    born: str | int | date | None = None,
    died: str | int | date | None = None,
    gender: str | None = None,
    cover: Ref | None = None,
    twin: Ref | None = None,
    different_from: Ref | None = None,
    clear: str | Iterable[str] = (),
    library: PathLike | None = None,
) -> PersonDetails:
    """Set any of a person's details, and return them all. `clear` empties name, born, died, gender or cover."""
    values = _cleared(one_or_more(clear))
    for field, given in (("born", born), ("died", died)):
        if given is not None:
            values |= dict(zip(CLEARABLE[field], parse_life_date(given), strict=True))
    if gender is not None:
        values["gender"] = parse_gender(gender)
    with open_library(library) as lib:
        person_id = find_person(lib, who)
        if values or any(one is not None for one in (cover, twin, different_from)):
            _edit_person(lib, person_key(person_id), values, cover, {False: different_from, True: twin})
        with lib.read() as db:
            rows, others = listings.people(db, person_id), people.others_than(db, person_id)
    # With no face and nothing else known, clearing the last detail removes the person.
    summary = as_person(rows[0]) if rows else Person(person_key(person_id), None, 0, 0, 0, None, None, None, None)
    return PersonDetails(
        **vars(summary),
        twins=[person_key(other) for other, twins in others.items() if twins],
        different=[person_key(other) for other, twins in others.items() if not twins],
    )


def check_life(db: Db, person_id: int, details: people.Details, *before: people.Details) -> None:
    """What an import left impossible `before` does not count."""
    born, died = details.born_earliest, details.died_latest
    if born and died and died < born and all((one.born_earliest, one.died_latest) != (born, died) for one in before):
        raise FamtagError(
            f"{called(db, person_id)} would have died before being born: "
            f"born {shown(details, 'born')}, died {shown(details, 'died')}.",
            hint="Check both dates; `famtag person` sets them.",
        )


def _edit_person(
    lib: Library, who: str, values: dict[str, Any], cover: Ref | None, others: dict[bool, Ref | None]
) -> None:
    """`others` holds a twin under True, and someone who is merely different under False."""
    with editing(lib) as edit:
        db = edit.db
        person_id = find_person(db, who)
        if cover is not None:
            values["cover_id"] = _cover(db, person_id, cover)
        before = people.details_of(db, person_id)
        details = replace(before, **values)
        check_life(db, person_id, details, before)
        said = [
            f"{field} {shown(details, field) or 'cleared'}" for field, keys in CLEARABLE.items() if keys[0] in values
        ]
        for twins, other in others.items():
            if other is not None:
                other_id = find_person(db, other)
                if other_id == person_id:
                    raise FamtagError(f"{other} is this very person.", hint="Name someone else.")
                people.anchor(db, other_id)
                people.set_different(db, person_id, other_id, twins=twins)
                said.append(f"{'twin of' if twins else 'not'} {called(db, other_id)}")
        edit.summary = f"Set {called(db, person_id)}: {', '.join(said)}."
        with keeping_possible(db, person_id):
            people.set_details(db, person_id, details)
        people.anchor(db, person_id)
        people.confirm(db, [details.cover_id] if details.cover_id else [])
        outside = people.confirmed_outside_life(db, person_id)
    if outside:
        log.warning(
            "Confirmed in %s dated outside that lifetime. They stay; `famtag photo FILE --date` corrects a date.",
            counted(outside, "photo"),
        )
    regroup_doubted(lib)
    follow_with_proposals(lib)


def _cleared(fields: list[str]) -> dict[str, Any]:
    for field in fields:
        if field not in CLEARABLE:
            raise FamtagError(f"Cannot clear {field!r}.", hint=f"Choose from {', '.join(CLEARABLE)}.")
    return {key: None for field in fields for key in CLEARABLE[field]}


def parse_gender(given: str) -> str | None:
    if (key := given.strip().lower()) not in GENDERS:
        raise FamtagError(f"Cannot record the gender {given!r}.", hint="Choose from female, male, other and unknown.")
    return GENDERS[key]


def _cover(db: Db, person_id: int, given: Ref) -> int:
    face = find_face(db, given)
    link = people.link_of(db, face)
    if link is None or link.person_id != person_id:
        raise FamtagError(
            f"Face {face} is not one of those of {called(db, person_id)}.",
            hint=f"`famtag show {person_key(person_id)}` shows them; `famtag move` adds one.",
        )
    return face


def shown(details: people.Details, field: str) -> object:
    first, *rest = (getattr(details, key) for key in CLEARABLE[field])
    return format_period(first, *rest) if rest else first
