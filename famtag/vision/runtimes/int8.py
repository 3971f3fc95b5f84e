"""Pointwise convolutions in 8-bit integers, for a network whose file notes what each of them is fed."""

import json

import numpy as np
import onnx
from onnx import helper, numpy_helper

from famtag.vision.results import Floats

NOTE = "famtag.inputs"  # JSON: by tensor, each channel's lowest, mean and highest value
LARGEST_WEIGHT = 63  # AVX2 adds pairs of products in 16 bits, which a weight of eight bits could overflow
OPENVINO = "org.openvinotoolkit"


def pointwise(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    shapes = {tensor.name: tensor.dims for tensor in graph.initializer}
    return [node for node in graph.node if node.op_type == "Conv" and shapes.get(node.input[1], [])[2:] == [1, 1]]


def quantised(original: bytes) -> bytes:
    """For OpenVINO alone. A network without the note stays as it is."""
    if NOTE.encode() not in original:
        return original
    model = onnx.load_from_string(original)
    inputs = json.loads(next(entry.value for entry in model.metadata_props if entry.key == NOTE))
    for node in pointwise(model.graph):
        if node.input[0] in inputs:
            _quantise(model.graph, node, *np.array(inputs[node.input[0]], np.float32))
    model.opset_import.append(helper.make_opsetid(OPENVINO, 1))
    return bytes(model.SerializeToString())


def _quantise(graph: onnx.GraphProto, node: onnx.NodeProto, lowest: Floats, mean: Floats, highest: Floats) -> None:
    """Each input channel is spread over 0..255, and the weights undo that."""
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    weights, bias = (numpy_helper.to_array(tensors[name]) for name in node.input[1:])
    weights = weights[:, :, 0, 0]
    step = (highest - lowest) / 255
    unit = np.abs(weights * step).max(axis=1).clip(min=1e-20) / LARGEST_WEIGHT
    whole = (weights * step / unit[:, None]).round()
    constants = {
        "lowest": lowest[None, :, None, None],
        "highest": highest[None, :, None, None],
        "first": np.array(0, np.float32),
        "last": np.array(255, np.float32),
        "whole": whole.astype(np.int8)[:, :, None, None],
        "unit": unit,
        "zero": np.zeros(len(unit), np.int8),
        "bias": bias + weights @ mean - unit * (whole @ ((mean - lowest) / step)),  # so the mean output is exact
    }
    names = [f"{node.output[0]}.{name}" for name in (*constants, "bytes", "weights")]
    graph.initializer.extend(map(numpy_helper.from_array, constants.values(), names))
    *_, bias_name, bytes_name, weights_name = names
    for step_before in (
        helper.make_node("FakeQuantize", [node.input[0], *names[:4]], [bytes_name], levels=256, domain=OPENVINO),
        helper.make_node("DequantizeLinear", names[4:7], [weights_name], axis=0),
    ):
        graph.node.insert(list(graph.node).index(node), step_before)
    node.input[:] = [bytes_name, weights_name, bias_name]
