"""facenet-pytorch's networks as ONNX. This imports torch, so it runs once, in a child process."""

from pathlib import Path

import torch
from facenet_pytorch import InceptionResnetV1, ONet, PNet, RNet
from torch import nn

from famtag.errors import FamtagError, lines_of
from famtag.vision.models.to_onnx import to_onnx
from famtag.vision.results import CROP_PX

FACENET_PX = 160


class FromPixels(nn.Module):
    """Feeds a network from uint8 RGB, channels last."""

    def __init__(self, *steps: nn.Module) -> None:
        super().__init__()
        self.steps = nn.Sequential(*steps)

    def forward(self, pixels: torch.Tensor) -> object:
        return self.steps((pixels.float().permute(0, 3, 1, 2) - 127.5) / 128)


def export_mtcnn() -> list[bytes]:
    """The proposal, refining and output networks."""
    return [
        _export(FromPixels(PNet()), 64, ["offsets", "odds"], any_size=True),
        _export(FromPixels(RNet()), 24, ["offsets", "odds"]),
        _export(FromPixels(ONet()), 48, ["offsets", "landmarks", "odds"]),
    ]


def export_facenet(checkpoint: Path | None) -> list[bytes]:
    """InceptionResnetV1, from the user's checkpoint or else from facenet-pytorch's own download."""
    try:
        network = InceptionResnetV1(pretrained=None if checkpoint else "vggface2")
        if checkpoint:
            weights = torch.load(checkpoint, map_location="cpu", weights_only=True)
            network.load_state_dict({name: value for name, value in weights.items() if "logits" not in name})
    except Exception as error:  # from the network, the unpickler or torch
        raise FamtagError(
            f"Cannot load the facenet weights from {checkpoint or 'GitHub'}: {lines_of(error)[0]}",
            hint="Put 20180402-114759-vggface2.pt, from facenet-pytorch's releases, in the --models-dir folder.",
        ) from error
    enlarge = nn.Upsample(size=FACENET_PX, mode="bilinear")
    return [_export(FromPixels(enlarge, network), CROP_PX, ["embedding"])]


def _export(network: nn.Module, side: int, outputs: list[str], *, any_size: bool = False) -> bytes:
    sides = {"pixels": {1: "H", 2: "W"}} | {name: {2: "rows", 3: "columns"} for name in outputs}
    example = torch.zeros(2, side, side, 3, dtype=torch.uint8)
    return to_onnx(network, {"pixels": example}, outputs, free_axes=sides if any_size else None)
