"""Bringing back what `export csv` or `export json` wrote."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from famtag.family.households import changed_families
from famtag.formats.decisions import Record
from famtag.progress import Progress
from famtag.services.editing import follow_with_proposals, regroup_doubted
from famtag.services.exchange.decisions_faces import Located, add_undetected, locate, look_at_undetected
from famtag.services.exchange.decisions_file import DecisionsFile
from famtag.services.exchange.ids import all_ids, same_ids
from famtag.services.exchange.importing import NOBODY, Additions
from famtag.services.exchange.targets import note_waiting
from famtag.services.family.trees import confirmed_tree
from famtag.services.periods import format_period
from famtag.services.resolve import called, name_key
from famtag.services.wording import counted
from famtag.settings import PathLike
from famtag.store import people
from famtag.store.exchange import decisions, pedigree
from famtag.store.family import relations
from famtag.store.grouping import groups
from famtag.store.journal import editing
from famtag.store.library import Db
from famtag.store.opening import open_library
from famtag.store.people import Details

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DecisionsImported:
    summary: str
    changed: bool
    people: int  # in the file
    faces: int  # of the file, found in the library
    relations: int  # added
    waiting: list[str]  # the paths that those photos had which are not scanned or not at hand
    conflicts: list[str]


def import_decisions(
    file: Path,
    records: Iterable[Record],
    *,
    library: PathLike | None,
    models_dir: PathLike | None,
    device: str | None,
    progress: Progress,
) -> DecisionsImported:
    """As one step for `undo`. Doing it again adds only what was waiting for its photo."""
    theirs = DecisionsFile(records)
    with open_library(library, create=True) as lib:
        seen, model = look_at_undetected(lib, theirs.photos, models_dir, device, progress), lib.model
        with editing(lib) as edit:
            db, added = edit.db, Additions(edit.db)
            found = locate(db, theirs.photos)
            add_undetected(db, found, seen, model)
            note_waiting(db, file, bool(found.absent))
            who = _add_people(theirs, found, added)
            _add_faces(found, who, added)
            _add_photos(found, added)
            _add_relations(theirs, who, added)
            edit.summary = (
                f"Imported {file.name}: {counted(len(who), 'person', 'people')}, "
                f"{counted(len(found.faces), 'face')} and {counted(added.relations, 'new relation')}."
            )
        regroup_doubted(lib)
        follow_with_proposals(lib)
    if found.absent:
        log.warning(
            "What the file says of %s, such as %s, is NOT imported yet. "
            "Keep the file: run `famtag scan` on the photos, wherever they are now, then import it again.",
            counted(len(found.absent), "photo"),
            found.absent[0],
        )
    summary = edit.summary if edit.changed else "Nothing to change."
    return DecisionsImported(
        summary, edit.changed, len(who), len(found.faces), added.relations, found.absent, added.conflicts
    )


def _add_people(theirs: DecisionsFile, found: Located, added: Additions) -> dict[int, int]:
    """Returns who each person of the file now is."""
    db = added.db
    ours, ids, stated = pedigree.decided_people(db), all_ids(db), pedigree.statements(db)
    who = {their: our for their, our in same_ids(theirs.ids, ids).items() if our in ours}
    tagged = decisions.known_only_from_tags(db) - set(who.values())
    who |= _by_faces(db, theirs, found, who, ours, tagged)
    who |= _by_name(theirs, who, {our: one for our, one in ours.items() if our not in stated})
    details: dict[int, Details] = {}
    for their, our in who.items():
        earlier = replace(NOBODY, name=ours[our].name) if our in tagged else NOBODY  # the user's name beats a tag's
        details[our] = added.details(our, details.get(our, ours.get(our, NOBODY)), theirs.people[their], earlier)
    pedigree.set_people(db, {our: one for our, one in details.items() if one != ours.get(our)})
    new = [their for their in theirs.people if their not in who]
    who |= dict(zip(new, pedigree.add_people(db, (theirs.people[their] for their in new)), strict=True))
    lacking = ((who[their], *one) for their, held in theirs.ids.items() for one in held if one not in ids[who[their]])
    pedigree.add_identifiers(db, lacking)
    pedigree.set_statements(db, {who[their]: one for their, one in theirs.stated.items() if who[their] not in stated})
    return who


def _by_faces(
    db: Db, theirs: DecisionsFile, found: Located, who: Mapping[int, int], ours: Mapping[int, Details], tagged: set[int]
) -> dict[int, int]:
    """Each takes the person who has most of their faces, so that the faces suggested for that person come along."""
    votes = Counter[tuple[int, int]]()
    for face_id, link in people.links_of(db, found.faces).items():
        if (their := found.faces[face_id].person) and (link.source != "suggested" or link.person_id not in ours):
            votes[their, link.person_id] += 1
    agree = {pair for pair in votes if _name(theirs.people[pair[0]]) == _name(ours.get(pair[1], NOBODY)) != ""}
    matched, taken = dict[int, int](), set(who.values())
    for their, our in sorted(votes, key=lambda pair: (pair not in agree, pair[1] not in ours, -votes[pair])):
        if their in who or their in matched or our in taken:
            continue
        is_mostly_them = our not in ours or 2 * votes[their, our] > len(people.faces_of(db, our, suggested=False))
        if (their, our) in agree or is_mostly_them:
            matched[their] = our
            taken.add(our)
    # A tag's name that the user had merged into another person is not to come back as someone with no face.
    for (their, our), count in votes.items():
        into = who.get(their) or matched.get(their)
        if into and our in tagged and our not in taken and count == len(people.faces_of(db, our, suggested=False)):
            people.absorb(db, our, into)
            taken.add(our)
    return matched


def _by_name(theirs: DecisionsFile, who: Mapping[int, int], ours: Mapping[int, Details]) -> dict[int, int]:
    """Where each side has just one person of a name."""
    sides: defaultdict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for at, everyone in enumerate((theirs.people, ours)):
        for key, one in everyone.items():
            sides[_name(one)][at].append(key)
    taken = set(who.values())
    return {
        left[0]: right[0]
        for name, (left, right) in sides.items()
        if name and len(left) == len(right) == 1 and left[0] not in who and right[0] not in taken
    }


def _name(one: Details) -> str:
    return name_key(one.name or "")


def _add_faces(found: Located, who: Mapping[int, int], added: Additions) -> None:
    db = added.db
    links, rejected = people.links_of(db, found.faces), decisions.rejections(db)
    set_aside = decisions.ignored_faces(db)
    labels, ignored, rejections, covers = dict[int, tuple[int, str]](), {}, [], dict[int, int]()
    for face_id, said in found.faces.items():
        person_id, link = who.get(said.person or 0), links.get(face_id)
        mine = link.person_id if link and link.source == "user" else None  # what was said here, and stays
        others = [who[one] for one in said.rejected if who[one] != person_id]
        if mine and (said.ignored or mine in others or person_id not in (None, mine)):
            added.conflicts.append(f"Kept that face {face_id} is {called(db, mine)}; the file says otherwise.")
            continue
        rejections += [(face_id, other) for other in others]
        if said.ignored:
            ignored[face_id] = (person_id, said.source if person_id else None)
        elif person_id and (face_id in set_aside or (face_id, person_id) in rejected):
            added.conflicts.append(f"Kept that face {face_id} is not {called(db, person_id)}, as the file has it.")
        elif person_id:
            labels |= {} if mine else {face_id: (person_id, said.source)}
            covers |= {person_id: face_id} if said.cover else {}
    decisions.set_labels(db, labels)
    decisions.set_ignored(db, ignored)
    decisions.add_rejections(db, rejections)
    for person_id, face_id in covers.items():
        if (details := people.details_of(db, person_id)).cover_id is None:
            people.set_details(db, person_id, replace(details, cover_id=face_id))
    # What is left of the groups that these faces came from is likely the same people.
    left = {link.person_id for one, link in links.items() if one in labels and labels[one][0] != link.person_id}
    groups.owe(db, groups.faces_of_people(db, left))


def _add_photos(found: Located, added: Additions) -> None:
    db = added.db
    ours = {row.id: (row.earliest, row.latest) for row in decisions.decided_photos(db) if row.dated}
    by_period = defaultdict(list)
    for photo_id, said in found.photos.items():
        if said.dated and photo_id not in ours:
            by_period[said.period].append(photo_id)
        elif said.dated and ours[photo_id] != (said.period or (None, None)):
            kept, other = (format_period(*one) or "unknown" for one in (ours[photo_id], said.period or (None, None)))
            added.conflicts.append(f"{said.path}: kept date {kept}; the file has {other}.")
    for period, photo_ids in by_period.items():
        people.set_photo_dates(db, photo_ids, period)
    people.set_collage(db, [photo_id for photo_id, said in found.photos.items() if said.collage], True)


def _add_relations(theirs: DecisionsFile, who: Mapping[int, int], added: Additions) -> None:
    db = added.db
    added.links((link.renumbered(who) for link in theirs.links), confirmed_tree(db))
    relations.reject_all(db, (link.renumbered(who)[:3] for link in theirs.rejected_links if who[link.a] != who[link.b]))
    decisions.add_different(db, ((who[a], who[b], twins) for a, b, twins in theirs.different if who[a] != who[b]))
    families = (family.renumbered(who) for family in theirs.families.values())
    pedigree.set_families(db, changed_families(families, pedigree.families(db)))
