"""Method A, from "A Multi-Task Comparator Framework for Kinship Verification" (RFIW 2020)."""

import math
from functools import lru_cache

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from famtag.training.augment import brightness, contrast, flip, saturation, sometimes
from famtag.training.families import Families
from famtag.training.fitting import beside
from famtag.training.methods.experts import Experts
from famtag.training.methods.presets import MethodA
from famtag.training.methods.recipe import Concatenated, Embed, Recipe
from famtag.training.methods.sampling import in_both_orders, kin_face_pairs, negatives
from famtag.vision.results import Ints

SPREAD = 0.3
GAIN = 4.0  # the paper gives no scale for the input; at 1 the chain learns far less in the same time


def augment(faces: Tensor) -> Tensor:
    faces = flip(faces.float())
    for change in (contrast, brightness, saturation):
        faces = sometimes(0.5, change(faces, SPREAD), faces)
    return faces.clamp(0, 255)


def recipe(method: MethodA, families: Families, embed: Embed, dimensions: int, seed: int) -> Recipe:
    experts = Concatenated(
        Experts(
            2 * dimensions,
            width=method.width,
            activation=method.activation,
            dropout=method.dropout,
            chain=method.chain,
            gain=GAIN,
        )
    )
    everyone = in_both_orders(kin_face_pairs(families))
    chosen = np.random.default_rng(seed).permutation(len(everyone))[: method.pairs]
    per_epoch = math.ceil(2 * len(chosen) / method.batch)

    @lru_cache(maxsize=1)
    def epoch(number: int) -> Ints:
        """Rows of two faces, the relation, and 1 for kin."""
        rng = np.random.default_rng([seed, number, 1])
        rows = np.r_[negatives(everyone, families, rng)[chosen], everyone[chosen]]
        return np.column_stack([rows, np.arange(2).repeat(len(chosen))])[rng.permutation(len(rows))]

    def loss_at(step: int, _: np.random.Generator) -> Tensor:
        number, batch = divmod(step, per_epoch)
        rows = epoch(number)[batch * method.batch :][: method.batch]
        odds = experts(*embed(rows))
        relation, related = beside(rows[:, 2:], odds).split(1, dim=1)
        return functional.binary_cross_entropy_with_logits(odds.gather(1, relation), related.float())

    return Recipe(
        heads=nn.ModuleList([experts]),
        loss_at=loss_at,
        steps=method.epochs * per_epoch,
        schedule=lambda step: 1.0 if step < 2 * per_epoch else 0.5,
        l2=method.l2,
    )
