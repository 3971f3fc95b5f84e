"""Analysis on every core, or on the GPU: the one way into the vision code."""

import logging
import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import Self

import loky
import numpy as np
import psutil

from famtag import settings
from famtag.errors import FamtagError
from famtag.formats.frames import Box
from famtag.media.walk import Skipped
from famtag.settings import PathLike
from famtag.vision import tasks
from famtag.vision.models import weights
from famtag.vision.packs import Pack
from famtag.vision.pool import Lost, Pool
from famtag.vision.results import Analysis, Face, Floats, Turned
from famtag.vision.runtimes import cuda
from famtag.vision.runtimes.runtime import likely_gpu
from famtag.vision.tasks import Models, Place
from famtag.vision.vectors import unit

FEW_PHOTOS, FEW_CROPS = 12, 64  # done sooner than workers can start
GPU_PHOTOS, GPU_CROPS = 300, 3000  # for each core: what the CPU gets through while a GPU starts
PHOTOS_PER_TASK, CROPS_PER_TASK = 2, 32  # for each thread of a worker
WORKER_BYTES = 300_000_000
GPU_WORKER_BYTES = 4_000_000_000  # of the machine's memory, and of the card's
CORES_PER_GPU_WORKER, MOST_GPU_WORKERS = 2, 8
THREADS_PER_GPU_WORKER = 12  # more than its cores, as each spends some of its time waiting for a batch
CPU = Place("cpu")

log = logging.getLogger(__name__)


class Workers:
    """Loads no model and starts no process until it is asked for something."""

    def __init__(
        self, pack: Pack, *, models_dir: PathLike | None = None, device: str | None = None, count: int | None = None
    ) -> None:
        self.pack = pack
        self._models_dir = models_dir
        self._device = settings.requested_device(device)
        self._count = _requested_count(count)
        self._pools: dict[str, Pool] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._pools:
            self._pools.popitem()[1].stop()

    def analyse(self, paths: Iterable[Path | Turned]) -> Iterator[Analysis | Skipped]:
        """Each file's faces, in any order. Never in this process, which a bad file could crash."""
        return self._analyse(paths, expect_face=False)

    def portraits(self, paths: Iterable[Path]) -> Iterator[Analysis | Skipped]:
        """The same for images that should show a face: tight and aligned crops as well as whole photos."""
        return self._analyse(paths, expect_face=True)

    def faces_at(self, path: Path, boxes: Sequence[Box], orientation: int | None = None) -> list[Face]:
        """A face for each box, in the same order."""
        if not all(0 <= left < right <= 1 and 0 <= top < bottom <= 1 for left, top, right, bottom in boxes):
            raise FamtagError("A box is empty or outside the photo.", hint="Give left, top, right, bottom from 0 to 1.")
        return tasks.faces_at(CPU, self._models, path, boxes, orientation)

    def encode(
        self, onnx: Path, crops: Sequence[bytes], progress: Callable[[str, int, int], None] | None = None
    ) -> Floats:
        """An encoder's output for each WebP crop, in order."""
        place = self._place(repays_gpu=len(crops) >= GPU_CROPS * loky.cpu_count())
        task = partial(tasks.encode, place, onnx)
        if not crops or (place == CPU and len(crops) <= FEW_CROPS and CPU.device not in self._pools):
            return tasks.encode(CPU, onnx, crops)
        encoded = np.empty(0, np.float32)
        for done, (index, row) in enumerate(
            self._pool(place.device).map(task, crops, CROPS_PER_TASK * place.threads), 1
        ):
            if isinstance(row, Lost):
                raise FamtagError(f"A face's crop {row.reason}.", hint="Analyse its photo again.")
            if done == 1:
                encoded = np.empty((len(crops), *row.shape), np.float32)
            encoded[index] = row
            if progress and (done % CROPS_PER_TASK == 0 or done == len(crops)):
                progress("Reading faces", done, len(crops))
        return encoded

    def embed(self, crops: Sequence[bytes], progress: Callable[[str, int, int], None] | None = None) -> Floats:
        """The pack's identity embedding, of unit length, for each WebP crop."""
        return unit(self.encode(weights.embedder_file(self.pack, self._models_dir), crops, progress))

    def _analyse(self, paths: Iterable[Path | Turned], *, expect_face: bool) -> Iterator[Analysis | Skipped]:
        rest = iter(paths)
        many = GPU_PHOTOS * loky.cpu_count()
        first = list(islice(rest, many))
        if not first:
            return
        models = self._models
        place = self._place(repays_gpu=len(first) == many)
        task = partial(tasks.analyse, place, models, expect_face)
        if expect_face and len(first) <= FEW_PHOTOS and place == CPU:
            yield from task(first)
            return
        pool = self._pool(place.device)
        batch = min(PHOTOS_PER_TASK * place.threads, math.ceil(len(first) / pool.count))
        for _, result in pool.map(task, chain(first, rest), batch):
            if isinstance(result, Lost):
                path = result.item.path if isinstance(result.item, Turned) else result.item
                yield Skipped(path, result.reason, result.transient)
            else:
                yield result

    @cached_property
    def _models(self) -> Models:
        detector = weights.detector_files(self.pack, self._models_dir)
        return Models(self.pack.detector.family, detector, weights.embedder_file(self.pack, self._models_dir))

    def _place(self, *, repays_gpu: bool) -> Place:
        has_started = "_gpu" in vars(self)
        if self._device == "cpu" or (self._device == "auto" and not repays_gpu and not has_started):
            return CPU
        return self._gpu or CPU

    @cached_property
    def _gpu(self) -> Place | None:
        """Only a worker may ask torch: it cannot share a process with faiss on every system."""
        device = likely_gpu() if self._device == "auto" else self._device
        if not device:
            return None
        pool = self._pool(device)
        try:
            return Place(device, THREADS_PER_GPU_WORKER, decodes=_start(pool, device))
        except FamtagError as error:
            pool.stop()
            if self._device != "auto":
                raise
            log.info("%s Using the CPU.", error)
            return None

    def _pool(self, device: str) -> Pool:
        if device not in self._pools:
            self._pools[device] = Pool(self._count or max(usual_count(device), 1))
        return self._pools[device]


def _start(pool: Pool, device: str) -> bool:
    """Start the GPU in the workers. Returns whether it can decode JPEGs."""
    decodes = True
    for _, answer in pool.map(tasks.start_device, [device] * pool.count, 1):
        if isinstance(answer, Lost):
            raise FamtagError(
                f"Starting the device {device!r} crashed or stalled a worker.",
                hint="Use --device cpu, or check the GPU's driver and the free memory.",
            )
        decodes &= answer
    return decodes


def usual_count(device: str) -> int:
    """Of worker processes. A GPU needs several, because much of a photo's analysis holds Python's lock."""
    cores, memory = loky.cpu_count(), int(psutil.virtual_memory().available)
    if device == "cpu":
        return int(min(cores, memory // WORKER_BYTES))
    if device == "cuda":
        memory = min(memory, cuda.memory_bytes())
    return int(min(cores // CORES_PER_GPU_WORKER, MOST_GPU_WORKERS, memory // GPU_WORKER_BYTES))


def _requested_count(count: int | None) -> int | None:
    text = os.environ.get("FAMTAG_WORKERS", "").strip() if count is None else str(count)
    if text and not (text.isdecimal() and int(text) > 0):
        raise FamtagError(
            f"{text!r} is not a number of workers.",
            hint="Give FAMTAG_WORKERS a whole number of 1 or more, or unset it.",
        )
    return int(text) if text else None
