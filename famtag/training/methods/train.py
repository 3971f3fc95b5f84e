"""`famtag train`: from a folder of families to a kin model's file."""

import json
import logging
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from famtag.errors import FamtagError
from famtag.files import write_atomically
from famtag.kinship.model import load_kin_model
from famtag.media.digest import digest_of
from famtag.progress import Progress, no_progress
from famtag.settings import PathLike, user_path
from famtag.training.evaluation.faces import read_embeddings
from famtag.training.evaluation.report import Score
from famtag.training.evaluation.trials import draw_pairs, draw_triads, face_key, read_lists
from famtag.training.families import UNKNOWN, Families, families_in
from famtag.training.fitting import torch_device
from famtag.training.methods.backbones import KIN, is_precomputed
from famtag.training.methods.course import Course, set_aside
from famtag.training.methods.ensemble import Encoder
from famtag.training.methods.members import fit_members
from famtag.training.methods.presets import Method, method_from
from famtag.training.methods.validation import Validation, settled
from famtag.vision.models.to_onnx import encoder_to_onnx

LARGEST_ENCODER = 2_000_000_000  # bytes: an ONNX file holds no more

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Trained:
    file: str
    settings: dict[str, object]
    families: int  # fitted on
    validation: Score  # of pairs. The model's threshold comes from these, so `tuned` is the fair figure.


def train(
    faces: PathLike,
    out: PathLike,
    *,
    preset: str = "a",
    settings: Mapping[str, object] | None = None,
    tables: PathLike | None = None,
    val: PathLike | None = None,
    val_tables: PathLike | None = None,
    val_lists: Sequence[PathLike] = (),
    models_dir: PathLike | None = None,
    device: str | None = None,
    progress: Progress | None = None,
) -> Trained:
    """Fit a preset on the families in the folder `faces`, and write the kin model to `out`.

    Thresholds come from the families in `val`, or else from some that are set aside. After an interruption the same
    call goes on from its last checkpoint.
    """
    method, file = _feasible(method_from(preset, settings or {})), user_path(out).absolute()
    _check_target(file)
    families, validation = _split(families_in(faces, tables), method, val, val_tables, val_lists)
    course = Course(
        families=families,
        folder=file.with_name(f"{file.name}.checkpoint"),
        device=torch_device(device),
        progress=progress or no_progress,
        models_dir=models_dir,
    )
    precomputed = is_precomputed(method.backbones[0])
    if precomputed:
        read_embeddings(Path(method.backbones[0]), families.paths + validation.images)
    else:
        _check_size(method, course)
    _claim(course, method)

    members = fit_members(method, course)
    judge = settled(members, method, course, validation, file.stem)
    encoder = b"" if precomputed else encoder_to_onnx(Encoder(members, copies=method.copies))
    replace(judge.model, encoder=encoder).save(file)
    shutil.rmtree(course.folder)
    return Trained(
        file=str(file),
        settings=asdict(method),
        families=len(set(families.family[families.pairs[:, 0]])),
        validation=judge.pairs(validation.pairs).score(),
    )


def _feasible(method: Method) -> Method:
    if not any(map(is_precomputed, method.backbones)):
        return method
    if len(method.backbones) > 1:
        raise FamtagError("Precomputed embeddings cannot join other backbones.", hint="Give the .npz file alone.")
    if method.fine_tune or method.copies:
        log.info("With precomputed embeddings there is no fine-tuning, and there are no test-time copies.")
    return replace(method, fine_tune=False, copies=False)


def _split(
    families: Families, method: Method, val: PathLike | None, tables: PathLike | None, lists: Sequence[PathLike]
) -> tuple[Families, Validation]:
    if val:
        others = families_in(val, tables)
        if set(families.paths) & set(others.paths):
            raise FamtagError("The validation families are the training families.", hint="Give others, or omit --val.")
    elif tables or lists:
        raise FamtagError("Validation tables and lists need their families.", hint="Give their folder with --val.")
    else:
        families, others = set_aside(families, method.holdout, method.seed)
        if KIN in method.backbones:
            log.warning("The kin backbone was tuned on FIW's training families: thresholds set on those will be off.")
    pairs, triads = read_lists(lists, others)
    if any(UNKNOWN in trials.faces(others) for trials in (pairs, triads) if trials):
        raise FamtagError(f"A validation list names images outside {val}.", hint="List only faces in that folder.")
    rng = np.random.default_rng(method.seed)
    pairs, triads = pairs or draw_pairs(others, rng), triads or draw_triads(others, rng)
    return families, Validation(others, pairs, triads)


def _check_target(file: Path) -> None:
    if file.exists():
        try:
            load_kin_model(file)
        except FamtagError as error:
            raise FamtagError(f"{file} exists and is not a kin model.", hint="Give another name.") from error


def _check_size(method: Method, course: Course) -> None:
    """Loads every backbone, so that a wrong name fails before any training."""
    size = sum(weights.nbytes for name in method.backbones for weights in course.backbone(name).parameters())
    if size * (method.folds if method.fine_tune else 1) > LARGEST_ENCODER:
        raise FamtagError("The ensemble's backbones would take more than 2 GB.", hint="Use fewer backbones or folds.")


def _claim(course: Course, method: Method) -> None:
    """Start the folder of checkpoints, or make sure that what it holds is this run's."""
    families, file = course.families, course.folder / "settings.json"
    data = ["\n".join(map(face_key, families.paths)).encode(), families.pairs.tobytes()]
    data += [Path(name).read_bytes() for name in method.backbones if is_precomputed(name)]
    run = {name: str(value) for name, value in asdict(method).items()} | {"data": digest_of(b"".join(data)).hex()}
    try:
        course.folder.mkdir(parents=True, exist_ok=True)
        if not any(course.folder.iterdir()):
            write_atomically(file, json.dumps(run, indent=2).encode())
            return
        earlier = dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise FamtagError(
            f"Cannot keep checkpoints in {course.folder}: {error}", hint="Give the model another name or folder."
        ) from error
    if changed := [name for name in run | earlier if run.get(name) != earlier.get(name)]:
        raise FamtagError(
            f"{course.folder} holds an unfinished run that differs in: {', '.join(changed)}.",
            hint="Repeat that run's command to finish it, or delete the folder to start anew.",
        )
    log.info("Going on from the checkpoints in %s.", course.folder)
