"""facenet-pytorch's networks as ONNX. This imports torch, so it runs once, in a child process."""

from pathlib import Path
from tempfile import TemporaryDirectory

import facenet_pytorch
import torch
from facenet_pytorch import InceptionResnetV1, ONet, PNet, RNet
from torch import nn

from famtag.errors import FamtagError, lines_of
from famtag.vision.models.checkpoints import load_checkpoint
from famtag.vision.models.to_onnx import to_onnx
from famtag.vision.results import CROP_PX

FACENET_PX = 160
FACENET_URL = "https://github.com/timesler/facenet-pytorch/releases/download/v2.2.9/20180402-114759-vggface2.pt"
FACENET_SHA256 = "281cebca8662831adb987a874bdcb36e73f5b1c6dc5ee5878f305e985625d99b"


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
        _export(_stage(PNet), 64, ["offsets", "odds"], any_size=True),
        _export(_stage(RNet), 24, ["offsets", "odds"]),
        _export(_stage(ONet), 48, ["offsets", "landmarks", "odds"]),
    ]


def export_facenet(checkpoint: Path | None) -> list[bytes]:
    """InceptionResnetV1, from the user's checkpoint or else from facenet-pytorch's release."""
    network = InceptionResnetV1()
    try:
        with TemporaryDirectory() as folder:
            download = Path(folder, "download.pt")
            if not checkpoint:
                torch.hub.download_url_to_file(FACENET_URL, str(download), FACENET_SHA256, progress=False)
            weights = load_checkpoint(checkpoint or download, FACENET_SHA256)
        network.load_state_dict({name: value for name, value in weights.items() if "logits" not in name})
    except Exception as error:  # from the network, the unpickler or torch
        raise FamtagError(
            f"Cannot load the facenet weights from {checkpoint or 'GitHub'}: {lines_of(error)[0]}",
            hint="Put 20180402-114759-vggface2.pt, from facenet-pytorch's releases, in the --models-dir folder.",
        ) from error
    enlarge = nn.Upsample(size=FACENET_PX, mode="bilinear")
    return [_export(FromPixels(enlarge, network), CROP_PX, ["embedding"])]


def _stage(kind: type[nn.Module]) -> nn.Module:
    """facenet-pytorch cannot load its own old files with a recent torch. They are as safe as its code."""
    network = kind(pretrained=False)
    file = Path(facenet_pytorch.__file__).parent / "data" / f"{kind.__name__.lower()}.pt"
    network.load_state_dict(torch.load(file, weights_only=False))
    return FromPixels(network)


def _export(network: nn.Module, side: int, outputs: list[str], *, any_size: bool = False) -> bytes:
    sides = {"pixels": {1: "H", 2: "W"}} | {name: {2: "rows", 3: "columns"} for name in outputs}
    example = torch.zeros(2, side, side, 3, dtype=torch.uint8)
    return to_onnx(network, {"pixels": example}, outputs, free_axes=sides if any_size else None)
