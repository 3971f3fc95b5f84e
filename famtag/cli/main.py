"""The `famtag` command: gathers the commands, and prints errors and notices in one place."""

import atexit
import gc
import io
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
from famtag.cli.help import use_plain_help
from famtag.cli.options import Device, Library, Models, ModelsDir
from famtag.cli.output import NoticeHandler, print_error
from famtag.errors import FamtagError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for group in (scan, review, listings, show, kin, family, identity, edits, exchange, models, backup, doctor, training):
    app.add_typer(group.app)
use_plain_help(app)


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
    """Turn a folder of family photos into people and a family tree, on your own machine.

    Scan your photos, then run `famtag review`. `famtag COMMAND --help` explains a command.

    Example: famtag scan ~/Photos
    """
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
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows gives a pipe a code page that lacks most letters
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    # Left to itself on Windows, Typer expands wildcards as well as ~, even the quoted "*.gif" of --exclude.
    arguments = [os.path.expanduser(one) if os.name == "nt" else one for one in sys.argv[1:]]  # noqa: PTH111
    try:
        app(arguments, prog_name="famtag")
    finally:
        try:
            sys.stdout.flush()
        except OSError:  # what is left must go somewhere, or Python tries again at exit and complains
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise
