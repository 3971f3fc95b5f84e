"""A training loop that is seeded and resumable, and what it takes to run on any device."""

import io
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.optim import Optimizer

from famtag.files import write_atomically
from famtag.settings import requested_device
from famtag.vision.results import Floats
from famtag.vision.runtimes.torch_device import require

CHECKPOINT_SECONDS = 60


def fit(
    module: nn.Module,
    optimiser: Optimizer,
    loss_at: Callable[[int, np.random.Generator], Tensor],
    *,
    steps: int,
    schedule: Callable[[int], float],
    seed: int,
    checkpoint: Path | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> None:
    """Take `steps` steps on `loss_at(step, rng)`, with the optimiser's rates multiplied by `schedule(step)`.

    Each step's randomness depends on the seed and the step alone, so a run that is resumed from `checkpoint` ends
    as an undisturbed one does.
    """
    rates, done, saved_at = [group["lr"] for group in optimiser.param_groups], 0, time.monotonic()
    if checkpoint and checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        module.load_state_dict(state["module"])
        optimiser.load_state_dict(state["optimiser"])
        done = state["done"]
    for step in range(done, steps):
        rng = np.random.default_rng([seed, step])
        torch.manual_seed(rng.integers(2**63))
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * schedule(step)
        optimiser.zero_grad()
        loss_at(step, rng).backward()
        optimiser.step()
        if checkpoint and (step + 1 == steps or time.monotonic() - saved_at > CHECKPOINT_SECONDS):
            file = io.BytesIO()
            torch.save({"module": module.state_dict(), "optimiser": optimiser.state_dict(), "done": step + 1}, file)
            write_atomically(checkpoint, file.getvalue())
            saved_at = time.monotonic()
        if progress:
            progress(step + 1, steps)


def one_cycle(steps: int) -> Callable[[int], float]:
    """Up in a straight line for a tenth of the run, then down along a cosine."""
    return lambda step: min(10 * (step + 1) / steps, (1 + float(np.cos(np.pi * step / steps))) / 2)


def torch_device(chosen: str | None) -> torch.device:
    device = requested_device(chosen)
    if device == "auto":
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    require(device)
    return torch.device(device)


def beside(values: NDArray[Any], tensor: Tensor) -> Tensor:
    """On that tensor's device, without waiting for the device to finish its work."""
    return torch.from_numpy(np.ascontiguousarray(values)).to(tensor.device, non_blocking=tensor.is_cuda)


def half_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda")


@torch.no_grad()
def apply(network: Callable[[Tensor], Tensor], crops: Tensor, batch: int = 256) -> Floats:
    """A network's output for every face."""
    return torch.cat([network(part).float() for part in crops.split(batch)]).cpu().numpy()
