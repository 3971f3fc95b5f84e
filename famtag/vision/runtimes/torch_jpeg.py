"""Decoding JPEGs on a GPU that has hardware for it."""

import warnings
from collections.abc import Sequence

import torch
import torchvision

from famtag.vision.results import Pixels
from famtag.vision.runtimes.torch_device import Gatherer, fetched

warnings.filterwarnings("ignore", "The given buffer is not writable")


def has_jpeg_hardware(device: str) -> bool:
    """The A100, and every card from Ada on. Others decode on one core, which is slower than the workers' threads."""
    if device != "cuda" or not hasattr(torchvision.io, "decode_jpeg"):  # deprecated in 0.29, and due to be removed
        return False
    generation = torch.cuda.get_device_capability()
    return generation == (8, 0) or generation >= (8, 9)


class TorchJpeg:
    def __init__(self, device: str) -> None:
        self._device = device
        self._gatherer = Gatherer(self.decode_all)

    def __call__(self, data: bytes, reduction: int) -> Pixels | None:
        try:
            return self._gatherer.ask((data, reduction))
        except RuntimeError:  # a file in the batch that the GPU refuses, or too little memory
            return None

    def decode_all(self, files: Sequence[tuple[bytes, int]]) -> list[Pixels]:
        encoded = [torch.frombuffer(data, dtype=torch.uint8) for data, _ in files]
        decoded = torchvision.io.decode_jpeg(encoded, torchvision.io.ImageReadMode.RGB, self._device)
        return fetched(map(_reduced, decoded, (reduction for _, reduction in files)), self._device)


def _reduced(planes: torch.Tensor, reduction: int) -> torch.Tensor:
    """libjpeg's reduced decoding gives the mean of each square too, and the same size."""
    if reduction > 1:
        planes = torch.nn.functional.avg_pool2d(planes.half(), reduction, ceil_mode=True).round_()
    return planes.permute(1, 2, 0).to(torch.uint8).contiguous()
