"""Fitting one member of an ensemble: one backbone on one fold of the families, with its heads and attention."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from famtag.training.families import Families
from famtag.training.fitting import beside, fit, one_cycle
from famtag.training.methods import method_a, method_b
from famtag.training.methods.backbones import Backbone, is_precomputed
from famtag.training.methods.course import Course, fold_of
from famtag.training.methods.experts import Attention, attention_loss
from famtag.training.methods.presets import Method, MethodA, MethodB
from famtag.training.methods.recipe import Concatenated, Embed, Recipe
from famtag.training.methods.sampling import even_kin_pairs
from famtag.vision.results import Ints

ATTENTION_BATCH = 256


@dataclass(frozen=True)
class Member:
    backbone: Backbone | None  # None for precomputed embeddings
    dimensions: int
    heads: nn.ModuleList
    attention: nn.Module


def fit_members(method: Method, course: Course) -> list[Member]:
    # The L2 penalty takes idle weights so near to zero that, unflushed, they slow a CPU down many times over.
    torch.set_flush_denormal(True)
    try:
        return [fit_member(method, course, name, fold) for name in method.backbones for fold in range(method.folds)]
    finally:
        torch.set_flush_denormal(False)


def fit_member(method: Method, course: Course, name: str, fold: int) -> Member:
    """Fit on the backbone of that name, or go on from the checkpoints that the course's folder holds."""
    families, seed = fold_of(course.families, method.folds, fold), method.seed * method.folds + fold
    augment = method_a.augment if isinstance(method, MethodA) else method_b.augment
    backbone = None if is_precomputed(name) else course.backbone(name)
    tuned = copy.deepcopy(backbone).requires_grad_() if backbone and method.fine_tune else None
    if network := tuned or (None if method.views else backbone):
        views, dimensions = None, network.dimensions
        embed = _embedding(lambda faces: network(augment(course.crops[beside(faces, course.crops)])))
    else:
        views = course.views(name, augment, method.views, method.seed)
        dimensions, embed = views.shape[2], _looked_up(views)

    def run(part: str, recipe: Recipe, backbone: Backbone | None = None) -> nn.ModuleList:
        module = nn.ModuleList([recipe.heads, *filter(None, [backbone])]).to(course.device)
        rates = zip(module, (method.rate, method.backbone_rate), strict=False)
        groups = [{"params": list(piece.parameters()), "lr": rate} for piece, rate in rates]
        fit(
            module,
            torch.optim.Adam(groups, weight_decay=recipe.l2, fused=None if backbone else True),
            recipe.loss_at,
            steps=recipe.steps,
            schedule=recipe.schedule,
            seed=seed,
            checkpoint=course.file_for(method, name, fold, part).with_suffix(".pt"),
            progress=partial(course.progress, f"Fitting {part} on {name}, fold {fold + 1} of {method.folds}"),
        )
        return recipe.heads.eval()

    torch.manual_seed(seed)
    if isinstance(method, MethodA):
        heads = run("the experts", method_a.recipe(method, families, embed, dimensions, seed), tuned)
    else:
        assert isinstance(method, MethodB)
        heads = run("the heads", method_b.recipe(method, families, embed, dimensions), tuned)
    if network:
        embed = _looked_up(beside(course.embed(network, course.crops, "Embedding faces")[None], course.crops))
    torch.manual_seed(seed)
    (attention,) = run("the attention", _attention(families, embed, dimensions, method.attention_steps))
    return Member(tuned or backbone, dimensions, heads, attention)


def _attention(families: Families, embed: Embed, dimensions: int, steps: int) -> Recipe:
    attention = Concatenated(Attention(2 * dimensions))

    def loss_at(_: int, rng: np.random.Generator) -> Tensor:
        rows = even_kin_pairs(families, ATTENTION_BATCH, rng)
        x, y = embed(rows)
        return attention_loss(attention(x, y), attention(y, x), beside(rows[:, 2], x))

    return Recipe(heads=nn.ModuleList([attention]), loss_at=loss_at, steps=steps, schedule=one_cycle(steps))


def _looked_up(views: Tensor) -> Embed:
    """A random one of each face's views."""
    return _embedding(
        lambda faces: views[torch.randint(len(views), faces.shape, device=views.device), beside(faces, views)]
    )


def _embedding(unit_vectors: Callable[[Ints], Tensor]) -> Embed:
    def embed(rows: Ints) -> tuple[Tensor, Tensor]:
        vectors = unit_vectors(rows[:, :2].T.ravel())
        x, y = (vectors * vectors.shape[1] ** 0.5).chunk(2)
        return x, y

    return embed
