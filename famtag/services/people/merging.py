"""Saying that two people are one."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from famtag.errors import FamtagError
from famtag.family.tree import MUTUAL, Link, Tree
from famtag.services.editing import Edited, edited, follow_with_proposals
from famtag.services.family.trees import keeping_possible, removal_hint
from famtag.services.people.face_edits import warn_of_doubles
from famtag.services.people.person_edits import CLEARABLE, check_life, shown
from famtag.services.resolve import Ref, called, find_person
from famtag.settings import PathLike
from famtag.store import people
from famtag.store.exchange import pedigree
from famtag.store.family import relations
from famtag.store.journal import editing
from famtag.store.library import Db
from famtag.store.opening import open_library

log = logging.getLogger(__name__)


def merge(who: Ref, into: Ref, *, library: PathLike | None = None) -> Edited:
    """Two people are one. `into` keeps their id and details, and takes from the other those that they lack."""
    with open_library(library) as lib:
        with editing(lib) as edit:
            db = edit.db
            leaving, staying = find_person(db, who), find_person(db, into)
            if leaving == staying:
                raise FamtagError(
                    f"{who} and {into} are the same person already.", hint="`famtag people` lists everyone."
                )
            edit.summary = f"Merged {called(db, leaving)} into {called(db, staying)}."
            faces = people.faces_of(db, leaving)
            with keeping_possible(db, leaving, staying, merged={leaving: staying}) as tree:
                _refuse_relatives(db, tree.between(leaving, staying))
                overruled = list(_overruled(db, tree, leaving, staying))
                _absorb(db, leaving, staying)
        for notice in overruled:
            log.warning("%s `famtag undo` takes the merge back.", notice)
        follow_with_proposals(lib)
    return edited(edit, staying, faces)


def _refuse_relatives(db: Db, links: list[Link]) -> None:
    if links:
        raise FamtagError(
            f"They cannot be one person while {links[0].words(partial(called, db))}.",
            hint=removal_hint(links[0]),
        )


def _overruled(db: Db, tree: Tree, leaving: int, staying: int) -> Iterator[str]:
    """The earlier decisions that merging these two sets aside."""
    kept, other = people.details_of(db, staying), people.details_of(db, leaving)
    for field in ("name", "born", "died", "gender"):
        ours, theirs = shown(kept, field), shown(other, field)
        if ours and theirs and ours != theirs:
            yield f"The two differ in {field}: keeping {ours}, not {theirs}."
    if (twins := people.others_than(db, staying).get(leaving)) is not None:
        yield f"The two were marked as {'twins' if twins else 'different people'}."
    for lost in tree.links(leaving):
        for link in tree.between(staying, lost.other(leaving)):
            if link.nature != lost.nature:
                words = [one.words(partial(called, db)) for one in (link, lost)]
                yield f"Keeping that {words[0]}, and not that {words[1]}."


def _absorb(db: Db, leaving: int, staying: int) -> None:
    kept, other = people.details_of(db, staying), people.details_of(db, leaving)
    details = _combined(kept, other)
    check_life(db, staying, details, kept, other)
    for person_id in (leaving, staying):
        people.anchor(db, person_id)
    side_by_side = people.faces_beside(db, leaving, staying)
    people.confirm(db, side_by_side)  # or a suggestion would give way to the face beside it
    pedigree.hand_on_uid(db, leaving, staying)
    people.absorb(db, leaving, staying)
    relations.put_in_order(db, MUTUAL)
    people.set_details(db, staying, details)
    warn_of_doubles(db, staying, side_by_side)


def _combined(kept: people.Details, other: people.Details) -> people.Details:
    known = (keys for keys in CLEARABLE.values() if any(getattr(kept, key) for key in keys))
    return replace(other, **{key: getattr(kept, key) for keys in known for key in keys})
