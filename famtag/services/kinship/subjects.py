"""Whom a kinship question is about: an image, a folder, a face or a person, each turned into a profile."""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from famtag.errors import FamtagError
from famtag.kinship.lists import path_in
from famtag.kinship.model import KinModel
from famtag.kinship.profiles import Profiles, pool
from famtag.progress import Progress
from famtag.services.kinship.portraits import Portrait, find_portraits
from famtag.settings import PathLike
from famtag.vision.results import Face
from famtag.vision.workers import Workers

if TYPE_CHECKING:
    from famtag.store.library import Library

Operand: TypeAlias = PathLike | int  # a path, a face's id, a person's id or a name

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class InLibrary:
    face: int | None = None
    person: int | None = None


Source: TypeAlias = Portrait | InLibrary


@dataclass(frozen=True)
class Subject:
    profile: Profiles  # of one row
    female: float = np.nan  # 1 or 0, if the user said
    born: float = np.nan  # the year, if the user said
    person: int | None = None


def locate(given: Operand, lib: "Library | None", folder: Path = Path()) -> Source:
    """What an operand means. The library's ids come first, then paths that exist, then names."""
    if not str(given).strip():
        raise FamtagError("An operand is empty.", hint="Give an image, a folder, a face or a person.")
    portrait = Portrait.at(folder / given if isinstance(given, os.PathLike) else path_in(folder, str(given)))
    if isinstance(given, os.PathLike) or (lib is None and portrait.exists):
        return portrait
    from famtag.services.paths import looks_like_path
    from famtag.services.resolve import find_face, find_person, is_face_id, is_person_id

    is_there = portrait.exists
    if lib is None:
        if looks_like_path(str(given)):
            return portrait
        raise FamtagError(
            f"Cannot find {given}, and there is no library to look for it in.",
            hint="Check the spelling, or point --library at your library.",
        )
    if is_there and not (is_face_id(given) or is_person_id(given)):
        return portrait
    try:
        found = (
            InLibrary(face=find_face(lib, given)) if is_face_id(given) else InLibrary(person=find_person(lib, given))
        )
    except FamtagError:
        if is_there or looks_like_path(str(given)):
            return portrait
        raise
    if is_there:
        log.warning("%s is read as an id in the library. For the file or folder, write ./%s.", given, given)
    return found


def may_be_in_library(given: Operand, folder: Path = Path()) -> bool:
    """False for what is plainly an image, which spares opening the library."""
    return not isinstance(given, os.PathLike) and not os.path.isfile(Portrait.at(path_in(folder, str(given))).path)  # noqa: PTH113


def study(
    sources: Iterable[Source], lib: "Library | None", workers: Workers, model: KinModel, progress: Progress
) -> dict[Source, Subject | FamtagError]:
    """Each source's subject, or why it has none."""
    wanted = list(dict.fromkeys(sources))
    subjects: dict[Source, Subject | FamtagError] = {}
    shown: dict[Portrait, list[Face]] = {}
    for portrait, found in find_portraits(workers, [s for s in wanted if isinstance(s, Portrait)], progress).items():
        if isinstance(found, FamtagError):
            subjects[portrait] = found
        else:
            shown[portrait] = found
    if shown:
        faces = [face for found in shown.values() for face in found]
        traits = workers.encode(model.encoder_file(), [face.crop for face in faces], progress)
        owners = np.repeat(range(len(shown)), [len(found) for found in shown.values()])
        pooled = pool(traits, np.array([face.embedding for face in faces]), owners)
        subjects |= {portrait: Subject(pooled[row]) for row, portrait in enumerate(shown)}
    if lib and (stored := [source for source in wanted if isinstance(source, InLibrary)]):
        subjects |= _stored(stored, lib, workers, model, progress)
    return subjects


def _stored(
    sources: list[InLibrary], lib: "Library", workers: Workers, model: KinModel, progress: Progress
) -> dict[Source, Subject | FamtagError]:
    from famtag.services.family.told import told
    from famtag.services.kinship.profiles import read_traits, stored_profiles, update_profiles
    from famtag.services.resolve import person_key
    from famtag.store.family.traits import read_faces
    from famtag.store.people import link_of

    update_profiles(lib, workers, progress, model=model, only=[one.person for one in sources if one.person])
    read_traits(lib, workers, model, [one.face for one in sources if one.face], progress)
    subjects: dict[Source, Subject | FamtagError] = {}
    pack_model = lib.model
    with lib.read() as db:
        for source in sources:
            if source.face:
                ids, traits, identity = read_faces(db, [source.face], model.fingerprint, pack_model)
                profile, link = Profiles(traits, identity, np.ones(len(ids), np.float32)), link_of(db, source.face)
                person, called = link.person_id if link else None, f"face {source.face}"
            else:
                profile = stored_profiles(db, model, [source.person or 0])[1]
                person, called = source.person, person_key(source.person or 0)
            female, born = told(db, [person])[0] if person else (np.nan, np.nan)
            subjects[source] = (
                Subject(profile, female, born, person)
                if len(profile)
                else FamtagError(f"There is no analysed face for {called}.", hint="Run `famtag scan`, or add a face.")
            )
    return subjects
