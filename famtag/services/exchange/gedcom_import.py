"""Bringing in a tree from a GEDCOM file."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from famtag.family.households import changed_families, links_in
from famtag.family.namesakes import UNKNOWN, Days, Known, Matching
from famtag.family.tree import MUTUAL, Link
from famtag.formats.gedcom.model import UID, Pedigree
from famtag.formats.gedcom.read import read_gedcom
from famtag.media.digest import digest_of
from famtag.services.editing import follow_with_proposals, regroup_doubted
from famtag.services.exchange.gedcom_wording import days_in, details_in, name_in
from famtag.services.exchange.ids import RECORD, all_ids, same_ids
from famtag.services.exchange.importing import NOBODY, Additions
from famtag.services.family.trees import confirmed_tree
from famtag.services.periods import format_period
from famtag.services.resolve import name_key, person_key
from famtag.services.wording import counted
from famtag.settings import PathLike
from famtag.store import people
from famtag.store.exchange import pedigree
from famtag.store.exchange.pedigree import Stated
from famtag.store.journal import editing
from famtag.store.library import Db
from famtag.store.opening import open_library
from famtag.store.people import Details

NO_NAMES = {"living", "private", "unknown", "nn", "n.n.", "?"}  # what trees put in place of a name

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Namesake:
    person: str | None  # None for the person in the file, until they are imported
    name: str | None
    born: str | None
    died: str | None
    faces: int
    relatives: list[str]  # the names of a few


@dataclass(frozen=True)
class OpenMatch(Namesake):
    candidates: list[Namesake]  # who they may be in the library


@dataclass(frozen=True)
class TreeImported:
    summary: str
    changed: bool
    people: int  # in the file
    added: int
    matched: int
    families: int  # in the file
    relations: int  # added
    open: list[OpenMatch]  # added as people of their own, for `merge` to settle
    conflicts: list[str]


Ask: TypeAlias = Callable[[OpenMatch], Namesake | None]  # returns one of the candidates, or None for someone else


def import_gedcom(file: Path, *, ask: Ask | None = None, library: PathLike | None = None) -> TreeImported:
    """Add a tree's people and relations, as one step for `undo`."""
    theirs = _File(read_gedcom(file))
    with open_library(library, create=True) as lib:
        answers: dict[int, int | None] = {}
        if ask:  # before the edit, so that nothing waits for the user
            with lib.read() as db:
                questions = _Meeting(db, theirs, {}).questions({})
            for their, question in questions.items():
                left = [one for one in question.candidates if _id(one) not in answers.values()]
                answers[their] = _id(ask(replace(question, candidates=left))) if left else None
        with editing(lib) as edit:
            meeting = _Meeting(edit.db, theirs, answers)
            added = Additions(edit.db)
            who = _add_people(meeting, added)
            _add_relations(meeting, who, added)
            questions = {their: one for their, one in meeting.questions(who).items() if their not in answers}
            matched = len(meeting.found)
            edit.summary = (
                f"Imported {file.name}: {counted(len(who) - matched, 'new person', 'new people')}, "
                f"{matched:,} known already, {counted(added.relations, 'new relation')}."
            )
        regroup_doubted(lib)
        follow_with_proposals(lib)
    dates = (text for one in theirs.people.values() for text in (one.born, one.died))
    if edit.changed and (unread := [text for text in dates if text and days_in(text) == UNKNOWN]):
        log.warning("Kept %s as text only, such as %r.", counted(len(unread), "date"), unread[0])
    return TreeImported(
        summary=edit.summary if edit.changed else f"Nothing to change: {file.name} holds nothing new.",
        changed=edit.changed,
        people=len(who),
        added=len(who) - matched,
        matched=matched,
        families=len(theirs.families),
        relations=added.relations,
        open=list(questions.values()),
        conflicts=added.conflicts,
    )


class _File:
    def __init__(self, tree: Pedigree) -> None:
        self.people = {key: one for key, one in tree.people.items() if not one.placeholder}
        self.details = {key: details_in(one, one.gender) for key, one in self.people.items()}
        self.families, self.links = tree.families, list(links_in(tree))
        # Of what the tree says, and not of the file, whose header has the time at which it was written.
        said = [(one.xref, one.name, one.gender, one.born, one.died, one.ids) for one in self.people.values()]
        fingerprint = digest_of(ascii((said, sorted(map(tuple, self.links), key=str))).encode()).hex()[:20]
        self.records = {key: (RECORD, f"{fingerprint}:{key}") for key in self.people}


