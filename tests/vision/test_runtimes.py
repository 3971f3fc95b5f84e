import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from onnx import load as load_onnx
from onnx import load_from_string

from famtag.errors import FamtagError
from famtag.kinship.model import load_kin_model
from famtag.vision import tasks
from famtag.vision.analyser import Analyser
from famtag.vision.detection.scrfd import Scrfd
from famtag.vision.models.cache import model_cache
from famtag.vision.models.weights import detector_files, embedder_file, embedder_onnx
from famtag.vision.packs import PACKS
from famtag.vision.runtimes import runtime
from famtag.vision.runtimes.runtime import joined, load_network
from famtag.vision.runtimes.torch_device import driver
from famtag.vision.runtimes.torch_runtime import RECORDABLE, as_module
from famtag.vision.vectors import unit


@pytest.fixture
def small_onnx():
    return detector_files(PACKS["builtin"])[1].read_bytes()


def patches(count):
    return np.random.default_rng(0).integers(0, 256, (count, 24, 24, 3), np.uint8)


def test_every_runtime_gives_a_batch_what_single_runs_give(pack, crops, monkeypatch):
    pytest.importorskip("onnxruntime")
    sides = [128] if pack.name == "arcface" else [64, 24, 48]
    cases = [(file.read_bytes(), side) for file, side in zip(detector_files(pack), sides, strict=True)]
    for onnx, side in [*cases, (embedder_onnx(pack), 112)]:
        pixels = np.pad(crops, ((0, 0), (0, 16), (0, 16), (0, 0)))[:, :side, :side]
        networks = [load_network(onnx, device, full_precision=True, threads=1) for device in ("cpu", "torch-cpu")]
        with monkeypatch.context() as patch:
            patch.setattr(runtime, "find_spec", lambda name: None)
            networks.append(load_network(onnx, threads=1))
        singly = joined(networks[0](one[None]) for one in pixels)
        for network in networks:
            for output, expected in zip(network(pixels), singly, strict=True):
                np.testing.assert_allclose(output, expected, atol=2e-3)


def test_the_rewritten_arcface_files_compute_what_the_originals_do(shared, crops):
    onnxruntime = pytest.importorskip("onnxruntime")
    folder, pack = shared / "test-models", PACKS["arcface"]

    def original(name, pixels, spread):
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        planes = (pixels.transpose(0, 3, 1, 2).astype(np.float32) - 127.5) / spread
        return onnxruntime.InferenceSession(folder / name, options).run(None, {"input.1": planes})

    [ours] = load_network(embedder_onnx(pack, folder), full_precision=True)(crops[:1])
    np.testing.assert_allclose(ours, original("w600k_mbf.onnx", crops[:1], 127.5)[0], atol=1e-3)
    ours = load_network(detector_files(pack, folder)[0].read_bytes(), full_precision=True)(crops[:1, :64, :96])
    theirs = original("det_500m.onnx", crops[:1, :64, :96], 128)
    np.testing.assert_allclose(np.concatenate(ours, axis=None), np.concatenate(theirs, axis=None), atol=1e-3)


def test_half_precision_keeps_the_embedding(pack, crops):
    network = load_network(embedder_onnx(pack), "torch-cpu")
    [full] = network(crops[:1])
    network._half, network._module = True, as_module(load_onnx(embedder_file(pack)), "cpu", half=True)
    [half] = network(crops[:1])
    assert not np.array_equal(full, half)
    assert (unit(full) * unit(half)).sum() > 0.999


def test_a_recorded_network_reads_nothing_back_from_its_device(pack):
    for file, side in ((detector_files(pack)[0], 128), (embedder_file(pack), 112)):
        graph = load_onnx(file)
        assert {node.op_type for node in graph.graph.node} <= RECORDABLE
        pixels = torch.zeros(4, side, side, 3, dtype=torch.uint8, device="meta")  # which has no values to read
        assert as_module(graph, "meta", half=False)(pixels)[0].is_meta


@pytest.mark.parametrize("device", ["cpu", "torch-cpu"])
@pytest.mark.parametrize("count", [0, 1, 600])
def test_any_batch_size(small_onnx, device, count):
    assert [output.shape for output in load_network(small_onnx, device)(patches(count))] == [(count, 4), (count, 2)]


