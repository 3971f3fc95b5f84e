"""The `famtag` command: gathers the commands, and prints errors and notices in one place."""

import atexit
import gc
import logging
import os
import sys
from typing import Annotated

import typer

from famtag.cli import (
    backup,
    crash,
    doctor,
    edits,
    exchange,
    family,
    identity,
    kin,
    listings,
    models,
    review,
    scan,
    show,
    training,
)
from famtag.cli.options import Device, Library, Models, ModelsDir
from famtag.cli.output import NoticeHandler, print_error
from famtag.errors import FamtagError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
for group in (scan, review, listings, show, kin, family, identity, edits, exchange, models, backup, doctor, training):
    app.add_typer(group.app)


def print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"famtag {version('famtag')}")
        raise typer.Exit


@app.callback()
def shared_options(
    library: Library = None,
    models: Models = None,
    models_dir: ModelsDir = None,
    device: Device = None,
    version: Annotated[bool, typer.Option("--version", callback=print_version, help="Print the version.")] = False,
) -> None:
    """Turn a folder of family photos into people and their likely relatives, on your own machine."""
    given = {"LIBRARY": library, "MODELS": models, "MODELS_DIR": models_dir, "DEVICE": device}
    os.environ.update({f"FAMTAG_{name}": str(value) for name, value in given.items() if value})


def main() -> None:
    # Looking for cycles among freshly imported modules, and again at exit, is a fifth of a quick command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    logger = logging.getLogger("famtag")
    logger.setLevel(logging.INFO)
    logger.handlers, logger.propagate = [NoticeHandler()], False
    try:
        _run()
    except FamtagError as error:
        print_error(error)
        sys.exit(1)
    except BrokenPipeError:  # as after `famtag people | head`
        sys.exit(1)
    except Exception as error:
        print_error(crash.explained(error))
        sys.exit(1)


def _run() -> None:
    try:
        app(prog_name="famtag")
    finally:
        try:
            sys.stdout.flush()
        except OSError:  # what is left must go somewhere, or Python tries again at exit and complains
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise
