"""Nearest neighbours by inner product, through FAISS."""

import logging
import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, TypeAlias, cast

import faiss
import numpy as np
from numpy.typing import NDArray

from famtag.grouping.device import may_use_gpu
from famtag.vision.results import Floats, Ints

Vectors: TypeAlias = NDArray[np.floating[Any]]  # float16 will do, and halves the memory of a large library
Search: TypeAlias = Callable[..., tuple[Floats, Ints]]  # as `faiss.knn`

EXACT_PAIRS = 300_000_000  # up to here, every pair is compared
EXACT_PAIRS_OF_PEOPLE = 4_000_000_000  # people do not gather as one person's faces do, so cells miss many of them
FEW = 3_000  # and with so few vectors or queries, since sorting them into cells would take about as long
GPU_PAIRS, GPU_NEIGHBOURS = 300_000_000, 2048  # what repays starting CUDA, and the most that FAISS finds there
CHUNK = 16_384  # rows converted to float32 at a time
FEW_QUERIES, SMALL_CHUNK = 64, 1024  # for so few, converting is most of the work, and is quicker within the cache
TRAINING_PER_CELL, TRAINING_ROUNDS = 40, 4
# Someone with thousands of faces fills many cells, so a query also looks into those that are about as near as its own.
PROBES, MOST_PROBES, ABOUT_AS_NEAR = 8, 64, 0.7
NEAR = 0.3  # a query that is further than this from a cell has no business there
VIA, ONWARD = 4, 8  # a second look goes by way of so many neighbours, to so many of theirs
SECOND_LOOK_ROWS = 128  # at a time, so that their candidates stay in the processor's cache

log = logging.getLogger(__name__)


def nearest(vectors: Vectors, queries: Vectors, k: int, *, of_people: bool = False) -> tuple[Floats, Ints]:
    """For each query, the `k` highest inner products with `vectors` and their rows, best first.

    Both results have `k` columns. Where there are fewer neighbours, the product is -inf and the row -1.
    On the CPU a very large search is not exact: each query looks only into the cells of vectors that are nearest to it.
    """
    pairs = len(vectors) * len(queries)
    if pairs >= GPU_PAIRS and k <= GPU_NEIGHBOURS and uses_gpu():
        try:
            return exactly(vectors, queries, k, on_gpu())
        except RuntimeError as error:  # such as when other programs hold its memory
            log.warning("FAISS cannot search on the GPU, and uses the CPU: %s", str(error).partition("\n")[0])
    if pairs <= (EXACT_PAIRS_OF_PEOPLE if of_people else EXACT_PAIRS) or min(len(vectors), len(queries)) <= FEW:
        return exactly(vectors, queries, k)
    return _by_cells(vectors, queries, k)


def uses_gpu() -> bool:
    """faiss-cpu counts no GPU."""
    return may_use_gpu() and faiss.get_num_gpus() > 0


@cache
def on_gpu() -> Search:
    return cast(Search, partial(faiss.knn_gpu, faiss.StandardGpuResources()))


def exactly(vectors: Vectors, queries: Vectors, k: int, search: Search = faiss.knn) -> tuple[Floats, Ints]:
    best = _Best(queries, k, search)
    best.compare(np.arange(len(queries)), vectors, np.arange(len(vectors)))
    return best.result()


class _Best:
    """The best neighbours so far of each query."""

    def __init__(self, queries: Vectors, k: int, search: Search = faiss.knn) -> None:
        self._queries, self._k, self._search = queries, k, search
        self._heap = faiss.ResultHeap(len(queries), k, keep_max=True)

    def compare(self, asking: Ints, vectors: Vectors, rows: Ints) -> None:
        """These queries with these rows, a block at a time, so that memory is bounded on any device."""
        for part, block in _chunks(vectors, rows, CHUNK if len(asking) > FEW_QUERIES else SMALL_CHUNK):
            for who, queries in _chunks(self._queries, asking):
                scores, found = self._search(queries, block, min(self._k, len(part)), metric=faiss.METRIC_INNER_PRODUCT)
                self._heap.add_result_subset(who, scores, part[found])

    def result(self) -> tuple[Floats, Ints]:
        self._heap.finalize()
        self._heap.D[self._heap.I < 0] = -np.inf
        return self._heap.D, self._heap.I