def test_a_damaged_compiled_model_is_made_again(small_onnx):
    expected = load_network(small_onnx)(patches(2))
    for file in model_cache().glob("compiled-*"):
        file.write_bytes(file.read_bytes()[:200])
    np.testing.assert_array_equal(load_network(small_onnx)(patches(2))[0], expected[0])


def test_calls_that_wait_for_the_device_are_run_as_one_batch(small_onnx):
    network, pixels = load_network(small_onnx, "torch-cpu"), patches(8)
    expected, sizes, free = network(pixels)[0], [], threading.Event()
    network._module.register_forward_pre_hook(lambda _, inputs: sizes.append(len(inputs[0])))
    driver.submit(free.wait)
    with ThreadPoolExecutor(8) as threads:
        answers = threads.map(network, pixels[:, None])
        while len(network._gatherer.waiting) < 8:
            free.wait(0.01)
        free.set()
        np.testing.assert_allclose(joined(answers)[0], expected, atol=1e-5)
    assert len(sizes) == 1


def test_inputs_of_one_size_always_run_in_one_shape(small_onnx):
    network, shapes = load_network(small_onnx, "torch-cpu"), set()
    network._module.register_forward_pre_hook(lambda _, inputs: shapes.add(inputs[0].shape))
    assert [len(network(patches(count))[0]) for count in (1, 7, 300)] == [1, 7, 300]
    assert len(shapes) == 1


def test_the_kin_encoder_in_integers_stays_close(crops):
    encoder = load_kin_model().encoder
    full, rounded = (load_network(encoder, full_precision=exact)(crops[:2])[0][:, :-2] for exact in (True, False))
    assert not np.array_equal(full, rounded)
    assert (unit(full) * unit(rounded)).sum(axis=1).min() > 0.99


@pytest.mark.parametrize("message", ["CUDA out of memory.", "CUDA error: CUBLAS_STATUS_ALLOC_FAILED"])
def test_the_batch_shrinks_when_device_memory_runs_out(small_onnx, message):
    network, pixels, room = load_network(small_onnx, "torch-cpu"), patches(21), 4
    expected = network(pixels)[0]

    def allocate(_, inputs):
        if len(inputs[0]) > room:
            raise RuntimeError(message)

    network._module.register_forward_pre_hook(allocate)
    np.testing.assert_allclose(network(pixels)[0], expected, atol=1e-5)
    room = 0
    with pytest.raises(FamtagError, match="no memory left"):
        network(pixels)


def test_threads_may_share_a_network_on_the_cpu(small_onnx):
    network, batches = load_network(small_onnx, threads=1), patches(4000).reshape(-1, 100, 24, 24, 3)
    with ThreadPoolExecutor(4) as threads:
        np.testing.assert_array_equal(joined(threads.map(network, batches))[0], joined(map(network, batches))[0])


def test_a_device_that_gives_no_numbers_in_half_precision_is_run_in_full(small_onnx):
    network, pixels = load_network(small_onnx, "torch-cpu"), patches(2)
    expected = network(pixels)[1]
    network._half, network._module = True, as_module(load_from_string(small_onnx), "cpu", half=True)
    layer = next(one for one in network._module.modules() if isinstance(one, torch.nn.Conv2d))
    layer.register_forward_hook(lambda _, __, maps: maps * torch.nan if maps.dtype == torch.float16 else maps)
    np.testing.assert_allclose(network(pixels)[1], expected, atol=0.01)


def test_a_device_that_fails_ends_the_work_and_is_no_fault_of_the_photo(small_onnx, portraits, tmp_path):
    def fail(*_):
        raise RuntimeError("CUDA error: unspecified launch failure\nCUDA kernel errors might be reported later")

    network = load_network(small_onnx, "torch-cpu")
    network._module.register_forward_pre_hook(fail)
    portraits["hopper"].save(tmp_path / "photo.jpg")
    with pytest.raises(FamtagError, match=r"launch failure\.$") as refusal:
        Analyser(Scrfd(network), network).analyse(tmp_path / "photo.jpg")
    assert "--device cpu" in refusal.value.hint


def test_a_card_that_torch_sees_but_has_no_kernels_for_is_refused_at_the_start(monkeypatch):
    def fail(*_):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    assert tasks.start_device(["torch-cpu"]) == [False]
    monkeypatch.setattr(torch, "conv2d", fail)
    with pytest.raises(FamtagError, match="no kernel image"):
        tasks.start_device(["torch-cpu"])
