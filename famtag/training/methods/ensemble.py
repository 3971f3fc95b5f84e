"""Fitted members as the two networks of a kin model. One member with no test-time copies is the smallest ensemble."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from famtag.training.augment import grey
from famtag.training.methods.backbones import Backbone
from famtag.training.methods.members import Member
from famtag.vision.models.to_onnx import to_onnx

COPIES = 3
SUREST = 30.0  # log-odds; keeps the logarithm of a mean probability finite


def _backbones(members: Sequence[Member]) -> dict[Backbone | None, int]:
    """Each backbone's dimensions. Members on a frozen backbone share it."""
    return {member.backbone: member.dimensions for member in members}


class Encoder(nn.Module):
    """Faces to traits: for each backbone, the embedding of each copy."""

    def __init__(self, members: Sequence[Member], *, copies: bool) -> None:
        super().__init__()
        self.backbones, self.copies = nn.ModuleList(filter(None, _backbones(members))), copies

    def forward(self, crops: Tensor) -> Tensor:
        faces = crops.float()
        if self.copies:
            recoloured = (0.6 * (faces + grey(faces))).clamp(0, 255)  # paler and brighter
            faces = torch.cat([faces, faces.flip(2), recoloured])
        count = COPIES if self.copies else 1
        by_copy = (backbone(faces).reshape(count, -1, backbone.dimensions) for backbone in self.backbones)
        return torch.cat([vectors.transpose(0, 1).flatten(1) for vectors in by_copy], dim=1)


class Comparator(nn.Module):
    """The mean probability over members, heads and copies, as log-odds; then `scale` times its lead on `threshold`."""

    def __init__(self, members: Sequence[Member], *, copies: bool) -> None:
        super().__init__()
        self.heads = nn.ModuleList(member.heads for member in members)
        self.attentions = nn.ModuleList(member.attention for member in members)
        self.width, spans = 0, {}
        for backbone, size in _backbones(members).items():
            starts = range(self.width, self.width + size * (COPIES if copies else 1), size)
            spans[backbone], self.width = [slice(start, start + size) for start in starts], starts.stop
        self.spans = [spans[member.backbone] for member in members]
        self.threshold, self.scale = 0.0, 1.0

    def forward(self, a: Tensor, b: Tensor, faces: Tensor) -> tuple[Tensor, Tensor]:
        votes, attentions = [], []
        for heads, attention, spans in zip(self.heads, self.attentions, self.spans, strict=True):
            for span in spans:
                x, y = (functional.normalize(side[:, span]) * (span.stop - span.start) ** 0.5 for side in (a, b))
                votes += [head(x, y) for head in heads.children()]
                attentions.append(attention(x, y))
        odds = torch.stack(votes, dim=1).clamp(-SUREST, SUREST).exp()  # ONNX Runtime's sigmoid rounds to 0 and 1
        mean = (odds / (1 + odds)).sum(dim=1).log() - (1 / (1 + odds)).sum(dim=1).log()
        unused = 0 * faces[:, :1]  # the exporter would drop an input that nothing reads
        return self.scale * (mean - self.threshold) + unused, torch.stack(attentions, dim=1).mean(dim=1)

    def onnx(self) -> bytes:
        inputs = {"a": torch.ones(2, self.width), "b": torch.ones(2, self.width), "faces": torch.ones(2, 2)}
        return to_onnx(self, inputs, ["experts", "attention"])
