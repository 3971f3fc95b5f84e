import os
import subprocess
import sys

import numpy as np
import psutil
import pytest

import famtag
from famtag.errors import FamtagError
from famtag.media.digest import digest_of
from famtag.media.walk import Skipped
from famtag.vision import workers as module
from famtag.vision.crops import to_webp
from famtag.vision.packs import PACKS
from famtag.vision.tasks import Place
from famtag.vision.workers import Workers

BUILTIN = PACKS["builtin"]


@pytest.fixture
def photos(tmp_path, portraits):
    """More than a handful, in two shapes."""
    paths = [tmp_path / f"{index}.jpg" for index in range(14)]
    for index, path in enumerate(paths):
        portraits["collins" if index % 2 else "hopper"].reduce(2).save(path, quality=80 + index)
    return paths


def test_each_file_is_answered_once_and_a_bad_one_stops_nothing(workers, photos):
    photos[0].write_bytes(b"not a photo")
    photos[1].unlink()
    results = {result.path: result for result in workers.analyse(iter(photos))}
    assert results.pop(photos[0]) == Skipped(photos[0], "not a readable image")
    assert results.pop(photos[1]).transient
    assert sorted(results) == sorted(photos[2:])
    assert all(len(one.faces) == 1 and one.digest == digest_of(path.read_bytes()) for path, one in results.items())
    assert max(len(one.faces[0].crop) for one in results.values()) < 4500


def test_the_gpu_path_agrees_with_the_cpu(pack, workers, photos, monkeypatch):
    expected = {one.path: one.faces[0] for one in workers.portraits(photos[:4])}
    monkeypatch.setattr(module, "likely_gpu", lambda: "torch-cpu")
    monkeypatch.setattr(module, "GPU_PHOTOS", 5)
    monkeypatch.setattr(module.loky, "cpu_count", lambda: 2)
    with Workers(pack, count=1) as on_torch:
        list(on_torch.analyse(photos[:9]))
        assert list(on_torch._pools) == ["cpu"]  # too few to repay a GPU's start
        found = {one.path: one.faces for one in on_torch.analyse(photos)}
        assert list(on_torch._pools) == ["cpu", "torch-cpu"]
    for path, face in expected.items():
        [same] = found[path]
        assert np.allclose(same.box, face.box, atol=0.01)
        assert same.embedding @ face.embedding > 0.999


def test_a_whole_scan_through_the_gpu_path(pack, portraits, tmp_path, monkeypatch):
    (folder := tmp_path / "album").mkdir()
    for name, portrait in portraits.items():
        portrait.resize((1500, 1500 * portrait.height // portrait.width)).save(folder / f"{name}.jpg")
        portrait.reduce(2).save(folder / f"{name}.png")
    monkeypatch.setattr(Workers, "_place", lambda *_, **__: Place("torch-cpu", threads=3, decodes=True))
    result = famtag.scan(folder, models=pack.name, workers=1)
    assert (result.analysed, result.faces, result.people, result.skipped) == (4, 4, 2, [])


def test_a_gpu_that_torch_cannot_use(photos, monkeypatch, caplog):
    missing = "cuda" if sys.platform == "darwin" else "mps"
    with Workers(BUILTIN, device=missing, count=1) as workers, pytest.raises(FamtagError, match=missing):
        list(workers.analyse(photos))
    monkeypatch.setattr(module, "likely_gpu", lambda: missing)
    monkeypatch.setattr(module, "GPU_PHOTOS", 5)
    monkeypatch.setattr(module.loky, "cpu_count", lambda: 2)
    with Workers(BUILTIN, count=1) as workers, caplog.at_level("INFO"):
        assert [len(one.faces) for one in workers.analyse(photos)] == [1] * len(photos)
    assert "Using the CPU" in caplog.text


def test_a_gpu_whose_driver_crashes_the_worker_is_left_alone(monkeypatch, caplog):
    monkeypatch.setattr(module, "likely_gpu", lambda: "cuda")
    monkeypatch.setattr(module.tasks, "start_device", lambda devices: os._exit(1) if devices else [])
    with Workers(BUILTIN, count=1) as workers, caplog.at_level("INFO"):
        assert workers._place(repays_gpu=True) == module.CPU
    assert "Using the CPU" in caplog.text


def test_encoding_keeps_the_order_across_workers(crops):
    order = np.random.default_rng(0).integers(0, 3, 100)
    stored, reports = [to_webp(crop) for crop in crops], []
    with Workers(BUILTIN, device="cpu", count=2) as workers:
        each = workers.embed(stored)
        together = workers.embed([stored[index] for index in order], lambda *report: reports.append(report[1:]))
        assert workers.embed([]).shape == (0, 128)
    assert (together * each[order]).sum(axis=1).min() > 0.999
    assert reports[-1] == (100, 100)


def test_nothing_is_fetched_or_started_until_it_is_needed():
    before = set(psutil.Process().children())
    with Workers(PACKS["arcface-r50"]) as workers:
        assert list(workers.analyse([])) == []
        assert set(psutil.Process().children()) <= before


def test_a_few_portraits_need_no_worker_and_no_torch(photos):
    list(Workers(BUILTIN).portraits(photos[:1]))  # converts the detector
    script = f"""
import sys, pathlib, psutil
from famtag.vision import packs, workers
workers.likely_gpu = lambda: "cuda"
[one] = workers.Workers(packs.PACKS["builtin"]).portraits([pathlib.Path({str(photos[0])!r})])
print(len(one.faces), "torch" in sys.modules, psutil.Process().children())"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "1 False []"


@pytest.mark.parametrize("value", ["0", "-1", "many"])
def test_a_wrong_number_of_workers(monkeypatch, value):
    monkeypatch.setenv("FAMTAG_WORKERS", value)
    with pytest.raises(FamtagError, match="number of workers"):
        Workers(BUILTIN)
