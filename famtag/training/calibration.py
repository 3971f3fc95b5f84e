"""Noting in a network's file what its layers are fed, so that a CPU may run them in 8-bit integers."""

import json

import numpy as np
import onnx
from onnx import helper

from famtag.vision.results import Pixels
from famtag.vision.runtimes import int8
from famtag.vision.runtimes.runtime import load_network

LEAST_RANGE = 0.01  # of a channel that these faces never stirred


def calibrated(network: bytes, crops: Pixels) -> bytes:
    """The same network, with the note."""
    model, probe = onnx.load_from_string(network), onnx.load_from_string(network)
    names = list(dict.fromkeys(node.input[0] for node in int8.pointwise(model.graph)))
    del probe.graph.output[:]
    probe.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    run = load_network(probe.SerializeToString(), full_precision=True)
    seen = [
        [[measure(maps, (0, 2, 3)) for measure in (np.min, np.mean, np.max)] for maps in run(crop[None])]
        for crop in crops
    ]
    inputs = {}
    for name, by_crop in zip(names, zip(*seen, strict=True), strict=True):
        lowest, means, highest = np.array(by_crop, float).swapaxes(0, 1)
        if (lowest < highest).any():  # a map of one pixel takes no time anyway
            inputs[name] = np.round([lowest.min(0), means.mean(0), highest.max(0) + LEAST_RANGE], 3).tolist()
    helper.set_model_props(model, {int8.NOTE: json.dumps(inputs, separators=(",", ":"))})
    return bytes(model.SerializeToString())
