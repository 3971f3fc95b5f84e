"""Training the two networks, on all families or without one fold of them."""

import copy
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from famtag.training.augment import as_found
from famtag.training.families import Families, load_crops
from famtag.training.fitting import apply
from famtag.training.shipped import sources
from famtag.training.shipped.looks import tune_looks
from famtag.training.shipped.network import FaceNetwork, TraitsNetwork, starting_network
from famtag.training.shipped.tuning import Run, tune_identity, tune_kinship
from famtag.vision.models.to_onnx import encoder_to_onnx

FOLDS = 3
IDENTITY_STEPS, KIN_STEPS, LOOKS_STEPS = 2000, 800, 1500
KIN_RUNS = 3  # whose weights are averaged


def run_folder(work: Path, fold: int | None) -> Path:
    return work / ("all" if fold is None else f"fold{fold}")


def train_networks(work: Path, start: Path, fold: int | None, device: str) -> None:
    """Write identity.onnx and encoder.onnx; for a fold, also what they make of the families that they never saw."""
    folder, everyone = run_folder(work, fold), sources.families(work)
    folder.mkdir(exist_ok=True)
    data, held_out = (everyone, None) if fold is None else list(everyone.folds(FOLDS))[fold]
    crops = torch.from_numpy(load_crops(everyone.paths)).to(device)

    identity = starting_network(start).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    tune_identity(identity, data, crops, Run(IDENTITY_STEPS, 2e-4, 0, folder / "identity.pt"))
    traits = _averaged_kin_runs(identity, data, crops, folder)
    dated, ages = sources.dated_faces(work)
    run = Run(LOOKS_STEPS, 1e-3, 0, folder / "looks.pt")
    tune_looks(traits, data, crops, torch.from_numpy(dated).to(device), ages, run)

    (folder / "identity.onnx").write_bytes(encoder_to_onnx(identity))
    (folder / "encoder.onnx").write_bytes(encoder_to_onnx(traits))
    if held_out:
        torch.manual_seed(0)
        clean = crops[torch.from_numpy(held_out.faces)]
        views = (clean, torch.cat([as_found(part, strength=2) for part in clean.split(256)]))
        found, embedded = ([apply(network, view) for view in views] for network in (traits, identity))
        np.savez(folder / "held-out.npz", traits=np.array(found, np.float16), identity=np.array(embedded, np.float16))


def _averaged_kin_runs(identity: FaceNetwork, data: Families, crops: Tensor, folder: Path) -> TraitsNetwork:
    torch.manual_seed(0)
    start = TraitsNetwork(identity).to(crops.device).eval()
    average = torch.optim.swa_utils.AveragedModel(start)
    for seed in range(KIN_RUNS):
        network = copy.deepcopy(start)
        tune_kinship(network, data, crops, Run(KIN_STEPS, 2e-4, seed, folder / f"kin{seed}.pt"))
        average.update_parameters(network)
    start.load_state_dict(average.module.state_dict())
    return start
