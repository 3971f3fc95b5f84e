"""Options that several commands share. `famtag.settings` applies the environment and the defaults."""

from pathlib import Path
from typing import Annotated

import typer

from famtag.cli import completion
from famtag.settings import DEVICES

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Library = Annotated[
    Path | None, typer.Option("--library", metavar="FOLDER", help="The library's folder (or FAMTAG_LIBRARY).")
]
Models = Annotated[
    str | None,
    typer.Option(
        "--models", metavar="PACK", help="The model pack (or FAMTAG_MODELS).", autocompletion=completion.packs
    ),
]
ModelsDir = Annotated[
    Path | None, typer.Option("--models-dir", metavar="FOLDER", help="A folder of model files (or FAMTAG_MODELS_DIR).")
]
Device = Annotated[
    str | None,
    typer.Option(
        "--device", help="auto, cpu, cuda or mps (or FAMTAG_DEVICE).", autocompletion=completion.one_of(DEVICES)
    ),
]
Everything = Annotated[bool, typer.Option("--all", help="List everything, not only the first screenful.")]
