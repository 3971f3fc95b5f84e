"""`famtag backup` and `famtag restore`."""

from pathlib import Path
from typing import Annotated

import typer

from famtag.cli.options import AsJson, Library
from famtag.cli.output import print_json, say

app = typer.Typer()


@app.command("backup")
def backup_command(
    target: Annotated[
        Path | None, typer.Argument(help="A folder, or a new file such as family.sqlite (default: in the library).")
    ] = None,
    library: Library = None,
    as_json: AsJson = False,
) -> None:
    """Copy the library, with every name and decision, to one file.

    It works during a scan.

    Example: famtag backup ~/Backups
    """
    from famtag.services.upkeep.backup import backup

    made = backup(target, library=library)
    if as_json:
        print_json(made)
    else:
        say(f"Backed up to {made.path} ({made.bytes / 1e6:,.1f} MB). `famtag restore FILE` puts it back.")


@app.command("restore")
def restore_command(
    file: Annotated[Path, typer.Argument(help="A file that `famtag backup` wrote.")],
    library: Library = None,
    as_json: AsJson = False,
) -> None:
    """Put a backup in the library's place.

    The library that was there is kept.

    Example: famtag restore family.sqlite
    """
    from famtag.services.upkeep.backup import restore

    done = restore(file, library=library)
    if as_json:
        print_json(done)
        return
    say(f"Restored the library in {done.library}. `famtag scan` adds the photos that have come since.")
    if done.replaced:
        say(f"The one that it replaced is in {done.replaced}, which `famtag restore` takes too.")
