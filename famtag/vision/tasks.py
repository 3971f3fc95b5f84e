"""What a worker is asked to do. Each process loads a network once, when it first needs it."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from famtag.errors import FamtagError, lines_of
from famtag.formats.frames import Box
from famtag.media.decode import JpegDecoder
from famtag.media.walk import Skipped
from famtag.vision.analyser import Analyser, detector_from
from famtag.vision.crops import from_webp
from famtag.vision.results import CROP_PX, Analysis, Face, Floats, Turned
from famtag.vision.runtimes.runtime import Network, load_network

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Place:
    """Where networks run, and how many threads feed them."""

    device: str
    threads: int = 1
    decodes: bool = False  # JPEGs too


@dataclass(frozen=True)
class Models:
    detector_family: str
    detector: tuple[Path, ...]
    embedder: Path


def start_device(devices: Sequence[str]) -> list[bool]:
    """Whether each can decode JPEGs."""
    from famtag.vision.runtimes.torch_device import start
    from famtag.vision.runtimes.torch_jpeg import has_jpeg_hardware

    for device in devices:
        start(device.removeprefix("torch-"))
    return [has_jpeg_hardware(device) for device in devices]


def analyse(
    place: Place, models: Models, expect_face: bool, paths: Sequence[Path | Turned]
) -> list[Analysis | Skipped]:
    return _each(place, partial(_analyser(place, models).analyse, expect_face=expect_face), paths)


def faces_at(place: Place, models: Models, path: Path, boxes: Sequence[Box], orientation: int | None) -> list[Face]:
    return _analyser(place, models).faces_at(path, boxes, orientation)


def encode(place: Place, encoder: Path, crops: Sequence[bytes]) -> Floats:
    network = _network(encoder, place.device)
    pixels = np.array(_each(place, from_webp, crops), np.uint8).reshape(-1, CROP_PX, CROP_PX, 3)
    return np.asarray(network(pixels)[0], np.float32)


def _each(place: Place, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    if place.threads == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(place.threads) as threads:
        return list(threads.map(work, items))


def _analyser(place: Place, models: Models) -> Analyser:
    # In a cascade, rounding in the networks or the decoder changes which boxes survive, and with them the landmarks.
    is_cascade = len(models.detector) > 1
    stages = [_network(file, place.device, full_precision=is_cascade) for file in models.detector]
    decoder = _jpeg_decoder(place.device) if place.decodes and not is_cascade else None
    return Analyser(detector_from(models.detector_family, stages), _network(models.embedder, place.device), decoder)


def _jpeg_decoder(device: str) -> JpegDecoder:
    from famtag.vision.runtimes.torch_jpeg import TorchJpeg

    return TorchJpeg(device.removeprefix("torch-"))


def _network(file: Path, device: str, *, full_precision: bool = False) -> Network:
    try:
        return _loaded(file, file.stat().st_mtime_ns, device, full_precision)
    except (FamtagError, ImportError):
        raise
    except Exception as error:  # each runtime has its own errors
        raise FamtagError(
            f"Cannot load the model {file}: {lines_of(error)[-1]}",
            hint="If the file is in famtag's cache, delete it and it will be made again.",
        ) from error


@lru_cache(maxsize=8)
def _loaded(file: Path, mtime_ns: int, device: str, full_precision: bool) -> Network:
    return load_network(file.read_bytes(), device, full_precision=full_precision, threads=1)
