"""The training families as networks that never saw them describe them, and pairs and triads drawn from those."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from famtag.kinship.profiles import BEST_FACES, Profiles, pool
from famtag.kinship.relations import TRIADS
from famtag.training.families import Families
from famtag.training.methods.sampling import from_another_family
from famtag.training.shipped import sources
from famtag.training.shipped.networks import FOLDS, run_folder
from famtag.vision.results import Floats, Ints

VERSIONS = 24  # of each person: one face or several, clean or degraded
ONE_FACE, DEGRADED = 0.5, 0.15  # shares of the versions
COUNTS, CLARITIES = (2, 3, 5, 9), (0.55, 0.65, 0.72, 0.78)  # the steps within which strangers are matched


@dataclass(frozen=True)
class HeldOut:
    families: Families
    fold: Ints  # by member
    profiles: Profiles  # by member, then version

    def pairs(self, count: int, rng: np.random.Generator) -> tuple[Profiles, Profiles, Ints]:
        """`count` pairs of relatives, then as many of strangers: the elders, the younger ones and the relations."""
        (elder, younger), relation = self._draw(self.families.pairs, count, rng)
        return elder, younger, relation

    def triads(self, count: int, rng: np.random.Generator) -> tuple[list[Profiles], Ints]:
        """The same for fathers, mothers and children, with 1 for each daughter."""
        people, code = self._draw(self.families.triads, count, rng)
        return people, (code == list(TRIADS).index("FMD")).astype(np.int64)

    def _draw(self, rows: Ints, count: int, rng: np.random.Generator) -> tuple[list[Profiles], Ints]:
        family = self.families.family[rows[:, 0]]
        chances = np.bincount(family)[family] ** -0.5  # or a few royal houses would decide
        kin = rows[rng.choice(len(rows), count, p=chances / chances.sum())]
        people = kin[:, :-1] * VERSIONS + rng.integers(VERSIONS, size=kin[:, :-1].shape)
        # Each fold has its own encoder, so a stranger comes from the same one. They also match the relative whom they
        # replace in the number and clarity of their faces, which run in families without being resemblance.
        younger = self.profiles[people[:, -1]]
        clarity = np.digitize(np.linalg.norm(younger.traits[:, :-2], axis=1), CLARITIES)
        likes = np.c_[kin[:, -1], np.digitize(younger.faces, COUNTS), clarity]
        sort = np.unique(likes, axis=0, return_inverse=True)[1]
        family, fold = self.families.family[kin[:, 0]], self.fold[kin[:, 0]]
        strangers = people.copy()
        for number in range(FOLDS):
            these = np.flatnonzero(fold == number)
            strangers[these, -1] = people[these[from_another_family(family[these], sort[these], rng)], -1]
        return [self.profiles[rows] for rows in np.r_[people, strangers].T], np.tile(kin[:, -1], 2)


def held_out(work: Path, identity: Floats | None, rng: np.random.Generator) -> HeldOut:
    """`identity` holds a pack's embedding of each clean face; with it, no version is degraded."""
    families = sources.families(work)
    fold, parts, faces = np.empty(len(families.names), np.int64), [], []
    for number, (_, unseen) in enumerate(families.folds(FOLDS)):
        fold[unseen.members] = number
        parts.append(np.load(run_folder(work, number) / "held-out.npz")["traits"])
        faces.append(unseen.faces)
    traits = np.concatenate(parts, axis=1)[:, np.concatenate(faces).argsort()]

    members = families.members.repeat(VERSIONS)
    available = families.face_counts[members]
    is_single = rng.random(len(members)) < ONE_FACE
    sizes = np.where(is_single, 1, np.minimum(rng.integers(2, BEST_FACES + 1, len(members)), available))
    first = np.searchsorted(families.member, members)
    chosen = np.concatenate(
        [at + rng.permutation(of)[:size] for at, of, size in zip(first, available, sizes, strict=True)]
    )
    version = np.arange(len(members)).repeat(sizes)
    degraded = (rng.random(len(members)) < (DEGRADED if identity is None else 0))[version]
    identities = np.empty((len(chosen), 0), np.float32) if identity is None else identity[chosen]
    return HeldOut(families, fold, pool(traits[degraded.astype(int), chosen], identities, version))
