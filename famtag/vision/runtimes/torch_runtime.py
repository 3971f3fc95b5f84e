"""Running an ONNX network on a GPU, in batches gathered from many threads."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import onnx
import onnx2torch
import torch
from onnx2torch.node_converters.resize import OnnxResize

from famtag.vision.runtimes.runtime import Array, joined
from famtag.vision.runtimes.torch_device import Gatherer, device_failures, fetched, is_out_of_memory, require

# Each new shape costs a worker about 1.4 seconds, so inputs of one size always run in batches of one size.
VALUES_PER_BATCH = 700_000  # 16 face crops
FEWEST_ROWS, MOST_ROWS = 4, 256
# These never read a value back from the device, so a network that has no others can be replayed without Python.
RECORDABLE = {
    *("Add", "BatchNormalization", "Cast", "Clip", "Concat", "Constant", "Conv", "Div", "Flatten", "Gemm"),
    *("MaxPool", "Mul", "PRelu", "Relu", "Resize", "Sigmoid", "Softmax", "Sub", "Transpose"),
}

warnings.filterwarnings("ignore", module=r"onnx2torch\.")


@dataclass(frozen=True)
class Slot:
    """Room on the device for batches of one shape, and the network run on whatever it holds."""

    inputs: list[torch.Tensor]
    run: Callable[[], list[torch.Tensor]]


class TorchNetwork:
    def __init__(self, model: bytes, device: str, *, full_precision: bool) -> None:
        require(device)
        graph = onnx.load_from_string(model)
        self._device = device
        self._half = device != "cpu" and not full_precision
        self._records = device == "cuda" and all(node.op_type in RECORDABLE for node in graph.graph.node)
        with device_failures():
            self._module = as_module(graph, device, half=self._half)
        self._most_rows = MOST_ROWS
        self._slots: dict[object, Slot] = {}
        self._memory: object = None  # shared by the recordings, which run one at a time
        self._gatherer = Gatherer(self._run_together)

    def __call__(self, *arrays: Array) -> list[Array]:
        with device_failures():
            return self._gatherer.ask(arrays, kind=tuple(array.shape[1:] for array in arrays))

    def _run_together(self, requests: Sequence[Sequence[Array]]) -> list[list[Array]]:
        ends = np.cumsum([len(arrays[0]) for arrays in requests])
        outputs = self._run(joined(requests))
        # Some cards and some networks give NaN in half precision, which a detector would take for "no face".
        if self._half and not all(np.isfinite(output).all() for output in outputs):
            self._half, self._module, self._slots, self._memory = False, self._module.float(), {}, None
            outputs = self._run(joined(requests))
        shares = [np.split(output, ends[:-1]) for output in outputs]
        return [list(share) for share in zip(*shares, strict=True)]

    def _run(self, arrays: list[Array]) -> list[Array]:
        parts: list[list[Array]] = []
        start = 0
        while start < len(arrays[0]) or not parts:
            rows = min(self._most_rows, _batch_rows(arrays[0]))
            batch = [array[start : start + rows] for array in arrays]
            try:
                parts.append(self._run_padded(batch, rows))
                start += len(batch[0])
            except RuntimeError as error:
                if rows == 1 or not is_out_of_memory(error):
                    raise
                self._most_rows, self._slots, self._memory = rows // 2, {}, None
        return joined(parts)

    def _run_padded(self, arrays: list[Array], rows: int) -> list[Array]:
        given = [torch.from_numpy(array) for array in arrays]
        shapes = (rows, *(array.shape[1:] for array in arrays))
        if shapes not in self._slots:
            self._slots[shapes] = self._slot(
                [one.new_zeros(rows, *one.shape[1:], device=self._device) for one in given]
            )
        slot, on_cuda = self._slots[shapes], self._device == "cuda"
        for room, one in zip(slot.inputs, given, strict=True):
            room[: len(one)].copy_(one.pin_memory() if on_cuda else one, non_blocking=on_cuda)
        return fetched((output[: len(given[0])] for output in slot.run()), self._device)

    def _slot(self, inputs: list[torch.Tensor]) -> Slot:
        if not self._records:
            return Slot(inputs, lambda: self._forward(inputs))
        self._forward(inputs)  # cuDNN cannot choose its kernels during a recording
        recording = torch.cuda.CUDAGraph()
        with torch.cuda.graph(recording, self._memory, capture_error_mode="thread_local"):  # type: ignore[arg-type]
            outputs = self._forward(inputs)
        self._memory = recording.pool()

        def replay() -> list[torch.Tensor]:
            recording.replay()
            return outputs

        return Slot(inputs, replay)

    def _forward(self, inputs: list[torch.Tensor]) -> list[torch.Tensor]:
        with torch.autocast(self._device, torch.float16, enabled=self._half, cache_enabled=False):
            outputs = self._module(*inputs)
        outputs = [outputs] if isinstance(outputs, torch.Tensor) else outputs
        return [output.float() if output.is_floating_point() else output for output in outputs]


def _batch_rows(array: Array) -> int:
    return max(VALUES_PER_BATCH // math.prod(array.shape[1:]) // FEWEST_ROWS, 1) * FEWEST_ROWS


def as_module(graph: onnx.ModelProto, device: str, *, half: bool) -> torch.nn.Module:
    module: torch.fx.GraphModule = onnx2torch.convert(graph).eval()
    layers = dict(module.named_modules())
    # Resize reads its scales in Python, so they stay on the host.
    scales = {
        argument.target: module.get_buffer(argument.target)
        for node in module.graph.nodes
        if isinstance(layers.get(node.target), OnnxResize)
        for argument in node.all_input_nodes
        if argument.op == "get_attr"
    }
    module.to(device)
    for name, values in scales.items():
        setattr(module.initializers, name.removeprefix("initializers."), values)
    for layer in layers.values():
        if half and isinstance(layer, torch.nn.Conv2d):  # or every run would convert the weights again
            layer.half().to(memory_format=torch.channels_last)
    return module
