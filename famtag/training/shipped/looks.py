"""Teaching the branch that reads age, gender and clarity.

Few faces come with an age, and few of those are old. Families fill the gap: in one photo a parent is about 29 years
older than their child, whatever their ages.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from famtag.kinship.relations import RELATIONS
from famtag.training.augment import as_found
from famtag.training.families import UNKNOWN, Families
from famtag.training.fitting import apply, beside, half_precision
from famtag.training.shipped.network import TraitsNetwork
from famtag.training.shipped.tuning import Run, tune
from famtag.vision.results import Floats, Ints
from famtag.vision.vectors import unit

# The usual gap in years, and how far it strays from that.
GAPS = {"parent": (29, 5), "grandparent": (57, 8), "sibling": (0, 6), "spouse": (0, 6)}
EACH = 64  # faces in a batch of each sort: elders, their juniors, anyone, and faces of known age
OTHER_FACES = 3  # that it takes to know what a person looks like


def tune_looks(network: TraitsNetwork, data: Families, crops: Tensor, dated: Tensor, ages: Floats, run: Run) -> None:
    """Fit the branch beside the finished trunk. `dated` holds the faces whose `ages` are known."""
    together, gaps = age_gaps(data)
    chances = (gaps[:, 0] + 30) / (gaps[:, 0] + 30).sum()  # wide gaps are rare, and the only news of old age
    usual = beside(usual_directions(network, data, crops), crops)

    def loss_at(step: int, rng: np.random.Generator) -> Tensor:
        rows, known = rng.choice(len(together), EACH, p=chances), rng.integers(len(ages), size=EACH)
        faces = np.r_[together[rows].T.ravel(), data.pick_faces(rng.choice(data.members, EACH), rng)]
        batch = as_found(torch.cat([crops[beside(faces, crops)], dated[beside(known, crops)]]))
        with half_precision(crops.device):
            with torch.no_grad():
                maps = network.trunk.begin(batch)
                agreement = (network.direction(maps[:-EACH]) * usual[beside(faces, crops)]).sum(1)
            age, female, clarity = (column[:, 0] for column in network.looks(maps))

        elder, younger, _, guessed = age.split(EACH)
        gap, spread = beside(gaps[rows], crops).T
        gap_loss = functional.huber_loss((elder - younger - gap) / spread, torch.zeros_like(gap))
        true_age = beside(ages[known], crops)
        age_loss = ((guessed - true_age).abs() / (2 + true_age / 10)).mean()
        gender = beside(data.female[data.member[faces]], crops)
        gender_loss = functional.binary_cross_entropy_with_logits(
            female[:-EACH], 0.02 + 0.96 * gender, weight=gender != UNKNOWN
        )
        well_known = beside(data.face_counts[data.member[faces]] > OTHER_FACES, crops)
        clarity_loss = ((clarity[:-EACH] - agreement).square() * well_known).mean()
        loss: Tensor = gap_loss + age_loss + 2 * gender_loss + 30 * clarity_loss
        return loss

    tune(nn.ModuleList([network.branch, network.head]), loss_at, run)


def usual_directions(network: TraitsNetwork, data: Families, crops: Tensor) -> Floats:
    """For each face, the direction of its owner's other faces. A face is as clear as it agrees with that."""
    with half_precision(crops.device):
        directions = apply(lambda some: network.direction(network.trunk.begin(some)), crops)
    sums = np.zeros((len(data.names), directions.shape[1]), np.float32)
    np.add.at(sums, data.member, directions)
    return unit(sums[data.member] - directions)


def age_gaps(data: Families) -> tuple[Ints, Floats]:
    """Pairs of faces from one photo, the elder first; and for each the usual gap and its spread."""
    links = [(a, b, GAPS[RELATIONS[relation].kind]) for a, b, relation in data.pairs]
    links += [(a, b, GAPS["spouse"]) for a, b in data.spouses]
    seen: dict[int, dict[int, int]] = {}
    for face in data.faces:
        seen.setdefault(data.member[face], {})[data.photo[face]] = face
    rows = np.array(
        [(seen[a][photo], seen[b][photo], *gap) for a, b, gap in links for photo in sorted(seen[a].keys() & seen[b])]
    )
    return rows[:, :2], rows[:, 2:].astype(np.float32)
