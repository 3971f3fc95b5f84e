"""Running an ONNX network, whatever the device. Only a GPU needs torch."""

import hashlib
import platform
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from famtag.errors import FamtagError
from famtag.vision.models.cache import keep, kept
from famtag.vision.runtimes import cuda

Array: TypeAlias = NDArray[Any]

VALUES_PER_RUN = 160_000  # of input: four face crops. Larger batches are no faster on a CPU, and take more memory.


class Network(Protocol):
    """Every input and output has the batch, of any size, as its first axis."""

    def __call__(self, *arrays: Array) -> list[Array]: ...


def load_network(onnx: bytes, device: str = "cpu", *, full_precision: bool = False, threads: int = 0) -> Network:
    """`device` is cpu, cuda or mps; torch-cpu runs the GPU's code without one. No `threads` means every core."""
    if device != "cpu":
        from famtag.vision.runtimes.torch_runtime import TorchNetwork

        return TorchNetwork(onnx, device.removeprefix("torch-"), full_precision=full_precision)
    run = _openvino(onnx, full_precision, threads) if find_spec("openvino") else _onnx_runtime(onnx, threads)

    def network(*arrays: Array) -> list[Array]:
        if not len(arrays[0]):  # OpenVINO refuses an empty batch
            return [output[:0] for output in run(*(np.zeros((1, *array.shape[1:]), array.dtype) for array in arrays))]
        rows = max(VALUES_PER_RUN // arrays[0][0].size, 1)
        return joined(
            run(*(np.ascontiguousarray(array[start : start + rows]) for array in arrays))
            for start in range(0, len(arrays[0]), rows)
        )

    return network


def joined(parts: Iterable[Iterable[Array]]) -> list[Array]:
    """Several batches as one."""
    return [np.concatenate(pieces) for pieces in zip(*parts, strict=True)]


def likely_gpu() -> str | None:
    """The GPU that this machine seems to have, found without the seconds that importing torch takes."""
    if sys.platform == "darwin":
        return "mps" if platform.machine() == "arm64" else None
    return "cuda" if cuda.memory_bytes() else None


def _openvino(onnx: bytes, full_precision: bool, threads: int) -> Network:
    import openvino

    # Left to itself, OpenVINO takes half precision on the processors that are faster with it.
    options: dict[str, object] = {"INFERENCE_PRECISION_HINT": "f32"} if full_precision else {}
    options |= {"INFERENCE_NUM_THREADS": threads, "ENABLE_CPU_PINNING": False}
    core = openvino.Core()
    # Loading a compiled model takes a quarter of the time. OpenVINO's own cache is not safe among processes.
    machine = [core.get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    key = hashlib.sha256(onnx)
    key.update(repr((openvino.get_version(), machine, options)).encode())
    saved = f"compiled-{key.hexdigest()[:24]}.blob"
    try:
        compiled = core.import_model(kept(saved) or b"", "CPU", options)
    except RuntimeError:
        if not full_precision and core.get_property("CPU", "INFERENCE_PRECISION_HINT") == openvino.Type.f32:
            from famtag.vision.runtimes.int8 import quantised

            onnx = quantised(onnx)
        compiled = core.compile_model(core.read_model(onnx), "CPU", options)
        with suppress(FamtagError):
            keep(saved, compiled.export_model().getvalue())
    request, turn = compiled.create_infer_request(), threading.Lock()

    def run(*arrays: Array) -> list[Array]:
        with turn:  # a request serves one call at a time, and the review page calls from several threads
            return list(request.infer(arrays, share_inputs=True).to_tuple())

    return run


def _onnx_runtime(onnx: bytes, threads: int) -> Network:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(onnx, options, providers=["CPUExecutionProvider"])
    names = [value.name for value in session.get_inputs()]
    return lambda *arrays: session.run(None, dict(zip(names, arrays, strict=True)))
