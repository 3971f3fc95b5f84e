"""The project's own networks: a MobileFaceNet (Chen et al., 2018) for identity, and one for kinship, age and gender.

Both start from Yang Liu's checkpoint in the facesdk package. Both take aligned RGB faces, [N, 112, 112, 3] in 0..255.
"""

import copy
from pathlib import Path

import torch
from torch import Tensor, nn

from famtag.vision.models.checkpoints import load_checkpoint

FACESDK_SHA256 = "90a00ba1d8b0b688af3deb731ed53dca582e6106805d1bc3cfdef55f570493f4"  # of its model.pt
DIMENSIONS = 128
OLDEST = 100  # years
FORK = 10  # bottlenecks before the branch for age and gender; tuning them for kinship gains nothing

# Channels out, widening factor and stride of each bottleneck.
BOTTLENECKS = [(64, 2, 2), *[(64, 2, 1)] * 4, (128, 4, 2), *[(128, 2, 1)] * 6, (128, 4, 2), *[(128, 2, 1)] * 2]


def convolution(inputs: int, outputs: int, size: int = 1, stride: int = 1, *, limit: bool = False) -> nn.Sequential:
    """A pointwise convolution, or a depthwise one if it is wider and keeps its channels; then batch normalisation."""
    groups = inputs if size > 1 and inputs == outputs else 1
    layers = nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding=int(size == 3), groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
    )
    return layers.append(nn.ReLU6(inplace=True)) if limit else layers


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, outputs: int, widening: int, stride: int) -> None:
        super().__init__()
        wide = inputs * widening
        self.layers = nn.Sequential(
            convolution(inputs, wide, limit=True),
            convolution(wide, wide, 3, stride, limit=True),
            convolution(wide, outputs),
        )
        self.residual = stride == 1

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.layers(x)
        return x + y if self.residual else y


class FaceNetwork(nn.Module):
    """Faces to embeddings, not normalised."""

    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1), persistent=False)
        self.register_buffer("deviation", 255 * torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1), persistent=False)
        self.stem = nn.Sequential(
            convolution(3, 64, 3, 2, limit=True),
            convolution(64, 64, 3).append(nn.ReLU(inplace=True)),
            convolution(64, 64).append(nn.ReLU(inplace=True)),
        )
        widths = [64, *(outputs for outputs, _, _ in BOTTLENECKS)]
        self.blocks = nn.Sequential(*(Bottleneck(w, *block) for w, block in zip(widths, BOTTLENECKS, strict=False)))
        self.widen = convolution(128, 512, limit=True)
        self.gather = convolution(512, 512, 7)
        self.project = nn.Sequential(nn.Conv2d(512, DIMENSIONS, 1), nn.BatchNorm2d(DIMENSIONS), nn.Flatten())

    def begin(self, crops: Tensor) -> Tensor:
        """The feature maps at the fork."""
        maps: Tensor = self.blocks[:FORK](self.stem((crops.permute(0, 3, 1, 2).float() - self.mean) / self.deviation))
        return maps

    def finish(self, maps: Tensor) -> Tensor:
        embeddings: Tensor = self.project(self.gather(self.widen(self.blocks[FORK:](maps))))
        return embeddings

    def forward(self, crops: Tensor) -> Tensor:
        return self.finish(self.begin(crops))

    def freeze(self, depth: int) -> None:
        """Keep the stem and the first `depth` bottlenecks as they are."""
        self.stem.requires_grad_(False)
        self.blocks[:depth].requires_grad_(False)


def starting_network(checkpoint: Path) -> FaceNetwork:
    """Load facesdk's model.pt, whose layers have other names than ours."""
    theirs = load_checkpoint(checkpoint, FACESDK_SHA256)
    order = ["conv1", "dw_conv.depthwise", "dw_conv.bn1", "dw_conv.pointwise", "dw_conv.bn2"]
    order += ["features", "conv2", "gdconv", "conv3", "bn"]
    values = [value for part in order for name, value in theirs.items() if name.startswith(f"{part}.")]
    network = FaceNetwork()
    network.load_state_dict(dict(zip(network.state_dict(), values, strict=True)))
    return network.eval()


class TraitsNetwork(nn.Module):
    """Faces to the kin vector, then the age in years, then the probability of being female.

    The kin vector's length, 0..1, is how clearly the face shows its owner, so a mean over faces is weighted by quality.
    Kin tuning teaches the last layers to ignore age, gender and quality, so those have a branch of their own.
    """

    def __init__(self, identity: FaceNetwork) -> None:
        super().__init__()
        self.trunk = copy.deepcopy(identity)
        self.branch = copy.deepcopy(nn.Sequential(*identity.blocks[FORK:], identity.widen)).requires_grad_()
        self.head = nn.Linear(512, 3)

    def direction(self, maps: Tensor) -> Tensor:
        embeddings = self.trunk.finish(maps).float()
        return embeddings / embeddings.square().sum(1, keepdim=True).sqrt()  # onnx2torch cannot read `normalize`

    def looks(self, maps: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The age in years, the log-odds of being female, and the clarity."""
        age, female, clarity = self.head(self.branch(maps).mean((2, 3))).float().split(1, dim=1)
        return OLDEST * torch.sigmoid(age - 1), female, torch.sigmoid(clarity + 1)

    def forward(self, crops: Tensor) -> Tensor:
        maps = self.trunk.begin(crops)
        age, female, clarity = self.looks(maps)
        return torch.cat([self.direction(maps) * clarity, age, torch.sigmoid(female)], dim=1)
