"""Rewriting InsightFace's ONNX files to take bytes, channels last, in batches of any size."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from famtag.vision.results import CROP_PX


def adapt_arcface(original: bytes) -> bytes:
    """uint8 [N, 112, 112, 3] to float [N, D]."""
    model = onnx.load_from_string(original)
    _take_pixels(model.graph, ["N", CROP_PX, CROP_PX, 3], spread=127.5)
    model.graph.output[0].type.tensor_type.shape.dim[0].dim_param = "N"
    _widen_groups(model.graph)
    return _finished(model)


def adapt_scrfd(original: bytes) -> bytes:
    """uint8 [N, H, W, 3], each side a multiple of 32, to the scores, boxes and landmarks of every anchor, flat."""
    model = onnx.load_from_string(original)
    graph = model.graph
    _take_pixels(graph, ["N", "H", "W", 3], spread=128)
    graph.initializer.append(numpy_helper.from_array(np.array([1, 1, 2, 2], np.float32), "twice"))
    for node in graph.node:
        if node.op_type == "Transpose" and node.input[0] != "as_float":  # the original interleaves a batch's images
            node.CopyFrom(helper.make_node("Transpose", node.input, node.output, perm=[0, 2, 3, 1]))
        elif node.op_type == "Reshape":
            node.CopyFrom(helper.make_node("Flatten", node.input[:1], node.output))
        elif node.op_type == "Resize":  # spares the arithmetic on shapes, which makes a GPU wait
            node.input[2:] = ["twice"]
    by_stride = [output.name for output in graph.output]
    del graph.output[:]
    for index, name in enumerate(("scores", "boxes", "landmarks")):
        graph.node.append(helper.make_node("Concat", by_stride[3 * index : 3 * index + 3], [name], axis=1))
        graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, ["N", f"all_{name}"]))
    return _finished(model)


def _take_pixels(graph: onnx.GraphProto, shape: list[str | int], spread: float) -> None:
    graph.initializer.extend(
        numpy_helper.from_array(np.array(value, np.float32), name)
        for name, value in (("middle", 127.5), ("gain", 1 / spread))
    )
    steps = [
        helper.make_node("Cast", ["pixels"], ["as_float"], to=TensorProto.FLOAT),
        helper.make_node("Transpose", ["as_float"], ["planes"], perm=[0, 3, 1, 2]),
        helper.make_node("Sub", ["planes", "middle"], ["centred"]),
        helper.make_node("Mul", ["centred", "gain"], [graph.input[0].name]),
    ]
    for step in reversed(steps):
        graph.node.insert(0, step)
    del graph.input[:]
    graph.input.append(helper.make_tensor_value_info("pixels", TensorProto.UINT8, shape))


def _widen_groups(graph: onnx.GraphProto) -> None:
    """Groups of two channels fill a quarter of a vector register. The same sums, padded with zeros, run faster."""
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        groups = next((attribute for attribute in node.attribute if attribute.name == "group"), None)
        if groups is None or groups.i % 4 or list(tensors[node.input[1]].dims[:2]) != [2 * groups.i, 2]:
            continue
        narrow = numpy_helper.to_array(tensors[node.input[1]])
        wide = np.zeros((len(narrow), 4, *narrow.shape[1:]), np.float32)
        channels = np.arange(len(narrow))
        wide[channels, channels // 2 % 4] = narrow
        tensors[node.input[1]].CopyFrom(
            numpy_helper.from_array(wide.reshape(len(narrow), 8, *narrow.shape[2:]), node.input[1])
        )
        groups.i //= 4


def _finished(model: onnx.ModelProto) -> bytes:
    """Without the nodes that no output needs, or the shapes that were noted for a batch of one."""
    graph = model.graph
    del graph.value_info[:]
    needed = {output.name for output in graph.output}
    for index in reversed(range(len(graph.node))):
        if needed.isdisjoint(graph.node[index].output):
            del graph.node[index]
        else:
            needed.update(graph.node[index].input)
    for index in reversed(range(len(graph.initializer))):
        if graph.initializer[index].name not in needed:
            del graph.initializer[index]
    return bytes(model.SerializeToString())
