"""Commands that bring in and take out tags, trees and decisions."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from famtag.cli import tags
from famtag.cli.options import AsJson, Device, Library, ModelsDir
from famtag.cli.output import err, print_json, printable, progress_bar, report, say
from famtag.services.wording import counted

if TYPE_CHECKING:
    from famtag.services.exchange.gedcom_import import Namesake, OpenMatch

app = typer.Typer()
export_app = typer.Typer(
    no_args_is_help=True,
    help="Write out tags, the tree, your decisions, or folders of photos.\n\nExample: famtag export xmp",
)
app.add_typer(export_app, name="export")
export_app.command("xmp")(tags.export_xmp_command)

File = Annotated[Path | None, typer.Argument(help="The file to write. Only an earlier export is ever replaced.")]
LISTED = 20


@app.command("import")
def import_command(
    file: Annotated[Path, typer.Argument(help="A GEDCOM tree, digikam4.db, or a file from `export csv` or `json`.")],
    library: Library = None,
    models_dir: ModelsDir = None,
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """Bring in a family tree, digiKam's face tags, or exported decisions.

    `famtag undo` takes it back.

    Example: famtag import family.ged
    """
    from famtag.services.exchange.decisions_import import DecisionsImported
    from famtag.services.exchange.gedcom_import import TreeImported
    from famtag.services.exchange.import_file import import_file

    ask = _Questions() if sys.stdin.isatty() and err.is_terminal and not as_json else None
    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(progress_bar()))  # a bar that was there already would hide questions
        result = import_file(
            file, ask=ask, library=library, models_dir=models_dir, device=device, progress=lambda *at: bar()(*at)
        )
    if as_json:
        print_json(result)
    elif isinstance(result, TreeImported | DecisionsImported):
        say(result.summary)
        _list("Where the file and the library differ:", result.conflicts)
        if isinstance(result, TreeImported):
            _list("These were added, but may be people whom you have already:", list(map(_open, result.open)))
    else:
        tags.print_digikam(result)


class _Questions:
    def __init__(self) -> None:
        self.enough = False

    def __call__(self, question: "OpenMatch") -> "Namesake | None":
        if self.enough:
            return None
        choices = {str(number): one for number, one in enumerate(question.candidates, 1)}
        lines = (f"  {number}. {_described(one)}" for number, one in choices.items())
        err.print(printable("\n".join([f"The file has {_described(question)}. Who is that here?", *lines])))
        answer = ""
        while answer not in (*choices, "n", "a"):
            prompt = "A number, n for someone new, or a for someone new from here on"
            answer = typer.prompt(prompt, default="n", err=True).strip().lower()
        self.enough = answer == "a"
        return choices.get(answer)


def _described(one: "Namesake") -> str:
    known = (
        one.person,
        one.born and f"born {one.born}",
        one.died and f"died {one.died}",
        counted(one.faces, "face") if one.faces else None,
        f"related to {' and '.join(one.relatives)}" if one.relatives else None,
    )
    details = ", ".join(filter(None, known))
    return f"{one.name} ({details})" if details else str(one.name)


def _open(one: "OpenMatch") -> str:
    ways = (f"\n    if {_described(other)}: famtag merge {one.person} {other.person}" for other in one.candidates)
    return _described(one) + "".join(ways)


def _list(heading: str, entries: Sequence[str]) -> None:
    if entries:
        say("\n  ".join([heading, *entries[:LISTED]]))
    if len(entries) > LISTED:
        say(f"  And {len(entries) - LISTED:,} more. To see all: `famtag undo`, then import again with --json.")


@export_app.command("gedcom")
def export_gedcom_command(file: File = None, library: Library = None, as_json: AsJson = False) -> None:
    """Write named, related and imported people, and confirmed relations, as GEDCOM 5.5.1.

    Example: famtag export gedcom family.ged
    """
    from famtag.services.exchange.gedcom_export import export_gedcom

    report(export_gedcom(file, library=library), as_json)


@export_app.command("csv")
def export_csv_command(file: File = None, library: Library = None, as_json: AsJson = False) -> None:
    """Write everything that you decided as a table, which `famtag import` reads back.

    Example: famtag export csv decisions.csv
    """
    from famtag.services.exchange.decisions_export import export_csv

    report(export_csv(file, library=library), as_json)


@export_app.command("json")
def export_json_command(file: File = None, library: Library = None, as_json: AsJson = False) -> None:
    """Write everything that you decided as JSON, which `famtag import` reads back.

    Example: famtag export json decisions.json
    """
    from famtag.services.exchange.decisions_export import export_json

    report(export_json(file, library=library), as_json)


@export_app.command("folders")
def export_folders_command(
    folder: Annotated[Path | None, typer.Argument(help="Where the people's folders go.")] = None,
    copy: Annotated[bool, typer.Option("--copy", help="Copy the photos, and do not link to them.")] = False,
    library: Library = None,
    as_json: AsJson = False,
) -> None:
    """Make a folder for each person, with the photos in which they are confirmed.

    Run it again to update them.

    Example: famtag export folders ~/People
    """
    from famtag.services.exchange.folders_export import export_folders

    with progress_bar() as progress:
        result = export_folders(folder, copy=copy, library=library, progress=progress)
    report(result, as_json)
