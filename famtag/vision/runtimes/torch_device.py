"""A process's one thread that drives the GPU, and how the other threads' calls to it are gathered into batches."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Generic, TypeVar

import torch

from famtag.errors import FamtagError, lines_of
from famtag.vision.runtimes import cuda
from famtag.vision.runtimes.runtime import Array

Request = TypeVar("Request")
Answer = TypeVar("Answer")

OTHER_DEVICE = "Use --device cpu, or install a build of torch that matches the GPU and its driver."

# One thread, since cuDNN keeps its plans by thread, and nothing else may use CUDA while a graph is recorded.
driver = ThreadPoolExecutor(1)


def require(device: str) -> None:
    if (device == "cuda" and not torch.cuda.is_available()) or (device == "mps" and not torch.mps.is_available()):
        raise FamtagError(f"torch cannot use the device {device!r} on this machine.", hint=OTHER_DEVICE)


def start(device: str) -> None:
    """With one small convolution: torch calls a card available even if it was built without kernels for it."""

    def convolve() -> None:
        ones = torch.ones(1, 8, 8, 8, dtype=torch.float16, device=device)
        torch.conv2d(ones, ones).item()

    require(device)
    if device == "cuda":
        cuda.sleep_while_waiting()
    with device_failures():
        driver.submit(convolve).result()


def is_out_of_memory(error: RuntimeError) -> bool:
    """MPS, cuBLAS and cuDNN have no class of their own for it."""
    return "out of memory" in str(error) or "ALLOC_FAILED" in str(error)


@contextmanager
def device_failures() -> Iterator[None]:
    """They end the work. After most of CUDA's errors every later call fails too, so each photo would be skipped."""
    try:
        yield
    except RuntimeError as error:
        if is_out_of_memory(error):
            raise FamtagError(
                "The GPU has no memory left.", hint="Close other programs that use it, or use --device cpu."
            ) from error
        raise FamtagError(f"The GPU failed: {lines_of(error)[0]}.", hint=OTHER_DEVICE) from error


def fetched(tensors: Iterable[torch.Tensor], device: str) -> list[Array]:
    """Through pinned memory, waiting for the GPU only once."""
    arriving = [tensor.to("cpu", non_blocking=device == "cuda") for tensor in tensors]
    if device == "cuda":
        torch.cuda.synchronize()
    return [tensor.numpy().copy() for tensor in arriving]


class Gatherer(Generic[Request, Answer]):
    """Calls of one kind that arrive while the device is busy are answered together."""

    def __init__(self, answer_all: Callable[[Sequence[Request]], Sequence[Answer]]) -> None:
        self._answer_all = answer_all
        self.waiting: deque[tuple[object, Request, Future[Answer]]] = deque()

    def ask(self, request: Request, kind: object = None) -> Answer:
        promise: Future[Answer] = Future()
        self.waiting.append((kind, request, promise))
        driver.submit(self._answer_waiting)
        return promise.result()

    def _answer_waiting(self) -> None:
        by_kind: defaultdict[object, dict[Future[Answer], Request]] = defaultdict(dict)
        for _ in range(len(self.waiting)):
            kind, request, promise = self.waiting.popleft()
            by_kind[kind][promise] = request
        for requests in by_kind.values():
            try:
                with torch.inference_mode():
                    answers = self._answer_all(list(requests.values()))
            except Exception as error:  # raised again in each caller's thread
                for promise in requests:
                    promise.set_exception(error)
            else:
                for promise, answer in zip(requests, answers, strict=True):
                    promise.set_result(answer)
