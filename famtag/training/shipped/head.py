"""Fitting what sits on top of the encoder: the comparator, the pooling of triads, and each pack's blend."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from famtag.kinship.comparison import blend_terms
from famtag.kinship.model import Card, KinModel
from famtag.training.calibration import calibrated
from famtag.training.evaluation.metrics import fit_logistic
from famtag.training.families import load_crops
from famtag.training.fitting import fit, one_cycle
from famtag.training.methods.experts import attention_loss
from famtag.training.shipped import sources
from famtag.training.shipped.comparator import Comparator
from famtag.training.shipped.held_out import HeldOut, held_out
from famtag.training.shipped.networks import run_folder
from famtag.vision.models.to_onnx import to_onnx
from famtag.vision.models.weights import embedder_onnx
from famtag.vision.packs import pack_named
from famtag.vision.results import Floats
from famtag.vision.runtimes.runtime import load_network
from famtag.vision.vectors import cosine, unit

STEPS, BATCH = 2000, 512  # pairs of relatives; as many strangers come with them
DRAWN = 200_000
CALIBRATION = 30_000
TYPICAL_FACES = 200  # that show the range of each layer's input
CORRECTION_COST = 0.01  # keeps the experts of rare relations near the shared evidence


def fit_head(work: Path, packs: list[str]) -> KinModel:
    rng = np.random.default_rng(0)
    data = held_out(work, None, rng)
    paths = sources.families(work).paths
    typical = load_crops(paths[:: max(len(paths) // TYPICAL_FACES, 1)])
    encoder = calibrated((run_folder(work, None) / "encoder.onnx").read_bytes(), typical)
    model = KinModel(encoder, _fit_comparator(data, rng), Card(name="famtag", triad=[], looks=True))

    related = np.arange(2 * CALIBRATION) < CALIBRATION
    (father, mother, child), daughter = data.triads(CALIBRATION, rng)
    triad = fit_logistic(model.triad_terms(father, mother, child, daughter), related)
    blends = {}
    for pack in packs:
        a, b, relation = held_out(work, _embeddings(work, pack), rng).pairs(CALIBRATION, rng)
        terms = blend_terms(model.compare(a, b).given(relation), cosine(a.identity, b.identity), a.faces, b.faces)
        blends[pack] = _rounded(fit_logistic(terms, related))
    return replace(model, card=replace(model.card, triad=_rounded(triad), blends=blends))


def _fit_comparator(data: HeldOut, rng: np.random.Generator) -> bytes:
    torch.manual_seed(0)
    comparator = Comparator(data.profiles.traits)
    elder, younger, relations = data.pairs(DRAWN, rng)
    columns = (elder.traits, younger.traits, np.c_[elder.faces, younger.faces], relations)
    related = (torch.arange(2 * BATCH) < BATCH).float()

    def loss_at(step: int, rng: np.random.Generator) -> Tensor:
        rows = rng.integers(DRAWN, size=BATCH)
        a, b, faces, relation = (torch.from_numpy(column[np.r_[rows, rows + DRAWN]]) for column in columns)
        experts, forward = comparator(a, b, faces)
        _, backward = comparator(b[:BATCH], a[:BATCH], faces[:BATCH])
        loss: Tensor = (
            functional.binary_cross_entropy_with_logits(experts.gather(1, relation[:, None])[:, 0], related)
            + CORRECTION_COST * experts.var(dim=1).mean()
            + attention_loss(forward[:BATCH], backward, relation[:BATCH])
        )
        return loss

    optimiser = torch.optim.AdamW(comparator.parameters(), 1e-2, weight_decay=0.01, fused=True)
    fit(comparator, optimiser, loss_at, steps=STEPS, schedule=one_cycle(STEPS), seed=0)
    examples = {
        "a": torch.from_numpy(elder.traits[:2]),
        "b": torch.from_numpy(younger.traits[:2]),
        "faces": torch.ones(2, 2),
    }
    return to_onnx(comparator, examples, ["experts", "attention"])


def _embeddings(work: Path, pack: str) -> Floats:
    """The pack's, for each training face."""
    file = work / f"{pack}.npy"
    if not file.exists():
        embed = load_network(embedder_onnx(pack_named(pack)))
        np.save(file, unit(embed(load_crops(sources.families(work).paths))[0]))
    return np.asarray(np.load(file))


def _rounded(weights: Floats) -> list[float]:
    return [round(float(weight), 3) for weight in weights]