class _Meeting:
    """A file and the library, and who is who."""

    def __init__(self, db: Db, theirs: _File, answers: Mapping[int, int | None]) -> None:
        self.db, self.theirs = db, theirs
        self.details, self.stated, self.tree = pedigree.decided_people(db), pedigree.statements(db), confirmed_tree(db)
        ids, uids = all_ids(db), {(UID, uid) for uid in pedigree.uids(db).values()}
        by_id = same_ids({key: [*one.ids, theirs.records[key]] for key, one in theirs.people.items()}, ids)
        self.by_id = {their: our for their, our in by_id.items() if our in self.details}
        self.seen_before = {their for their, our in self.by_id.items() if theirs.records[their] in ids[our]}
        self.exported = {their for their in self.by_id if not uids.isdisjoint(theirs.people[their].ids)}
        settled = self.by_id | {their: our for their, our in answers.items() if our and our in self.details}
        self.found, self.open = settled, dict[int, list[int]]()
        if self.details and len(settled) < len(theirs.people):
            xrefs = {key: one.xref for key, one in theirs.people.items()}
            self._left = _known(theirs.details, xrefs, theirs.links, {})
            # Someone who was renamed here is still known to the file by the name that it gave.
            as_stated = {who: name for who, one in self.stated.items() if (name := name_in(one.name))}
            renamed = {who: replace(one, name=as_stated.get(who, one.name)) for who, one in self.details.items()}
            xrefs = {who: one.xref for who, one in self.stated.items()}
            self._right = _known(renamed, xrefs, self.tree.links(), pedigree.years_seen(db))
            matching = Matching(self._left, self._right, settled)
            self.found, self.open = matching.found, matching.open()

    def questions(self, who: Mapping[int, int]) -> dict[int, OpenMatch]:
        """`who` holds the ids of those who have been added."""
        candidates = {
            our: _namesake(our, self.details[our], people.face_count(self.db, our), self._right[our], self.details)
            for our in set[int]().union(*self.open.values())
        }
        details = self.theirs.details
        return {
            their: OpenMatch(
                **vars(_namesake(who.get(their), details[their], 0, self._left[their], details)),
                candidates=[candidates[our] for our in ours],
            )
            for their, ours in self.open.items()
        }


def _known(
    everyone: Mapping[int, Details], xrefs: Mapping[int, str], links: Iterable[Link], seen: Mapping[int, Days]
) -> dict[int, Known]:
    known = {}
    for who, one in everyone.items():
        name = name_key(one.name or "")
        born, died = (one.born_earliest, one.born_latest), (one.died_earliest, one.died_latest)
        known[who] = Known("" if name in NO_NAMES else name, one.gender, born, died, xrefs.get(who))
        known[who].seen = seen.get(who, UNKNOWN)
    for a, b, kind, _ in links:
        known[b].relatives.append((kind, a))
        known[a].relatives.append((kind if kind in MUTUAL else f"has as {kind}", b))
    return known


def _namesake(who: int | None, one: Details, faces: int, known: Known, everyone: Mapping[int, Details]) -> Namesake:
    born, died = format_period(*known.born), format_period(*known.died)
    names = [name for _, other in known.relatives if (name := everyone[other].name)]
    return Namesake(person_key(who) if who else None, one.name, born, died, faces, names[:3])


def _id(chosen: Namesake | None) -> int | None:
    return int(chosen.person[1:]) if chosen and chosen.person else None


def _add_people(meeting: _Meeting, added: Additions) -> dict[int, int]:
    """Returns who each person of the file now is."""
    db, theirs = meeting.db, meeting.theirs
    new = [their for their in theirs.people if their not in meeting.found]
    who = meeting.found | dict(zip(new, pedigree.add_people(db, (theirs.details[one] for one in new)), strict=True))
    details, statements, ids = dict[int, Details](), dict[int, Stated](), list[tuple[int, str, str]]()
    for their, one in theirs.people.items():
        if their in meeting.seen_before:
            continue
        our, says = who[their], Stated(one.xref, one.name, one.born, one.died)
        before = meeting.stated.get(our)
        if their in meeting.found:
            is_same_record = before is not None and (their in meeting.by_id or before.xref == one.xref)
            earlier = details_in(before) if before and is_same_record else NOBODY
            ours = details.get(our, meeting.details[our])
            details[our] = added.details(our, ours, theirs.details[their], earlier)
            if their in meeting.exported and details[our] == ours:
                continue
        statements[our] = says
        if their not in meeting.exported:
            ids += [(our, *each) for each in (*one.ids, theirs.records[their])]
    pedigree.set_people(db, {our: one for our, one in details.items() if one != meeting.details[our]})
    pedigree.set_statements(db, {our: one for our, one in statements.items() if one != meeting.stated.get(our)})
    pedigree.add_identifiers(db, ids)
    return who


def _add_relations(meeting: _Meeting, who: Mapping[int, int], added: Additions) -> None:
    theirs, tree = meeting.theirs, meeting.tree
    if meeting.seen_before == who.keys():
        return
    exported = {who[their] for their in meeting.exported}
    # An export spells out what follows from a link between siblings.
    added.links(
        (link.renumbered(who) for link in theirs.links),
        tree,
        lambda link: exported >= {link.a, link.b} and link in tree.settled([link.b]),
    )
    families = []
    for family in theirs.families:
        members = {*family.parents, *family.children}
        if members <= who.keys() and not members <= meeting.exported:
            families.append(family.renumbered(who))
    pedigree.set_families(meeting.db, changed_families(families, pedigree.families(meeting.db)))