def _by_cells(vectors: Vectors, queries: Vectors, k: int) -> tuple[Floats, Ints]:
    """An inverted index, searched a cell at a time.

    All the queries of one cell make one matrix product. FAISS's own inverted index takes one query at a time, which
    costs seven times as much for each pair.
    """
    centres = _centres(vectors)
    probes = _probes(centres, queries)
    # Where the vectors are their own queries, the first probe of each is its cell.
    own = len(queries) == len(vectors) and np.shares_memory(queries[0], vectors[0])
    home = probes[:, 0] if own else exactly(centres, vectors, 1)[1][:, 0]
    asking, place = np.nonzero(probes >= 0)
    askers = _by_number(asking, probes[asking, place], len(centres))
    del asking, place
    best = _Best(queries, k)
    for who, rows in zip(askers, _by_number(np.arange(len(vectors)), home, len(centres)), strict=True):
        best.compare(who, vectors, rows)
    scores, found = best.result()
    if own and k > ONWARD:
        _try_neighbours_of_neighbours(vectors, scores, found)
    return scores, found


def _try_neighbours_of_neighbours(vectors: Vectors, scores: Floats, found: Ints) -> None:
    """Someone with a few dozen faces is scattered over cells that others dominate. Improves the result in place."""
    onward = found[:, 1 : ONWARD + 1].astype(np.int32)
    back = np.full((len(found) + 1, ONWARD), -1, np.int32)  # who found this row; the last is for row -1
    for column in range(ONWARD):
        best_last = np.argsort(scores[:, column + 1])
        back[onward[best_last, column], column] = best_last
    for start in range(0, len(found), SECOND_LOOK_ROWS):
        part = slice(start, min(start + SECOND_LOOK_ROWS, len(found)))
        via = onward[part, :VIA]
        rows = np.sort(np.hstack([back[part], *(near[via].reshape(len(via), -1) for near in (onward, back))]))
        new = (np.diff(rows, prepend=-1) > 0) & (rows[:, :, None] != found[part, None]).all(axis=2)
        alike = np.full(rows.shape, -np.inf, np.float32)
        queries = _as_float32(vectors[part])[np.nonzero(new)[0]]
        alike[new] = np.einsum("ij,ij->i", queries, _as_float32(vectors[rows[new]]))
        alike, rows = np.hstack([scores[part], alike]), np.hstack([found[part], rows])
        best = np.argsort(-alike, kind="stable")[:, : found.shape[1]]
        scores[part], found[part] = np.take_along_axis(alike, best, 1), np.take_along_axis(rows, best, 1)


def _centres(vectors: Vectors) -> Floats:
    count = max(1, min(int(2 * math.sqrt(len(vectors))), len(vectors) // TRAINING_PER_CELL))
    sample = np.random.default_rng(0).permutation(len(vectors))[: count * TRAINING_PER_CELL]
    means = faiss.Kmeans(vectors.shape[1], count, niter=TRAINING_ROUNDS, spherical=True, min_points_per_centroid=1)
    means.train(_as_float32(vectors[sample]))
    # The sample misses most people who have few faces. One round over everything draws each into one cell.
    centres = np.array(means.centroids, np.float32)
    home = exactly(centres, vectors, 1)[1][:, 0]
    for cell, rows in enumerate(_by_number(np.arange(len(vectors)), home, count)):
        centres[cell] += sum(block.sum(axis=0) for _, block in _chunks(vectors, rows))
    faiss.normalize_L2(centres)
    return centres


def _probes(centres: Floats, queries: Vectors) -> NDArray[np.int16]:
    """The cells that each query looks into, nearest first, and then -1."""
    probes = np.empty((len(queries), MOST_PROBES), np.int16)
    for start in range(0, len(queries), CHUNK):
        scores, cells = exactly(centres, queries[start : start + CHUNK], MOST_PROBES)
        wanted = (np.arange(MOST_PROBES) < PROBES) | (scores >= np.maximum(ABOUT_AS_NEAR * scores[:, :1], NEAR))
        probes[start : start + CHUNK] = np.where(wanted, cells, -1)
    return probes


def _by_number(rows: Ints, numbers: NDArray[np.integer[Any]], count: int) -> list[Ints]:
    """The rows that have each number below `count`."""
    return np.split(rows[np.argsort(numbers, kind="stable")], np.cumsum(np.bincount(numbers, minlength=count))[:-1])


def _chunks(vectors: Vectors, rows: Ints, size: int = CHUNK) -> Iterator[tuple[Ints, Floats]]:
    for start in range(0, len(rows), size):
        part = rows[start : start + size]
        yield part, _as_float32(vectors[part])


def _as_float32(vectors: Vectors) -> Floats:
    if vectors.dtype != np.float16:
        return np.ascontiguousarray(vectors, np.float32)
    # Several times as fast as numpy's own conversion.
    halves = faiss.ScalarQuantizer(vectors.shape[1], faiss.ScalarQuantizer.QT_fp16)
    decoded: Floats = halves.decode(np.ascontiguousarray(vectors).view(np.uint8))
    return decoded
