"""Keeping each person's profile, the pooled faces that the kin model judges, up to date."""

from collections.abc import Iterable, Sequence

import numpy as np

from famtag.kinship.model import KinModel, load_kin_model
from famtag.kinship.profiles import BEST_FACES, Profiles, pool
from famtag.progress import Progress, no_progress
from famtag.store.family import traits
from famtag.store.library import Db, Library
from famtag.vision.workers import Workers

PEOPLE_AT_ONCE = 1000


def update_profiles(
    lib: Library,
    workers: Workers,
    progress: Progress = no_progress,
    *,
    model: KinModel | None = None,
    only: Iterable[int] | None = None,
) -> None:
    """Pool everyone whose faces have changed, or `only` those among these people."""
    model, pack_model = model or load_kin_model(), lib.model
    with lib.read() as db:
        owed = traits.people_without_profile(db, model.fingerprint)
    if only is not None:
        owed = sorted(set(owed) & set(only))
    for done in range(0, len(owed), PEOPLE_AT_ONCE):
        people = owed[done : done + PEOPLE_AT_ONCE]

        def report(_stage: str, faces: int, of: int, done: int = done, people: int = len(people)) -> None:
            progress("Studying people", done + people * faces // of, len(owed))

        with lib.read() as db:
            best = traits.best_faces(db, people, BEST_FACES)
        read_traits(lib, workers, model, list(best), report)
        with lib.write() as db:
            _pool_unchanged(db, people, best, model, pack_model)


def read_traits(
    lib: Library, workers: Workers, model: KinModel, face_ids: Sequence[int], progress: Progress = no_progress
) -> None:
    """Have the kin model read those of the faces that it has not read before."""
    with lib.read() as db:
        crops = traits.unread_crops(db, face_ids, model.fingerprint)
    if crops:
        found = workers.encode(model.encoder_file(), list(crops.values()), progress)
        with lib.write() as db:
            traits.save_traits(db, list(crops), model.fingerprint, found)


def stored_profiles(db: Db, model: KinModel, person_ids: Iterable[int] | None = None) -> tuple[list[int], Profiles]:
    """The people who have a profile, by rising id, and their profiles."""
    ids, *parts = traits.read_profiles(db, model.fingerprint, person_ids)
    return ids, Profiles(*parts)


def _pool_unchanged(db: Db, people: list[int], best: dict[int, int], model: KinModel, pack_model: str) -> None:
    """Anyone who was edited while their faces were being read stays owed."""
    edited = {person for _, person in traits.best_faces(db, people, BEST_FACES).items() ^ best.items()}
    faces = [face for face, person in best.items() if person not in edited]
    faces, kin, identity = traits.read_faces(db, faces, model.fingerprint, pack_model)
    if faces:
        owners = [best[face] for face in faces]
        pooled = pool(kin, identity, owners)
        ids = np.unique(owners).tolist()
        traits.save_profiles(db, ids, model.fingerprint, pooled.traits, pooled.identity, pooled.faces)
