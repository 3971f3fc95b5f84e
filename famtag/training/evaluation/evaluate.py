"""`famtag eval`: from a folder of families, or lists, to a report and its files."""

import csv
import io
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx

from famtag.errors import FamtagError
from famtag.files import write_export
from famtag.kinship.model import KinModel, load_kin_model
from famtag.kinship.relations import BY_CODE, TRIADS
from famtag.media.walk import Skipped
from famtag.progress import Progress, no_progress
from famtag.settings import PathLike, requested_pack, user_path
from famtag.training.evaluation.faces import (
    DEGRADATIONS,
    Encoded,
    aligned_faces,
    folders_of,
    images_in,
    in_batches,
    read_embeddings,
    rows_of,
)
from famtag.training.evaluation.judge import Judge
from famtag.training.evaluation.report import Evaluation, LeftOut, Score
from famtag.training.evaluation.trials import Trials, draw_pairs, draw_triads, read_lists
from famtag.training.evaluation.verdicts import Verdicts
from famtag.training.families import Families, families_in
from famtag.training.fitting import torch_device
from famtag.vision.models.weights import embedder_onnx
from famtag.vision.packs import pack_named
from famtag.vision.results import Floats, Pixels
from famtag.vision.runtimes.runtime import load_network
from famtag.vision.vectors import unit
from famtag.vision.workers import Workers

log = logging.getLogger(__name__)


