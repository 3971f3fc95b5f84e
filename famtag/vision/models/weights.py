"""A pack's networks as ONNX files that take uint8 RGB pixels, converted on first use and kept in the cache."""

import logging
from collections.abc import Callable
from pathlib import Path

from famtag import settings
from famtag.errors import FamtagError
from famtag.settings import PathLike
from famtag.vision.models.cache import keep, kept, model_cache
from famtag.vision.models.downloads import fetch, local_copy
from famtag.vision.packs import IDENTITY_WEIGHTS, HubFile, Pack

LAYOUT = 2  # in each converted file's name: raise it when a conversion changes
FACENET_CHECKPOINT = "20180402-114759-vggface2.pt"
FACENET = "facenet-vggface2"

log = logging.getLogger(__name__)


def detector_files(pack: Pack, models_dir: PathLike | None = None) -> tuple[Path, ...]:
    if source := pack.detector.source:
        return _adapted(source, models_dir, "scrfd")
    return _converted(["mtcnn-p", "mtcnn-r", "mtcnn-o"], lambda: _exported("mtcnn"))


def embedder_file(pack: Pack, models_dir: PathLike | None = None) -> Path:
    if source := pack.embedder.source:
        return _adapted(source, models_dir, "arcface")[0]
    if pack.embedder.family == "famtag":
        return IDENTITY_WEIGHTS
    return _converted([FACENET], lambda: _exported("facenet", _facenet_checkpoint(models_dir)))[0]


def embedder_onnx(pack: Pack, models_dir: PathLike | None = None) -> bytes:
    """The pack's embedder: uint8 [N, 112, 112, 3] RGB on the ArcFace template, to float [N, D]."""
    return embedder_file(pack, models_dir).read_bytes()


def is_present(pack: Pack, models_dir: PathLike | None = None) -> bool:
    """Whether the pack can be used without a download."""
    if pack.embedder.family == "facenet":
        return bool(_facenet_checkpoint(models_dir)) or (model_cache() / _file_name(FACENET)).is_file()
    try:
        return all(local_copy(source, models_dir) for source in pack.sources)
    except FamtagError as error:
        log.warning("%s", error)
        return False


def _facenet_checkpoint(models_dir: PathLike | None) -> Path | None:
    folder = settings.models_folder(models_dir)
    return folder / FACENET_CHECKPOINT if folder and (folder / FACENET_CHECKPOINT).is_file() else None


def _adapted(source: HubFile, models_dir: PathLike | None, family: str) -> tuple[Path, ...]:
    local_copy(source, models_dir)  # a wrong file in the models folder is an error, whatever the cache holds

    def adapt() -> list[bytes]:
        from famtag.vision.models import graphs

        original = fetch(source, models_dir).read_bytes()
        return [graphs.adapt_scrfd(original) if family == "scrfd" else graphs.adapt_arcface(original)]

    return _converted([f"{family}-{source.sha256[:12]}"], adapt)


def _converted(stems: list[str], convert: Callable[[], list[bytes]]) -> tuple[Path, ...]:
    files = tuple(model_cache() / _file_name(stem) for stem in stems)
    if all(kept(file.name) for file in files):
        return files
    return tuple(keep(file.name, data) for file, data in zip(files, convert(), strict=True))


def _file_name(stem: str) -> str:
    return f"{stem}.v{LAYOUT}.onnx"


def _exported(family: str, checkpoint: Path | None = None) -> list[bytes]:
    from famtag.vision.pool import Pool

    log.info("Preparing the %s model. This is done only once.", family)
    with Pool(1) as child:
        return child.call(_export, family, checkpoint)


def _export(family: str, checkpoint: Path | None) -> list[bytes]:
    from famtag.vision.models import exports

    return exports.export_mtcnn() if family == "mtcnn" else exports.export_facenet(checkpoint)
