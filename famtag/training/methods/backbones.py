"""The networks that embed faces for a preset, by name."""

from importlib.util import find_spec

import onnx
import onnx2torch
import torch
from torch import Tensor, nn
from torch.nn import functional

from famtag.errors import FamtagError, lines_of
from famtag.kinship.model import load_kin_model
from famtag.settings import PathLike
from famtag.training.fitting import half_precision
from famtag.vision.models.to_onnx import encoder_to_onnx
from famtag.vision.models.weights import embedder_onnx
from famtag.vision.packs import PACKS
from famtag.vision.results import CROP_PX

KIN = "kin"
TIMM = "timm/"


class Backbone(nn.Module):
    """Aligned faces to unit vectors. It stays in eval mode, so fine-tuning keeps its batch-norm statistics."""

    def __init__(self, network: nn.Module, *, unused: int = 0) -> None:
        """`unused` outputs, at the end, are no part of the embedding."""
        super().__init__()
        self.network = network.eval()
        self.dimensions: int = network(torch.zeros(2, CROP_PX, CROP_PX, 3)).shape[1] - unused

    def forward(self, crops: Tensor) -> Tensor:
        with half_precision(crops.device):
            vectors: Tensor = self.network(crops)[:, : self.dimensions].float()
        length: Tensor = vectors.norm(dim=1, keepdim=True)  # onnx2torch cannot read what `normalize` exports
        return vectors / length


class TimmNetwork(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, name: str) -> None:
        import timm

        super().__init__()
        self.model: nn.Module = timm.create_model(name, pretrained=True, num_classes=0, exportable=True)
        config = vars(self.model)["pretrained_cfg"]
        self.size = config["input_size"][1:] if config.get("fixed_input_size") else None
        self.register_buffer("mean", 255 * torch.tensor(config["mean"]).view(3, 1, 1))
        self.register_buffer("deviation", 255 * torch.tensor(config["std"]).view(3, 1, 1))

    def forward(self, crops: Tensor) -> Tensor:
        planes = (crops.permute(0, 3, 1, 2).float() - self.mean) / self.deviation
        features: Tensor = self.model(
            functional.interpolate(planes, self.size, mode="bilinear") if self.size else planes
        )
        return features


def is_precomputed(name: str) -> bool:
    return name.lower().endswith(".npz")


def load_backbone(name: str, models_dir: PathLike | None) -> Backbone:
    if name == KIN:
        shipped = load_kin_model()
        return Backbone(_from_onnx(shipped.encoder), unused=2 * shipped.card.looks)
    if name in PACKS:
        return Backbone(_from_onnx(embedder_onnx(PACKS[name], models_dir)))
    if name.startswith(TIMM):
        return _from_timm(name)
    raise FamtagError(
        f"There is no backbone called {name!r}.",
        hint=f"Choose from {', '.join([KIN, *PACKS])}, {TIMM}NAME for a timm model, or an .npz file of embeddings.",
    )


def _from_onnx(network: bytes) -> nn.Module:
    module: nn.Module = onnx2torch.convert(onnx.load_from_string(network))
    return module


def _from_timm(name: str) -> Backbone:
    if not find_spec("timm"):
        raise FamtagError(f"The backbone {name} needs timm.", hint="Install famtag[timm].")
    try:
        backbone = Backbone(TimmNetwork(name.removeprefix(TIMM)))
        encoder_to_onnx(backbone)  # so that one that cannot be saved fails now, not after training
    except Exception as error:  # from the hub, timm or the exporter
        raise FamtagError(
            f"Cannot use the backbone {name}: {lines_of(error)[0]}",
            hint="Give a name like timm/resnet50.a1_in1k. Its weights come from the Hugging Face hub on first use.",
        ) from error
    return backbone
