"""Removing a person's or a folder's data for good."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from famtag.errors import FamtagError
from famtag.services.family.relations import renew_proposals
from famtag.services.paths import looks_like_path, spellings
from famtag.services.resolve import called, find_person, is_face_id, is_person_id, names_someone
from famtag.services.tagging.names import forget_name, forget_names, known_only_to_tags
from famtag.settings import PathLike
from famtag.store.library import Db
from famtag.store.opening import open_library
from famtag.store.upkeep import forget as erase


@dataclass(frozen=True)
class Forgotten:
    person: str | None  # as in "Anna (p7)"
    path: str | None
    photos: int
    faces: int


def forget(
    what: PathLike, *, library: PathLike | None = None, confirm: Callable[[Forgotten], bool] | None = None
) -> Forgotten | None:
    """Delete all that the library holds about a person, a folder or a photo. This cannot be undone.

    The journal and the library's own backups are deleted too. Photo files are never touched. `confirm` is first
    shown what would go; if it returns false, nothing does and the result is None.
    """
    with open_library(library) as lib, lib.scanning():
        if confirm:
            with lib.read() as db:
                planned, _ = _plan(db, what)
            if not confirm(planned):
                return None
        with lib.write() as db:
            planned, carry_out = _plan(db, what)
            carry_out()
            lib.remove_backups()  # before the commit: once it is made, `forget` cannot be run again
        lib.scrub()
        renew_proposals(lib)
    return planned


def _forget_person(db: Db, person_id: int) -> None:
    forget_names(db, person_id, erase.all_faces_of(db, person_id))
    erase.forget_person(db, person_id)


def _forget_name(db: Db, name: str) -> None:
    forget_name(db, name)
    erase.clear_traces(db)


def _plan(db: Db, what: PathLike) -> tuple[Forgotten, Callable[[], None]]:
    if not isinstance(what, os.PathLike) and is_face_id(what):
        raise FamtagError(
            f"{what} is a face, and `forget` takes a person or a path.",
            hint=f"For a folder write ./{what}. For one face, `famtag split {what}` makes it a person to forget.",
        )
    paths = [path for path in spellings(what) if erase.is_known(db, path)]
    if isinstance(what, str) and not paths and not is_person_id(what) and (name := known_only_to_tags(db, what)):
        return Forgotten(name, None, 0, 0), lambda: _forget_name(db, name)
    if isinstance(what, str) and ((not paths and not looks_like_path(what)) or names_someone(db, what)):
        if paths and not is_person_id(what):
            raise FamtagError(f"{what} is both a person and a path.", hint=f"Use the person's id, or ./{what}.")
        person_id = find_person(db, what)
        planned = Forgotten(called(db, person_id), None, 0, len(erase.all_faces_of(db, person_id)))
        return planned, lambda: _forget_person(db, person_id)
    if not paths:
        raise FamtagError(f"The library holds nothing at {what}.", hint="`famtag status` lists its folders.")
    photos, faces = erase.faces_only_within(db, paths)
    return Forgotten(None, str(paths[0]), len(photos), len(faces)), lambda: erase.forget_paths(db, paths, photos)
