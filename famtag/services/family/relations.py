"""Listing relations, proposed and confirmed."""

import logging
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from famtag.family.asking import best_question
from famtag.family.tree import Link
from famtag.grouping.device import searching_on
from famtag.progress import Progress, no_progress
from famtag.services.family.trees import tree_around
from famtag.services.people.listings import nothing_yet
from famtag.services.resolve import Ref, describe, find_person, person_key
from famtag.settings import PathLike
from famtag.store.family import proposals
from famtag.store.family import relations as decided
from famtag.store.library import Db, Library
from famtag.store.opening import library_exists, open_library
from famtag.store.people import names_of
from famtag.store.sql import Rows

CONSIDERED = 100  # of the likeliest proposals, for the next question
TAG = re.compile(r"\{(\d+)\}")  # a person, in the evidence as it is stored

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Relation:
    id: int
    a: str  # the elder, of a parent or grandparent
    b: str
    kind: str
    nature: str | None  # of a parent: birth, adoptive, step or foster
    probability: float  # 1 if confirmed
    status: str  # proposed or confirmed
    direction_open: bool  # nothing shows that a is the elder, and not b
    words: str
    evidence: list[str]


@dataclass(frozen=True)
class Question(Relation):
    settles: int  # how many links a yes would settle, this one included


def relations(who: Ref | None = None, *, library: PathLike | None = None) -> list[Relation]:
    """All relations or one person's: the proposals, the likeliest first, and then the confirmed ones."""
    if who is None and not library_exists(library):
        return nothing_yet(library)
    with open_library(library) as lib, lib.read() as db:
        person = None if who is None else find_person(db, who)
        warn_if_outdated(db)
        rows = [*proposals.proposed(db, person), *decided.confirmed(db)]
        return _as_relations(db, [row for row in rows if person in (None, row.a, row.b)])


def next_question(
    who: Ref | None = None, *, skip: Collection[int] = (), library: PathLike | None = None
) -> Question | None:
    """The proposal whose answer is expected to settle the most, but for those with an id in `skip`."""
    with open_library(library) as lib, lib.read() as db:
        person = None if who is None else find_person(db, who)
        likeliest = proposals.proposed(db, person, limit=CONSIDERED + len(skip))
        rows = {link_in(row): row for row in likeliest if row.id not in skip}
        tree = tree_around(db)
        tree.expect(one for link in rows for one in link[:2])
        best = best_question(tree, {link: row.probability for link, row in rows.items()})
        return best and Question(**vars(_as_relations(db, [rows[best[0]]])[0]), settles=best[1])


def propose(
    *,
    library: PathLike | None = None,
    device: str | None = None,
    progress: Progress | None = None,
) -> list[Relation]:
    """Measure the library anew and return the proposals. One that was made before keeps its id."""
    with open_library(library) as lib:
        renew_proposals(lib, device, progress or no_progress)
        with lib.read() as db:
            return best_proposals(db)


def renew_proposals(lib: Library, device: str | None = None, progress: Progress = no_progress) -> None:
    from famtag.services.family.proposing import update_proposals
    from famtag.vision.packs import pack_named
    from famtag.vision.workers import Workers

    if lib.pack:
        with Workers(pack_named(lib.pack), device=device) as workers, searching_on(device):
            update_proposals(lib, workers, progress, anew=True)


def best_proposals(db: Db, count: int | None = None) -> list[Relation]:
    return _as_relations(db, proposals.proposed(db, limit=count))


def _as_relations(db: Db, rows: Rows) -> list[Relation]:
    quoted = {int(one) for row in rows for one in TAG.findall(getattr(row, "evidence", ""))}
    names = names_of(db, quoted.union(*((row.a, row.b) for row in rows)))
    return [as_relation(row, names) for row in rows]


def warn_if_outdated(db: Db) -> None:
    if not proposals.is_measured(db):
        log.info("People or dates have changed since these proposals were made. `famtag propose` renews them.")


def link_in(row: Any) -> Link:
    return Link.of(row.a, row.b, row.kind, getattr(row, "nature", "birth"))


def as_relation(row: Any, names: Mapping[int, str | None]) -> Relation:
    """From a row of confirmed relations or of proposals."""

    def called(person: int) -> str:
        return describe(person, names.get(person))

    link, is_proposal = link_in(row), "probability" in row._fields
    is_open = is_proposal and row.direction_open
    evidence = row.evidence.splitlines() if is_proposal else []
    return Relation(
        id=row.id,
        a=person_key(link.a),
        b=person_key(link.b),
        kind=link.kind,
        nature=link.nature,
        probability=round(row.probability, 4) if is_proposal else 1.0,
        status="proposed" if is_proposal else "confirmed",
        direction_open=is_open,
        words=link.words(called) + (", or the other way round" if is_open else ""),
        evidence=[TAG.sub(lambda tag: called(int(tag[1])), sentence) for sentence in evidence],
    )
