"""Checks of the library and the installation, each with what to do if it fails. Nothing is downloaded."""

import os
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib import metadata
from itertools import count

from famtag import settings
from famtag.errors import Damaged, FamtagError
from famtag.progress import Progress, no_progress
from famtag.services.wording import counted
from famtag.settings import PathLike
from famtag.store.listings import totals
from famtag.store.opening import library_exists, open_library
from famtag.store.upkeep import health
from famtag.vision import tasks
from famtag.vision.crops import from_webp
from famtag.vision.models import weights
from famtag.vision.models.downloads import local_copy
from famtag.vision.packs import Pack, pack_named
from famtag.vision.pool import Pool
from famtag.vision.runtimes.runtime import likely_gpu

SEARCH_SECONDS = 120
FAISS_PACKAGE = re.compile(r"faiss([-_](cpu|gpu|cuda).*)?")


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    found: str
    hint: str | None  # what to do, if it is not ok


def doctor(
    *,
    repair: bool = False,
    library: PathLike | None = None,
    models_dir: PathLike | None = None,
    device: str | None = None,
    progress: Progress | None = None,
) -> list[Check]:
    """Check the library, the model files, the device and FAISS. `repair` drops what is damaged and can be remade."""
    device = settings.requested_device(device)
    return [
        _check("library", lambda: _library(library, repair, progress or no_progress)),
        _check("models", lambda: _models(library, models_dir)),
        _check("device", lambda: _device(device)),
        _check("faiss", _faiss),
        _check("search", lambda: _search(device)),
    ]


def _check(name: str, look: Callable[[], str]) -> Check:
    try:
        return Check(name, True, look(), None)
    except FamtagError as error:
        return Check(name, False, str(error), error.hint)


def _library(library: PathLike | None, repair: bool, progress: Progress) -> str:
    if not library_exists(library):
        return f"There is none in {settings.library_folder(library)} yet; `famtag scan FOLDER` starts one."
    with open_library(library) as lib:
        with lib.read() as db:
            progress("Checking the database", 0, 0)
            if faults := health.faults(db):
                raise FamtagError(
                    f"The library in {lib.folder} is damaged: {'; '.join(faults)}.",
                    hint="Check the disk. `famtag restore FILE` puts a backup in its place, and keeps this one too.",
                )
            total, checked = totals(db), count(1)

            def is_thumbnail(data: bytes) -> bool:
                progress("Checking thumbnails", next(checked), total.faces)
                return _reads(from_webp, data)

            damage = health.damage(db, is_thumbnail, _is_clues)
        if not damage:
            return f"{lib.folder} is sound. Photos: {total.photos:,}, faces: {total.faces:,}."
        lost = counted(len(damage), "damaged thumbnail or measurement", "damaged thumbnails or measurements")
        if not repair:
            raise Damaged(f"The library in {lib.folder} holds {lost}.")
        with lib.scanning(), lib.write() as db:
            health.drop(db, damage)
    return f"Dropped {lost}. Run `famtag scan` with the photos' drives connected, to make good the loss."


def _is_clues(data: bytes) -> bool:
    from famtag.family.clues import Clues

    return not data or _reads(Clues.from_bytes, data)


def _reads(read: Callable[[bytes], object], data: bytes) -> bool:
    try:
        read(data)
    except Exception:  # damaged bytes can make a reader raise anything
        return False
    return True


def _models(library: PathLike | None, models_dir: PathLike | None) -> str:
    if (folder := settings.models_folder(models_dir)) and not os.path.isdir(folder):  # noqa: PTH112
        raise FamtagError(f"There is no models folder {folder}.", hint="Correct --models-dir or FAMTAG_MODELS_DIR.")
    chosen = _pack_in_use(library) or settings.requested_pack()
    pack = pack_named(chosen or "arcface")
    for source in pack.sources:
        local_copy(source, models_dir)  # raises if it is not the expected file
    if weights.is_present(pack, models_dir):
        return _loaded(pack, models_dir)
    if chosen:
        raise FamtagError(
            f"The files of the pack {pack.name} are not on this machine.",
            hint="The next scan of new photos downloads them; or put them in a folder and give that as --models-dir.",
        )
    return f"{_loaded(pack_named('builtin'), models_dir)} The first scan will try to download arcface."


def _pack_in_use(library: PathLike | None) -> str | None:
    try:
        with open_library(library) as lib:
            return lib.pack
    except FamtagError:  # there is none, or its own check says what is wrong
        return None


def _loaded(pack: Pack, models_dir: PathLike | None) -> str:
    from famtag.kinship.model import load_kin_model

    detector, embedder = weights.detector_files(pack, models_dir), weights.embedder_file(pack, models_dir)
    with Pool(1) as child:
        child.call(tasks.analyse, tasks.Place("cpu"), tasks.Models(pack.detector.family, detector, embedder), False, [])
        child.call(tasks.encode, tasks.Place("cpu"), load_kin_model().encoder_file(), [])
    return f"The pack {pack.name} and the kin model load."


def _device(device: str) -> str:
    gpu = likely_gpu() if device == "auto" else None if device == "cpu" else device
    if not gpu:
        return "Photos are analysed on the CPU."
    with Pool(1) as child:
        child.call(tasks.start_device, [gpu])
    return f"Photos are analysed on the GPU, through {gpu}."


def _faiss() -> str:
    found = {one.name: one.version for one in metadata.distributions() if FAISS_PACKAGE.fullmatch(one.name or "")}
    if len(found) > 1:
        raise FamtagError(
            f"{' and '.join(sorted(found))} are installed together, and overwrite each other's files.",
            hint=f"Run `pip uninstall {' '.join(sorted(found))}`, then install only the one that you want.",
        )
    return next((f"{name} {version}" for name, version in found.items()), "No package from pip.")


def _search(device: str) -> str:
    hint = "Uninstall every faiss package, then run `pip install faiss-cpu`, which needs no GPU or driver."
    try:
        trial = subprocess.run(
            [sys.executable, "-P", "-m", "famtag.grouping.trial"],
            env=os.environ | {"FAMTAG_DEVICE": device},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=SEARCH_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise FamtagError(f"A FAISS search gave no result in {SEARCH_SECONDS} seconds.", hint=hint) from None
    if trial.returncode:
        cause = trial.stderr.strip().rpartition("\n")[2] or f"its process ended with code {trial.returncode}"
        raise FamtagError(f"A FAISS search fails: {cause}", hint=hint)
    return f"FAISS searches on the {trial.stdout.split()[-1]}."
