"""Measuring what the library shows of its people: of all of them, or of those who have changed."""

from dataclasses import dataclass, replace

import numpy as np

from famtag.family.clues import Clues, Sightings
from famtag.family.measuring import Company, Earlier, measure
from famtag.family.pairs import find
from famtag.kinship.model import KinModel, load_kin_model
from famtag.progress import Progress
from famtag.services.family.told import told
from famtag.services.kinship.profiles import read_traits, stored_profiles
from famtag.store.family import proposals
from famtag.store.grouping import likenesses, repeats
from famtag.store.library import Db, Library, get_setting
from famtag.vision.results import Floats, Ints
from famtag.vision.workers import Workers

SHARED_PHOTOS = 2  # of each close pair, that are read for their age gap
MOST_FACES, FACES_EACH = 1000, 4  # read for that at once, beyond everybody's best faces; and for each changed person
FEW_FACES, MOST_CHANGED = 10_000, 1 / 3  # with fewer faces, or more of its people changed, a library is measured whole


@dataclass(frozen=True)
class Measured:
    clues: Clues | None  # None with fewer than two people
    changed: list[int] | None  # who was measured, or has gone; None for everybody
    stamp: str
    drifts: dict[int, int]
    model: str


def measure_library(lib: Library, workers: Workers, progress: Progress, *, anew: bool) -> Measured:
    model = load_kin_model()
    with lib.read() as db:
        stamp, (people, profiles) = proposals.stamp(db), stored_profiles(db, model)
        if len(people) < 2:
            return Measured(None, None, stamp, {}, model.fingerprint)
        ids = np.array(people)
        earlier, gone = (None, []) if anew else _earlier(db, ids, model)
        asking = ids[earlier.changed].tolist() if earlier else people
        result = Measured(
            None, [*asking, *gone] if earlier else None, stamp, likenesses.drifts(db, asking), model.fingerprint
        )
        if earlier and not asking:
            return replace(result, clues=earlier.clues)
        rows = proposals.sightings(db, asking if earlier else None)
        rows = rows[np.isin(rows["person"], ids)]
        rows["photo"] = repeats.moments(db, rows["photo"])
        rows = rows[np.sort(np.unique(rows["photo"] << 32 | rows["person"], return_index=True)[1])]
        female = told(db, people)[:, 0]

    def ages() -> Floats:
        with lib.read() as db:
            return proposals.apparent_ages(db, rows["face"], model.fingerprint)

    seen = Sightings(
        person=find(ids, rows["person"]),
        photo=np.where(rows["collage"], -rows["face"], rows["photo"]),  # those on a collage need never have met
        year=np.where(rows["year"] > 0, rows["year"], np.float32("nan")),
        age=ages(),
    )
    company = Company.of(seen, earlier.changed if earlier else None)
    most = min(MOST_FACES, FACES_EACH * len(asking)) if earlier else MOST_FACES
    if unread := rows["face"][company.sightings_to_read(seen, SHARED_PHOTOS, most)].tolist():
        read_traits(lib, workers, model, unread, progress)
        seen = replace(seen, age=ages())
    return replace(result, clues=measure(ids, profiles, female, seen, company, model, lib.pack or "", earlier))


def _earlier(db: Db, ids: Ints, model: KinModel) -> tuple[Earlier | None, list[int]]:
    """The stored clues, if they are worth building on, and who has lost their faces since."""
    usable = proposals.count_faces(db) > FEW_FACES and get_setting(db, "measured_with") == model.fingerprint
    if not usable or not (arrays := proposals.read_clues(db)):
        return None, []
    clues = Clues.from_bytes(arrays)
    changed = np.isin(ids, proposals.unmeasured(db)) | ~np.isin(ids, clues.people.ids)
    if changed.mean() > MOST_CHANGED:
        return None, []
    return Earlier(clues.renumbered(ids), changed), clues.people.ids[~np.isin(clues.people.ids, ids)].tolist()
