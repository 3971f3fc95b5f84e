"""Torch modules to ONNX, the form in which famtag stores and runs every network."""

import copy
import io
import warnings
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from famtag.vision.results import CROP_PX


def to_onnx(
    module: nn.Module,
    inputs: dict[str, Tensor],
    outputs: Sequence[str],
    free_axes: dict[str, dict[int, str]] | None = None,
) -> bytes:
    """`inputs` holds an example of each input, by name. The batch may have any size, and so may `free_axes`."""
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        # The tracing exporter writes opset 13, which onnx2torch can turn back into torch for the GPU.
        torch.onnx.export(
            copy.deepcopy(module).cpu().eval(),
            tuple(inputs.values()),
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: {0: "batch"} | (free_axes or {}).get(name, {}) for name in (*inputs, *outputs)},
            opset_version=13,
            dynamo=False,
        )
    return file.getvalue()


def encoder_to_onnx(module: nn.Module) -> bytes:
    """Export a network that takes aligned faces."""
    return to_onnx(module, {"crops": torch.zeros(2, CROP_PX, CROP_PX, 3, dtype=torch.uint8)}, ["vectors"])
