"""Worker processes that outlive a bad file, and do not outlive their parent."""

import faulthandler
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, Self, TypeVar

import loky
import psutil

from famtag.errors import FamtagError

Item = TypeVar("Item")
Result = TypeVar("Result")

PATIENCE_SECONDS = 180  # for one batch, from when a worker is free for it
STUCK_SECONDS = 60  # with Python's lock held, which no healthy step does for so long
MOST_STALLS = 3  # in a row
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "NVIDIA_TF32_OVERRIDE": "0",  # so that full precision is full on a GPU too
    "LOKY_MAX_MEMORY_LEAK_SIZE": "16e9",  # CUDA loads its kernels as it goes, which loky would take for a leak
}


@dataclass(frozen=True)
class Lost(Generic[Item]):
    """Stands for the result of an item that took its worker down."""

    item: Item
    reason: str
    transient: bool = False  # the drive or the memory may be to blame, and not the item


class Pool:
    """Starts on first use, and again after a crash. loky starts workers without importing the caller's script."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._executor: loky.ProcessPoolExecutor | None = None
        self._stalls = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)
            self._executor = None

    def call(self, task: Callable[..., Result], *arguments: object) -> Result:
        try:
            return self._submit(task, *arguments).result()
        except loky.BrokenProcessPool as error:
            self.stop()
            raise FamtagError(
                "A worker process died while loading the models.",
                hint="If memory is short, close other programs or set FAMTAG_WORKERS=1.",
            ) from error

    def map(
        self, task: Callable[[Sequence[Item]], Iterable[Result]], items: Iterable[Item], batch: int
    ) -> Iterator[tuple[int, Result | Lost[Item]]]:
        """Each item's index and result, in any order. `task` takes a batch, an empty one too."""
        numbered = enumerate(items)
        batches = iter(lambda: dict(islice(numbered, batch)), {})
        running: dict[Future[Iterable[Result]], dict[int, Item]] = {}
        begun: dict[Future[Iterable[Result]], float] = {}  # the first in line, which the workers have
        while True:
            for given in islice(batches, 2 * self.count + 1 - len(running)):
                running[self._submit(task, list(given.values()))] = given
            if not running:
                return
            begun = {future: begun.get(future, time.monotonic()) for future in islice(running, self.count)}
            deadline = min(begun.values()) + PATIENCE_SECONDS
            done, _ = wait(running, max(deadline - time.monotonic(), 0), FIRST_COMPLETED)
            answered = [future for future in done if not isinstance(future.exception(), loky.BrokenProcessPool)]
            for future in answered:
                self._stalls = 0
                yield from zip(running.pop(future), future.result(), strict=True)
            if not answered:
                self.stop()
                for given in running.values():
                    yield from ((index, self._alone(task, item)) for index, item in given.items())
                running.clear()

    def _alone(self, task: Callable[[Sequence[Item]], Iterable[Result]], item: Item) -> Result | Lost[Item]:
        """With nothing else running, a crash or a hang can only be this item's doing."""
        if not self._executor:
            self.call(task, [])  # unless the task cannot run at all
        before = _seconds_computed()
        try:
            [result] = self._submit(task, [item]).result(PATIENCE_SECONDS)
        except loky.BrokenProcessPool as error:
            self.stop()
            if "SIGKILL" in str(error):  # how a system frees memory; loky gives the signal only in its message
                return Lost(item, "too large for the free memory", transient=True)
            return Lost(item, "crashed the process that read it")
        except TimeoutError:
            is_waiting = _seconds_computed() - before < PATIENCE_SECONDS / 10  # for the drive, not in a decoder's loop
            self.stop()
            self._stalls += is_waiting
            if self._stalls >= MOST_STALLS:
                raise FamtagError(
                    f"{MOST_STALLS} files in a row gave no answer, so their drive seems to have stopped.",
                    hint="Check the drive or the network, then run the command again. What was done is saved.",
                ) from None
            return Lost(item, f"gave no result in {PATIENCE_SECONDS} seconds", transient=is_waiting)
        self._stalls = 0
        return result

    def _submit(self, task: Callable[..., Result], *arguments: object) -> Future[Result]:
        if not self._executor:
            self._executor = loky.ProcessPoolExecutor(
                self.count, initializer=_settle_in, initargs=(os.getpid(), STUCK_SECONDS), env=ENVIRONMENT
            )
        future: Future[Any] = Future()
        try:
            with _interrupts_held():
                future = self._executor.submit(task, *arguments)
        except loky.BrokenProcessPool as error:
            future.set_exception(error)
        return future


def _seconds_computed() -> float:
    """By all workers together."""
    total = 0.0
    for worker in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(worker.cpu_times()[:2])
    return total


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers inherit the mask, so Ctrl-C cannot reach them before they are ready to ignore it."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _settle_in(parent_id: int, stuck_seconds: float) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with, args=(parent_id, stuck_seconds), daemon=True).start()


def _leave_with(parent_id: int, stuck_seconds: float) -> None:
    with suppress(psutil.NoSuchProcess), open(os.devnull, "w") as nowhere:  # noqa: PTH123
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            # A decoder that hangs with Python's lock would stop this thread, but not faulthandler's.
            faulthandler.dump_traceback_later(stuck_seconds, exit=True, file=nowhere)
            time.sleep(0.5)
    os._exit(1)
