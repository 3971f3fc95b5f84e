"""The shipped comparator: eleven experts that correct a strong similarity, and the attention that names the relation.

A network that reads whole embeddings memorises a few hundred families. This one reads a few numbers about a pair,
and learns them from families that the encoder was not tuned on.
"""

import numpy as np
import torch
from torch import Tensor, nn

from famtag.kinship.profiles import AGREEMENT, BEST_FACES
from famtag.training.methods.experts import Attention, Experts
from famtag.vision.results import Floats
from famtag.vision.vectors import unit

BROAD_AXES = 4  # the kin vectors' first principal axes, along which whole populations differ
USUAL_LIKENESS = (1.0, 0.0, 9.0, 2.0)  # inputs near zero are learnt faster
SMUDGE, CLEAR = 0.3, 0.6  # the clarity of one face
WIDTH = 16
LIKENESS, CONTEXT, LOOKS = 4, 3, 10


class Comparator(nn.Module):
    """The experts see neither age, gender nor who comes first, so a pair loses nothing by fitting its code badly."""

    centre: Tensor
    axes: Tensor
    usual: Tensor

    def __init__(self, traits: Floats) -> None:
        """`traits` is a sample of faces, which sets the axes."""
        super().__init__()
        directions = unit(traits[:, :-2])
        axes = np.linalg.eigh(np.cov(directions.T)).eigenvectors[:, -BROAD_AXES:]
        self.register_buffer("centre", torch.tensor(directions.mean(axis=0)))
        self.register_buffer("axes", torch.tensor(axes, dtype=torch.float32))
        self.register_buffer("usual", torch.tensor(USUAL_LIKENESS))
        self.similarity = nn.Linear(LIKENESS, 1)
        self.scale_and_shift = nn.Linear(CONTEXT, 2)  # for how clear and how many the faces are
        self.experts = Experts(CONTEXT + 1, width=WIDTH, dropout=0)
        self.attention = Attention(LOOKS + CONTEXT + 1, width=4 * WIDTH, dropout=0)
        for weights in (self.experts.weight, *self.scale_and_shift.parameters()):
            nn.init.zeros_(weights)

    def forward(self, a: Tensor, b: Tensor, faces: Tensor) -> tuple[Tensor, Tensor]:
        (x, clarity_a), (y, clarity_b) = self._centred(a), self._centred(b)
        # What the two share and how unusual they are: in all, and along the broad axes.
        spaces = ((x, y), (x @ self.axes, y @ self.axes))
        likeness = [10 * _dot(p, q) for p, q in spaces] + [5 * (_dot(p, p) + _dot(q, q)) for p, q in spaces]
        few_a, few_b = (1 / faces.clamp(1, BEST_FACES).sqrt()).split(1, dim=1)
        context = torch.cat([6 * clarity_a * clarity_b - 3, few_a + few_b - 1.5, 2 * few_a * few_b - 1], dim=1)
        scale, shift = self.scale_and_shift(context).split(1, dim=1)
        evidence = self.similarity(torch.cat(likeness, dim=1) - self.usual) * scale.exp() + shift
        summary = torch.cat([context, evidence.detach() / 3], dim=1)  # the rest reads the evidence without bending it
        experts = (evidence + self.experts(summary)) * _trust(clarity_a, few_a) * _trust(clarity_b, few_b)
        return experts, self.attention(torch.cat([_looks(a), _looks(b), summary], dim=1))

    def _centred(self, traits: Tensor) -> tuple[Tensor, Tensor]:
        """The kin vector's direction, from the average face's, and its clarity."""
        vectors = traits[:, :-2]
        clarity = _dot(vectors, vectors).sqrt()
        return vectors / clarity - self.centre, clarity


def _dot(x: Tensor, y: Tensor) -> Tensor:
    return (x * y).sum(dim=1, keepdim=True)


def _trust(clarity: Tensor, few: Tensor) -> Tensor:
    """Faces that are mere smudges all look alike, and training has too few such pairs to learn that."""
    each = clarity / (AGREEMENT + (1 - AGREEMENT) * few * few).sqrt()
    return ((each - SMUDGE) / (CLEAR - SMUDGE)).clamp(0.1, 1)


def _looks(traits: Tensor) -> Tensor:
    age, female = traits[:, -2:-1], traits[:, -1:]
    odds = ((female + 0.01) / (1.01 - female)).log()
    return torch.cat([age / 15 - 2, (age + 2).log() - 3, (-age / 8).exp(), 4 * female - 2, odds / 2], dim=1)
