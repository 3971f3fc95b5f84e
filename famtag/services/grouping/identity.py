"""Who a face may be, and what grouping would like to ask."""

from dataclasses import dataclass
from functools import partial

from famtag.errors import FamtagError
from famtag.services.editing import regroup_doubted
from famtag.services.resolve import Ref, person_key
from famtag.settings import PathLike
from famtag.store.grouping import questions as asked
from famtag.store.opening import open_library
from famtag.store.people import names_of

MOST_CANDIDATES = 100


@dataclass(frozen=True)
class Candidate:
    person: str
    name: str | None
    probability: float


@dataclass(frozen=True)
class MergeQuestion:
    """Are `a` and `b` one person?"""

    a: str
    a_name: str | None
    b: str
    b_name: str | None
    probability: float
    yes: str  # the commands that answer it
    no: str


@dataclass(frozen=True)
class FaceQuestion:
    """Is this face `a` or `b`?"""

    face: int
    a: str
    a_name: str | None
    b: str
    b_name: str | None
    is_a: str  # the commands that answer it
    is_b: str


@dataclass(frozen=True)
class Questions:
    merges: list[MergeQuestion]  # the likeliest first
    faces: list[FaceQuestion]


def who(
    face: Ref | PathLike,
    *,
    limit: int = 5,
    library: PathLike | None = None,
    models: str | None = None,
    models_dir: PathLike | None = None,
    device: str | None = None,
) -> list[Candidate]:
    """Who a face or an image may be, best first and however unlikely. What is left of 1 stands for someone new."""
    from famtag.services.grouping import candidates
    from famtag.services.kinship.portraits import Portrait
    from famtag.services.kinship.subjects import locate

    if not 1 <= limit <= MOST_CANDIDATES:
        raise FamtagError(f"Cannot list {limit} people.", hint=f"Choose a limit from 1 to {MOST_CANDIDATES}.")
    with open_library(library) as lib:
        source = locate(face, lib)
        if isinstance(source, Portrait):
            rank = partial(
                candidates.for_outsider, embeddings=candidates.embed(lib, source, models, models_dir, device)
            )
        elif source.face:
            rank = partial(candidates.for_face, face_id=source.face)
        else:
            raise FamtagError(
                f"{face} is a person, and `who` takes a face or an image.",
                hint="`famtag faces PERSON` lists their faces, and `famtag questions` who else they may be.",
            )
        with lib.read() as db:
            found = rank(db, count=limit)
            names = names_of(db, found)
    return [Candidate(person_key(one), names[one], round(chance, 4)) for one, chance in found.items()]


def questions(*, limit: int | None = None, library: PathLike | None = None) -> Questions:
    """People who may be one, and faces that fit two look-alikes: all, or the first `limit` of each."""
    with open_library(library) as lib:
        regroup_doubted(lib)
        with lib.read() as db:
            merges, faces = asked.merges(db, limit=limit), asked.open_faces(db, limit=limit)
            names = names_of(db, {who for row in merges for who in row[:2]} | {who for row in faces for who in row[1:]})
    return Questions(
        [
            MergeQuestion(
                *(one := person_key(a), names[a], other := person_key(b), names[b]),
                probability=round(chance, 3),
                yes=f"famtag merge {one} {other}",
                no=f"famtag person {one} --not {other}",
            )
            for a, b, chance in merges
        ],
        [
            FaceQuestion(
                *(face, one := person_key(a), names[a], other := person_key(b), names[b]),
                is_a=f"famtag move {face} {one}",
                is_b=f"famtag move {face} {other}",
            )
            for face, a, b in faces
        ],
    )
