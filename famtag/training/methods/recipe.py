"""What each method tells the training loop."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from famtag.vision.results import Ints

# Rows that begin with two faces, to the embeddings of the first and the second. Their numbers have a variance of one.
Embed: TypeAlias = Callable[[Ints], tuple[Tensor, Tensor]]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    heads: nn.ModuleList  # each takes two embeddings, and gives the eleven relations' log-odds
    loss_at: Callable[[int, np.random.Generator], Tensor]
    steps: int
    schedule: Callable[[int], float]
    l2: float = 0.0


class Concatenated(nn.Module):
    """A network that reads two embeddings side by side."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        result: Tensor = self.network(torch.cat([x, y], dim=1))
        return result