def evaluate(
    faces: PathLike | None = None,
    *,
    tables: PathLike | None = None,
    lists: Sequence[PathLike] = (),
    kin_model: PathLike | None = None,
    embeddings: PathLike | None = None,
    degrade: Sequence[str] = (),
    search: bool = True,
    scores: PathLike | None = None,
    plots: PathLike | None = None,
    seed: int = 0,
    models: str | None = None,
    models_dir: PathLike | None = None,
    device: str | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Score a kin model on `lists`, or else on pairs and triads drawn from the families in the folder `faces`.

    `scores` is a CSV file to write, and `plots` a folder to draw in.
    """
    progress, rng, model = progress or no_progress, np.random.default_rng(seed), load_kin_model(kin_model)
    _check(model, embeddings, degrade, scores, lists)
    families = families_in(faces, tables) if faces else None
    pairs, triads = read_lists(lists, families)
    if not lists:
        if not families:
            raise FamtagError("There is nothing to score.", hint="Give a folder of families, a --list, or both.")
        pairs, triads = draw_pairs(families, rng), draw_triads(families, rng)

    images, folders = _images(families, pairs, triads)
    pack = pack_named(requested_pack(models) or "builtin")
    blended = pack.name if pack.name in model.card.blends else None
    skipped: list[Skipped] = []
    if embeddings:
        traits = _precomputed(user_path(embeddings), images, model)
        encoded = Encoded(rows_of(images, folders), traits, traits[:, :0])
    else:
        with Workers(pack, models_dir=models_dir, device=device) as workers:
            images, crops, skipped = aligned_faces(images, workers, progress)
        read = _reader(model, embedder_onnx(pack, models_dir) if blended else None, torch_device(device).type, progress)
        encoded = Encoded(rows_of(images, folders), *read(crops))
    skipped += [Skipped(folder, "has no usable image") for folder in folders if folder not in encoded.rows]
    if skipped:
        log.warning("Left out %d images or folders, such as %s: %s.", len(skipped), skipped[0].path, skipped[0].reason)
    pairs, triads = (trials and trials.among(encoded.rows) for trials in (pairs, triads))
    if not (pairs or triads):
        raise FamtagError("No trial has a face for each person.", hint="Give images that each show one face.")

    judge = Judge(model, encoded, families, blended)
    tasks = (judge.pair_tasks(pairs) if pairs else {}) | (judge.triad_tasks(triads) if triads else {})
    listed = [(trials, tasks[name]) for name, trials in (("pairs", pairs), ("triads", triads)) if trials]
    slices = judge.slices(pairs, tasks["pairs"], rng) if pairs else {}
    for name in degrade:
        traits, identity = read(crops, name)
        worse = replace(judge, encoded=Encoded(encoded.rows, traits, identity))
        slices[name] = (worse.pairs(pairs) if pairs else worse.triad_tasks(listed[0][0])["triads"]).score()
    if scores:
        write_export(user_path(scores), _scores_file(listed))
    if plots:
        from famtag.training.evaluation.plots import draw

        for name, picture in draw(tasks, judge.same_gender(pairs) if pairs else None).items():
            write_export(user_path(plots) / name, picture)
    return Evaluation(
        model=model.card.name,
        pack=blended,
        tasks={name: verdicts.score() for name, verdicts in tasks.items()},
        relations=dict(_by_relation(listed)),
        slices=slices,
        naming=judge.naming(pairs) if pairs else {},
        search=judge.search(families, progress) if families and search else None,
        skipped=[LeftOut(str(one.path), one.reason) for one in skipped],
    )


def _check(
    model: KinModel,
    embeddings: PathLike | None,
    degrade: Sequence[str],
    scores: PathLike | None,
    lists: Sequence[PathLike],
) -> None:
    for name in set(degrade) - DEGRADATIONS.keys():
        raise FamtagError(f"Faces cannot be made {name!r}.", hint=f"Choose from {', '.join(DEGRADATIONS)}.")
    if bool(embeddings) == bool(model.encoder):
        raise FamtagError(
            f"The kin model {model.card.name!r} reads {'images' if model.encoder else 'precomputed embeddings'}.",
            hint="Leave out --embeddings." if embeddings else "Give those of these faces with --embeddings FILE.npz.",
        )
    if embeddings and degrade:
        raise FamtagError("Precomputed embeddings cannot be degraded.", hint="Leave out --degrade.")
    read = {user_path(file).resolve() for file in lists}
    if scores and (Path(scores).suffix.lower() != ".csv" or user_path(scores).resolve() in read):
        raise FamtagError(f"The scores cannot go to {scores}.", hint="Name a .csv file that is not one of the lists.")


def _images(families: Families | None, *lists: Trials | None) -> tuple[list[Path], dict[Path, list[Path]]]:
    """Every image to read, and the folders that stand for one person."""
    named = {path for trials in lists if trials for path in trials.paths.flat}
    folders = {path: images_in(path) for path in named if path.is_dir()} | (folders_of(families) if families else {})
    return sorted(named.union(*folders.values()) - folders.keys()), folders


def _precomputed(file: Path, images: list[Path], model: KinModel) -> Floats:
    traits: Floats = read_embeddings(file, images)[0]
    wanted = onnx.load_from_string(model.comparator).graph.input[0].type.tensor_type.shape.dim[1].dim_value
    if traits.shape[1] != wanted:
        raise FamtagError(
            f"{file} has {traits.shape[1]} numbers for each face, and the model reads {wanted}.",
            hint="Give embeddings from the network that the model was fitted on.",
        )
    return traits


def _reader(
    model: KinModel, embedder: bytes | None, device: str, progress: Progress
) -> Callable[..., tuple[Floats, Floats]]:
    """A function from faces, and how to degrade them, to their traits and their identity embeddings."""
    encode, embed = load_network(model.encoder, device), load_network(embedder, device) if embedder else None

    def read(crops: Pixels, degradation: str = "") -> tuple[Floats, Floats]:
        if not len(crops):
            return np.empty((0, 0), np.float32), np.empty((0, 0), np.float32)
        change, faces = DEGRADATIONS.get(degradation, np.asarray), f"{degradation} faces".strip()
        traits = in_batches(lambda part: encode(change(part))[0], crops, f"Reading {faces}", progress)
        if not embed:
            return traits, traits[:, :0]
        return traits, unit(in_batches(lambda part: embed(change(part))[0], crops, f"Embedding {faces}", progress))

    return read


def _by_relation(listed: list[tuple[Trials, Verdicts]]) -> Iterator[tuple[str, Score]]:
    for trials, verdicts in listed:
        yield from (
            (code, verdicts.score(trials.codes == code)) for code in (*BY_CODE, *TRIADS) if code in trials.codes
        )


def _scores_file(listed: list[tuple[Trials, Verdicts]]) -> bytes:
    """Itself a list that `eval` can read."""
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["a", "b", "c", "rel", "label", "probability", "cosine"])
    for trials, verdicts in listed:
        columns = (trials.paths, trials.codes, trials.related, verdicts.chances, verdicts.cosine)
        for paths, code, related, chance, cosine in zip(*columns, strict=True):
            table.writerow([*[*paths, ""][:3], code, int(related), f"{chance:.5f}", f"{cosine:.5f}"])
    return text.getvalue().encode(errors="surrogateescape")
