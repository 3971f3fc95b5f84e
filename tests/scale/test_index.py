import faiss
import numpy as np
import pytest

from famtag.grouping import index
from famtag.grouping.device import searching_on
from famtag.vision.vectors import unit


@pytest.fixture(scope="module")
def vectors():
    """One person with a third of the faces, and 200 with ten each."""
    random = np.random.default_rng(0)
    people = random.normal(size=(201, 64))[np.append(np.zeros(1000, int), np.repeat(np.arange(1, 201), 10))]
    return unit(people + 0.7 * random.normal(size=people.shape)).astype(np.float16)


def true_neighbours(vectors, queries):
    return np.argsort(-queries.astype(float) @ vectors.astype(float).T, axis=1)[:, :5]


def share_found(rows, wanted):
    return (wanted[:, :, None] == rows[:, None]).any(axis=2).mean()


def test_blocks_give_what_one_search_would(vectors, monkeypatch):
    monkeypatch.setattr(index, "CHUNK", 1499)  # the last block has fewer rows than are asked for
    scores, rows = index.nearest(vectors, vectors, 5)
    assert share_found(rows, true_neighbours(vectors, vectors)) > 0.9995
    assert (np.diff(scores) <= 0).all()


@pytest.mark.parametrize("part", [slice(None), slice(1500), slice(None, None, -1)])
def test_cells_find_the_neighbours_of_people_with_many_faces_or_few(vectors, monkeypatch, part):
    for name in ("EXACT_PAIRS", "FEW"):
        monkeypatch.setattr(index, name, 0)
    compared, compare = [], index._Best.compare

    def counted(self, asking, among, rows):
        compared.append(len(asking) * len(rows))
        compare(self, asking, among, rows)

    monkeypatch.setattr(index._Best, "compare", counted)
    assert share_found(index.nearest(vectors, vectors[part], 5)[1], true_neighbours(vectors, vectors[part])) > 0.98
    assert sum(compared) < 0.6 * len(vectors) * len(vectors[part])


def test_neighbours_of_neighbours_make_up_for_cells_that_were_missed(vectors, monkeypatch):
    for name, value in {"EXACT_PAIRS": 0, "FEW": 0, "PROBES": 2, "MOST_PROBES": 2}.items():
        monkeypatch.setattr(index, name, value)
    wanted = true_neighbours(vectors, vectors)
    scores, rows = index.nearest(vectors, vectors, 9)
    assert all(len(set(found)) == 9 for found in rows.tolist())
    assert scores == pytest.approx(np.einsum("ij,ikj->ik", vectors, vectors[rows], dtype=np.float32), abs=1e-4)
    monkeypatch.setattr(index, "_try_neighbours_of_neighbours", lambda *_: None)
    assert 1 - share_found(rows, wanted) < 0.8 * (1 - share_found(index.nearest(vectors, vectors, 9)[1], wanted))


@pytest.fixture
def gpu(monkeypatch):
    """faiss-gpu's functions, computed on the CPU. Lists the searches that it was given."""
    searches = []

    def knn_gpu(res, xq, xb, k, D=None, I=None, metric=faiss.METRIC_L2):  # noqa: E741
        searches.append(k)
        return faiss.knn(xq, xb, k, metric)

    monkeypatch.setattr(faiss, "get_num_gpus", lambda: 1)
    monkeypatch.setattr(faiss, "StandardGpuResources", object, raising=False)
    monkeypatch.setattr(faiss, "knn_gpu", knn_gpu, raising=False)
    monkeypatch.setattr(index, "GPU_PAIRS", 1_000_000)
    index.on_gpu.cache_clear()
    yield searches
    index.on_gpu.cache_clear()


def test_only_large_searches_go_to_the_gpu(vectors, gpu, monkeypatch):
    assert share_found(index.nearest(vectors, vectors, 5)[1], true_neighbours(vectors, vectors)) > 0.9995
    index.nearest(vectors, vectors[:10], 6)
    index.nearest(vectors, vectors[:400], index.GPU_NEIGHBOURS + 1)
    monkeypatch.setenv("FAMTAG_DEVICE", "cpu")
    index.nearest(vectors, vectors, 7)
    assert gpu == [5]


@pytest.mark.parametrize(("variable", "option", "searches"), [("cuda", "cpu", []), ("cpu", "cuda", [5])])
def test_a_commands_device_overrules_the_environment(vectors, gpu, monkeypatch, variable, option, searches):
    monkeypatch.setenv("FAMTAG_DEVICE", variable)
    with searching_on(option):
        index.nearest(vectors, vectors, 5)
    assert gpu == searches


def test_a_full_gpu_leaves_the_search_to_the_cpu(vectors, gpu, monkeypatch, caplog):
    def full(*_, **__):
        raise RuntimeError("cudaMalloc error out of memory")

    monkeypatch.setattr(faiss, "knn_gpu", full)
    assert share_found(index.nearest(vectors, vectors, 5)[1], true_neighbours(vectors, vectors)) > 0.9995
    assert "out of memory" in caplog.text
