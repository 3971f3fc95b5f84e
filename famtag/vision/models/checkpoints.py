"""Other people's torch checkpoints."""

import hashlib
import io
from pathlib import Path

import torch
from torch import Tensor


def load_checkpoint(file: Path, published_sha256: str) -> dict[str, Tensor]:
    """Recent releases of torch read a file from before 1.6 only as a pickle, which could run code.

    So the published file is read that way, and any other for its tensors alone.
    """
    data = file.read_bytes()
    is_published = hashlib.sha256(data).hexdigest() == published_sha256
    return dict(torch.load(io.BytesIO(data), map_location="cpu", weights_only=not is_published))
