"""Ranking the library's people for one face."""

import numpy as np

from famtag.errors import FamtagError
from famtag.grouping.chances import chances
from famtag.grouping.faces import outside
from famtag.grouping.looks import Gallery, Looks, evened
from famtag.services.grouping.directory import Directory
from famtag.services.grouping.likenesses import Model, days, likeness_without
from famtag.services.kinship.portraits import Portrait, find_portraits
from famtag.services.packs import pack_of
from famtag.settings import PathLike
from famtag.store.grouping import groups
from famtag.store.library import Db, Library
from famtag.vision.results import Floats
from famtag.vision.workers import Workers

MOST_RULED_OUT = 100  # of the people nearest to a face


def embed(
    lib: Library, portrait: Portrait, models: str | None, models_dir: PathLike | None, device: str | None
) -> Floats:
    """The face in an image, or the faces in a folder, as the library's pack sees them."""
    pack = pack_of(lib, models, models_dir)
    if lib.model != pack.fingerprint:
        raise FamtagError(
            "The library's faces have not been analysed with this model.", hint="Run `famtag scan` first."
        )
    with Workers(pack, models_dir=models_dir, device=device) as workers:
        (found,) = find_portraits(workers, [portrait]).values()
    if isinstance(found, FamtagError):
        raise found
    return np.array([face.embedding for face in found])


def for_outsider(db: Db, embeddings: Floats, count: int) -> dict[int, float]:
    """For one or more faces of someone, from outside the library."""
    model = Model.of(db)
    query = evened(embeddings.mean(axis=0, keepdims=True))
    return chances(query[0], Gallery(Directory(db, model).looks_near(query, count)), (), count, model.limits)


def for_face(db: Db, face_id: int, count: int) -> dict[int, float]:
    """For a face in the library. It is no evidence about itself, and what the user has decided holds."""
    model = Model.of(db)
    (vector,) = groups.vectors_of(db, np.array([face_id]), model.dimensions)
    if not vector.any():
        raise FamtagError(f"Face {face_id} has not been analysed with this pack.", hint="Run `famtag scan` first.")
    rows = groups.faces_with_mates(db, [face_id])
    this = rows[rows["id"] == face_id]  # empty for an ignored face
    owner = int(this["person"].sum())
    near = Directory(db, model, but_for=[owner]).looks_near(vector[None], count + MOST_RULED_OUT)
    looks = Looks.joined([near, likeness_without(db, model, owner, face_id)])

    ruled_out = set(rows["person"][rows["confirmed"] & ~rows["collage"]].tolist())
    for who, said in groups.decisions(db, set(looks.person.tolist())).items():
        if said and (face_id in said.rejected or outside(said.life, days(this["first"]), days(this["last"])).any()):
            ruled_out.add(who)
    if not this["confirmed"].any():
        return chances(vector, Gallery(looks), ruled_out, count, model.limits)
    others = chances(vector, Gallery(looks), ruled_out | {owner}, count - 1, model.limits)
    return {owner: 1.0} | dict.fromkeys(others, 0.0)
