"""Making the albums and fitting the network on them."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from famtag.family.network import MIRROR, ROUNDS, Arrays, Graph, Role, graph_of, role_scores
from famtag.files import write_atomically
from famtag.kinship.model import KinModel
from famtag.kinship.profiles import pool
from famtag.training.family.albums import Album, Stock, make_album
from famtag.training.shipped import sources
from famtag.training.shipped.networks import FOLDS, run_folder
from famtag.vision.vectors import unit

log = logging.getLogger(__name__)

# How many libraries to make from each fold, by the fewest and the most families in one.
LIBRARIES = {(1, 1): 2400, (2, 3): 200, (4, 30): 50, (60, 170): 5}
STATE, MESSAGE, HIDDEN = 48, 16, 72
PAIRS_PER_STEP, EPOCHS, RATE, DECAY = 1200, 7, 5e-3, 0.1

Batch = tuple[Graph, Tensor]
IGNORED = -100  # by the loss


def stocks(work: Path) -> Iterator[Stock]:
    for fold, (_, held_out) in enumerate(sources.families(work).folds(FOLDS)):
        with np.load(run_folder(work, fold) / "held-out.npz") as arrays:
            yield Stock(held_out, arrays["traits"], arrays["identity"])


def make_albums(stock: Stock, model: KinModel, rng: np.random.Generator) -> Iterator[Album]:
    families = np.unique(stock.family)
    size = np.bincount(stock.families.family[stock.families.members])[families]
    looks = unit(pool(stock.traits[0], stock.identity[0], stock.family).traits[:, :-2])
    for (fewest, most), count in LIBRARIES.items():
        for _ in range(count):
            number = min(int(rng.integers(fewest, most + 1)), len(families) - 1)
            hosts = rng.choice(families, number, replace=False, p=size / size.sum())
            if rng.random() < 0.3:  # families that look alike
                hosts = families[np.argsort(-looks @ looks[families == hosts[0]][0])[:number]]
            if album := make_album(stock, hosts, model, rng):
                yield album


def fit(albums: list[Album], rng: np.random.Generator, epochs: int = EPOCHS) -> dict[str, Tensor]:
    torch.set_flush_denormal(True)  # or the tiny gradients of easy pairs slow every step
    batches = list(in_batches([albums[at] for at in rng.permutation(len(albums))]))
    weights = _starting_weights(batches[0][0].features.shape[1], rng)
    optimiser = torch.optim.AdamW(weights.values(), RATE, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=epochs * len(batches), pct_start=0.1)
    for epoch in range(epochs):
        total = 0.0
        for at in rng.permutation(len(batches)):
            graph, roles = batches[at]
            loss = torch.nn.functional.cross_entropy(scores_of(weights, graph), roles, ignore_index=IGNORED)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1)
            optimiser.step()
            schedule.step()
            total += loss.item()
        log.info("Epoch %d: loss %.4f", epoch + 1, total / len(batches))
    return weights


def scores_of(weights: dict[str, Tensor], graph: Graph) -> Tensor:
    def add_up(values: Tensor, group: Tensor, groups: int) -> Tensor:
        return values.new_zeros(groups, values.shape[1]).index_add(0, group, values)

    scores: Tensor = role_scores(
        weights, graph, Arrays(torch, lambda values, places: values.index_select(0, places), add_up)
    )
    return scores


def save(weights: dict[str, Tensor], file: Path) -> None:
    plain = {name: values.detach().double().numpy().round(4).tolist() for name, values in weights.items()}
    write_atomically(file, json.dumps(plain, separators=(",", ":")).encode() + b"\n")


def in_batches(albums: list[Album]) -> Iterator[Batch]:
    waiting: list[Album] = []
    for album in albums:
        waiting.append(album)
        if album is albums[-1] or sum(len(one.roles) for one in waiting) >= PAIRS_PER_STEP:
            yield _joined(waiting)
            waiting = []


def _joined(albums: list[Album]) -> Batch:
    """Several libraries as one in which nobody of one is paired with anybody of another."""
    parts, roles, rows, people = [], [], 0, 0
    for album in albums:
        graph = graph_of(album.clues, album.told)
        places = (graph.reverse, graph.direct, graph.first, graph.second)
        parts.append((graph.features, graph.source + people, *(place + rows for place in places)))
        answered = np.tile(album.told.known.any(axis=1), 2)
        roles.append(np.where(answered, IGNORED, np.r_[album.roles, np.array(MIRROR)[album.roles]]))
        rows, people = rows + len(graph.source), people + graph.source.max() + 1
    columns = (torch.from_numpy(np.concatenate(column)) for column in zip(*parts, strict=True))
    return Graph(*columns), torch.from_numpy(np.concatenate(roles))


def _starting_weights(features: int, rng: np.random.Generator) -> dict[str, Tensor]:
    shapes = {"read": (features, 2 * STATE), "start": (2 * STATE, STATE), "roles": (STATE, len(Role))}
    for number in range(ROUNDS):
        shapes |= {f"{name}{number}": (STATE, MESSAGE) for name in ("first", "second", "own")}
        shapes |= {f"hear{number}": (2 * (STATE + 2 * MESSAGE), HIDDEN), f"change{number}": (HIDDEN, STATE)}
    arrays = {f"{name}.weight": rng.normal(0, 0.6 / np.sqrt(shape[0]), shape) for name, shape in shapes.items()}
    arrays |= {f"{name}.bias": np.zeros(shape[1]) for name, shape in shapes.items()}
    return {name: torch.tensor(values, dtype=torch.float32, requires_grad=True) for name, values in arrays.items()}
