"""Saying which faces are whose. Each function is one step for `undo`."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from famtag.errors import FamtagError
from famtag.services.editing import Edited, edited, regroup_doubted
from famtag.services.resolve import (
    Ref,
    belongs_to_nobody,
    called,
    clean_name,
    find_face,
    find_person,
    is_face_id,
    namesakes,
    one_or_more,
    person_key,
)
from famtag.services.wording import counted
from famtag.settings import PathLike
from famtag.store import people
from famtag.store.journal import editing
from famtag.store.library import Db
from famtag.store.opening import open_library

log = logging.getLogger(__name__)

Refs = Ref | Iterable[Ref]


def name(who: Ref, name: str, *, library: PathLike | None = None) -> Edited:
    """Name a person, or the person that a face belongs to, and confirm their present faces.

    A face that was only suggested for someone of another name leaves them instead.
    """
    name = clean_name(name)
    with open_library(library) as lib, editing(lib) as edit:
        db = edit.db
        if is_face_id(who) and _stands_alone(db, find_face(db, who), name):
            person_id = give_faces(db, [int(who)], people.add_person(db))
        else:
            person_id = find_person(db, who)
        before = _set_name(db, person_id, name)
        faces = people.faces_of(db, person_id)
        people.confirm(db, faces)
        start = (
            f"Renamed {before} ({person_key(person_id)}) to"
            if before not in (None, name)
            else f"Named {person_key(person_id)}"
        )
        edit.summary = f"{start} {name}, with {counted(len(faces), 'face')}."
    return edited(edit, person_id, faces)


def accept(which: Refs, *, library: PathLike | None = None) -> Edited:
    """Confirm these suggested faces, and all that are suggested for these people."""
    with open_library(library) as lib, editing(lib) as edit:
        links = _links(edit.db, _faces(edit.db, which, or_people=True))
        faces = [face for face, link in links.items() if link.source == "suggested"]
        people.confirm(edit.db, faces)
        edit.summary = f"Accepted {counted(len(faces), 'face')} as {_owners(edit.db, links)}."
    return edited(edit, faces=faces)


def reject_face(which: Refs, *, library: PathLike | None = None) -> Edited:
    """These faces are not the people that they are listed under, and are never suggested for them again."""
    with open_library(library) as lib:
        with editing(lib) as edit:
            faces = _faces(edit.db, which)
            links = _links(edit.db, faces)
            edit.summary = f"Took {counted(len(faces), 'face')} away from {_owners(edit.db, links)}."
            _take_away(edit.db, links)
        regroup_doubted(lib)
    return edited(edit, faces=faces)


def move(which: Refs, to: Ref, *, library: PathLike | None = None) -> Edited:
    """These faces are this person."""
    with open_library(library) as lib, editing(lib) as edit:
        faces, person_id = _faces(edit.db, which), find_person(edit.db, to)
        give_faces(edit.db, faces, person_id)
        edit.summary = f"Moved {counted(len(faces), 'face')} to {called(edit.db, person_id)}."
    return edited(edit, person_id, faces)


def split(which: Refs, *, name: str | None = None, library: PathLike | None = None) -> Edited:
    """These faces are someone else: a new person, who is never merged with those that they came from."""
    with open_library(library) as lib, editing(lib) as edit:
        db = edit.db
        faces = _faces(db, which)
        former = {link.person_id for link in people.links_of(db, faces).values()}
        person_id = give_faces(db, faces, people.add_person(db))
        for other in former:
            people.set_different(db, person_id, other, twins=False)
        if name is not None:
            _set_name(db, person_id, clean_name(name))
        edit.summary = f"Split off {counted(len(faces), 'face')} as {called(db, person_id)}."
    return edited(edit, person_id, faces)


def ignore(which: Refs, *, library: PathLike | None = None) -> Edited:
    """Set aside these faces, and all the faces of these people: strangers, or things that are not faces."""
    with open_library(library) as lib, editing(lib) as edit:
        faces = _faces(edit.db, which, or_people=True)
        edit.summary = f"Ignored {counted(people.ignore(edit.db, faces), 'face')}."
    return edited(edit, faces=faces)


def unignore(which: Refs, *, library: PathLike | None = None) -> Edited:
    """Bring ignored faces back: those that were confirmed to their person, the rest to be grouped like new ones."""
    with open_library(library) as lib:
        with editing(lib) as edit:
            faces = _faces(edit.db, which)
            edit.summary = f"Brought back {counted(people.unignore(edit.db, faces), 'face')}."
            for person_id in {link.person_id for link in people.links_of(edit.db, faces).values()}:
                warn_of_doubles(edit.db, person_id, faces)
        regroup_doubted(lib)
    return edited(edit, faces=faces)


def give_faces(db: Db, faces: list[int], person_id: int) -> int:
    """Confirm faces as this person, and as not the people that they had. Returns the person."""
    people.anchor(db, person_id)
    _take_away(db, {face: link for face, link in people.links_of(db, faces).items() if link.person_id != person_id})
    people.assign(db, faces, person_id)
    warn_of_doubles(db, person_id, faces)
    return person_id


def warn_of_doubles(db: Db, person_id: int, faces: list[int]) -> None:
    if doubles := people.photos_showing_twice(db, person_id, faces):
        log.warning(
            "%s is now more than one face in %s. Unless that is a collage or a mirror, `famtag undo` takes it back.",
            called(db, person_id),
            counted(doubles, "photo"),
        )


def _take_away(db: Db, links: dict[int, people.Link]) -> None:
    people.detach(db, links)
    for person_id in {link.person_id for link in links.values()}:
        people.anchor(db, person_id)


def _stands_alone(db: Db, face: int, name: str) -> bool:
    """Whether naming this face is about it alone: it has no person, or the name corrects a suggestion."""
    link = people.link_of(db, face)
    if link is None:
        return True
    named = people.details_of(db, link.person_id).name is not None
    return link.source == "suggested" and named and link.person_id not in namesakes(db, name)


def _set_name(db: Db, person_id: int, name: str) -> str | None:
    """Returns the name that they had."""
    details = people.details_of(db, person_id)
    others = namesakes(db, name)
    if others and person_id not in others:
        log.warning(
            "There is already a %s. If this is the same person, run `famtag merge %s %s`.",
            called(db, others[0]),
            person_key(person_id),
            person_key(others[0]),
        )
    people.set_details(db, person_id, replace(details, name=name))
    return details.name


def _faces(db: Db, which: Refs, *, or_people: bool = False) -> list[int]:
    given = one_or_more(which)
    if not given:
        raise FamtagError("No face was given.", hint="`famtag faces` lists their ids.")
    faces = set(people.links_of(db, [one for one in given if isinstance(one, int)]))  # spares a query for each
    for one in given:
        if or_people and not is_face_id(one):
            faces.update(people.faces_of(db, find_person(db, one)))
        elif one not in faces:
            faces.add(find_face(db, one))
    return sorted(faces)


def _links(db: Db, faces: list[int]) -> dict[int, people.Link]:
    """Each face must have a person."""
    links = people.links_of(db, faces)
    for face in faces:
        if face not in links:
            raise belongs_to_nobody(face)
    return links


def _owners(db: Db, links: dict[int, people.Link]) -> str:
    owners = sorted({link.person_id for link in links.values()})
    return ", ".join(called(db, one) for one in owners) if len(owners) <= 3 else f"{len(owners)} people"
