"""Method B, the Siamese ensemble from RFIW 2021."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from famtag.training.augment import brightness, flip, shift
from famtag.training.families import Families
from famtag.training.fitting import beside, one_cycle
from famtag.training.methods.heads import DenseHead, head_named
from famtag.training.methods.presets import MethodB
from famtag.training.methods.recipe import Embed, Recipe
from famtag.training.methods.sampling import even_kin_pairs, kin_face_pairs


def augment(faces: Tensor) -> Tensor:
    return brightness(shift(flip(faces.float()), degrees=8, zoom=0.06, move=0.03), 0.25).clamp(0, 255)


def recipe(method: MethodB, families: Families, embed: Embed, dimensions: int) -> Recipe:
    """All head variants train at once, so that they share the cost of fine-tuning the backbone."""
    heads = nn.ModuleList(
        DenseHead(dimensions, head_named(name), batch_norm=method.batch_norm) for name in method.heads
    )
    everyone = kin_face_pairs(families)

    def loss_at(_: int, rng: np.random.Generator) -> Tensor:
        rows = (
            even_kin_pairs(families, method.batch, rng) if method.even_sampling else rng.choice(everyone, method.batch)
        )
        x, y = embed(rows)
        # Each elder with the previous row's younger is a negative, unless those two rows are of one family.
        x, y, family = x.repeat(2, 1), torch.cat([y, y.roll(1, 0)]), families.family[families.member[rows[:, 0]]]
        ones = np.ones(len(rows), np.float32)
        related, weight = beside(np.stack([np.r_[ones, 0 * ones], np.r_[ones, family != np.roll(family, 1)]]), x)
        losses = [functional.binary_cross_entropy_with_logits(head(x, y)[:, 0], related, weight) for head in heads]
        return torch.stack(losses).mean()

    return Recipe(heads=heads, loss_at=loss_at, steps=method.steps, schedule=one_cycle(method.steps))
