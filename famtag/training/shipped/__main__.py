"""The steps that make famtag/weights. docs/model-card.md has the commands in order."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from famtag.training.fitting import torch_device
from famtag.training.shipped import head, networks, sources

app = typer.Typer(help=__doc__, no_args_is_help=True, add_completion=False)


@app.command()
def prepare(data: Path, work: Path) -> None:
    """Copy the training faces from DATA, which holds fiw-aligned, fiw and fgnet, into the folder WORK."""
    sources.prepare(data, work)


@app.command("networks")
def train_networks(
    work: Path,
    start: Annotated[Path, typer.Argument(help="model.pt from the facesdk package.")],
    fold: Annotated[int | None, typer.Option(min=0, max=networks.FOLDS - 1, help="Hold this fold out.")] = None,
    device: str = "auto",
) -> None:
    """Train the identity and kin networks. A run that was stopped carries on."""
    networks.train_networks(work, start, fold, str(torch_device(device)))


@app.command("head")
def fit_head(
    work: Path,
    out: Path,
    blend: Annotated[list[str] | None, typer.Option(help="A pack whose cosine is to be blended in.")] = None,
) -> None:
    """Fit the comparator on the folds, and write all the weights into the folder OUT."""
    out.mkdir(parents=True, exist_ok=True)
    for name, data in head.fit_head(work, blend or []).parts().items():
        (out / name).write_bytes(data)
    shutil.copy(networks.run_folder(work, None) / "identity.onnx", out)


app()
