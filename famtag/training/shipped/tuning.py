"""Contrastive fine-tuning on families: for identity, which parts relatives, and for kinship, which joins them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from famtag.training.augment import as_found
from famtag.training.families import Families
from famtag.training.fitting import apply, beside, fit, half_precision, one_cycle
from famtag.training.shipped.network import FORK, FaceNetwork, TraitsNetwork
from famtag.vision.results import Ints
from famtag.vision.vectors import unit

FAMILIES = 64  # in a batch, with four faces each
IDENTITY_FROZEN, IDENTITY_TEMPERATURE, KIN_MARGIN = 5, 0.06, 0.15
KIN_TEMPERATURE = 0.08


@dataclass(frozen=True)
class Run:
    steps: int
    rate: float
    seed: int
    checkpoint: Path


def tune_identity(network: FaceNetwork, data: Families, crops: Tensor, run: Run) -> None:
    """A batch holds two faces each of pairs of relatives, who must differ by a margin more than strangers do."""
    draw = relatives_sampler(data, pairs_each=1)
    with half_precision(crops.device):
        start = beside(unit(apply(network, crops) + apply(network, crops.flip(2))), crops)

    def loss_at(step: int, rng: np.random.Generator) -> Tensor:
        members = draw(rng).repeat(2)
        faces = data.pick_faces(members, rng)
        rows, same = beside(faces, crops), equal(members)
        with half_precision(crops.device):
            vectors = network(as_found(crops[rows]))
        vectors = functional.normalize(vectors.float())
        scores = vectors @ vectors.T + KIN_MARGIN * beside(equal(data.family[members]) & ~same, crops)
        # Staying near the start keeps what it learnt from far more people than there are here.
        drift = 1 - (vectors * start[rows]).sum(1).mean()
        return contrastive_loss(scores / IDENTITY_TEMPERATURE, same & ~equal(faces), ~same) + drift

    network.freeze(IDENTITY_FROZEN)
    tune(network, loss_at, run)


def tune_kinship(network: TraitsNetwork, data: Families, crops: Tensor, run: Run) -> None:
    draw = relatives_sampler(data, pairs_each=2)

    def loss_at(step: int, rng: np.random.Generator) -> Tensor:
        members = draw(rng)
        faces = data.pick_faces(members, rng)
        with half_precision(crops.device):
            vectors = network.direction(network.trunk.begin(as_found(crops[beside(faces, crops)])))
        # Faces from one photo share its light and colour, which would be too easy a way to match them.
        positive = data.related[np.ix_(members, members)] & ~equal(data.photo[faces])
        return contrastive_loss(vectors @ vectors.T / KIN_TEMPERATURE, positive, ~equal(data.family[members]))

    network.trunk.freeze(FORK)
    tune(network.trunk, loss_at, run)


def relatives_sampler(data: Families, pairs_each: int) -> Callable[[np.random.Generator], Ints]:
    """Draws members, in pairs of relatives. A large family comes up more often, but not in proportion."""
    _, starts, sizes = np.unique(data.family[data.pairs[:, 0]], return_index=True, return_counts=True)
    chances = np.sqrt(sizes) / np.sqrt(sizes).sum()

    def draw(rng: np.random.Generator) -> Ints:
        chosen = rng.choice(len(sizes), min(FAMILIES, len(sizes)), replace=False, p=chances).repeat(pairs_each)
        return data.pairs[starts[chosen] + rng.integers(sizes[chosen]), :2].ravel()

    return draw


def contrastive_loss(scores: Tensor, positive: NDArray[np.bool_], negative: NDArray[np.bool_]) -> Tensor:
    """InfoNCE with several positives in a row, each set against that row's negatives alone."""
    rivals = scores.masked_fill(beside(~negative, scores), -1e4).logsumexp(1, keepdim=True)
    return (functional.softplus(rivals - scores) * beside(positive, scores)).sum() / max(int(positive.sum()), 1)


def equal(labels: Ints) -> NDArray[np.bool_]:
    return np.equal.outer(labels, labels)


def tune(part: nn.Module, loss_at: Callable[[int, np.random.Generator], Tensor], run: Run) -> None:
    part.eval()  # batch normalisation keeps the statistics of the starting checkpoint
    optimiser = torch.optim.AdamW(part.parameters(), run.rate, fused=True)
    schedule = one_cycle(run.steps)
    fit(part, optimiser, loss_at, steps=run.steps, schedule=schedule, seed=run.seed, checkpoint=run.checkpoint)
