"""`famtag scan`, and what it leaves out: `skipped` and `excludes`."""

from collections import defaultdict
from typing import TYPE_CHECKING, Annotated

import typer

from famtag.cli.family import print_relations
from famtag.cli.options import AsJson, Device, Everything, Library, Models, ModelsDir
from famtag.cli.output import err, print_json, print_listing, progress_bar, row_limit, say
from famtag.cli.tags import print_conflicts
from famtag.services.wording import counted

if TYPE_CHECKING:
    from famtag.services.scanning.scan import ScanResult

app = typer.Typer()

EXAMPLES_PER_REASON = 3


@app.command("scan")
def scan_command(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="PATH", help="Folders or photos. With none, the known ones.")
    ] = None,
    again: Annotated[bool, typer.Option("--again", help="Analyse known photos anew. Names and ids are kept.")] = False,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Leave out a name, a path or a quoted wildcard, now and in later scans."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Processes to analyse with (default: one a core).")
    ] = None,
    library: Library = None,
    models: Models = None,
    models_dir: ModelsDir = None,
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """Find the faces in your photos and group them into people.

    Stop it at any time: the next scan carries on from there. Photos are only read.

    Example: famtag scan ~/Photos --exclude Screenshots --exclude "*.gif"
    """
    from famtag.services.scanning.scan import scan

    try:
        with progress_bar() as progress:
            result = scan(
                paths or [],
                again=again,
                exclude=exclude or [],
                workers=workers,
                library=library,
                models=models,
                models_dir=models_dir,
                device=device,
                progress=progress,
            )
    except KeyboardInterrupt:
        err.print("Stopped. What was done is saved, and `famtag scan` carries on from there.")
        raise
    if as_json:
        print_json(result)
    else:
        print_summary(result)


@app.command("skipped")
def skipped_command(everything: Everything = False, library: Library = None, as_json: AsJson = False) -> None:
    """List the files and folders that scans left out, with the reason.

    Example: famtag skipped --all
    """
    from famtag.services.scanning.skipping import skipped

    limit = row_limit(everything or as_json)
    files = skipped(limit=limit, library=library)
    if as_json:
        print_json(files)
    elif files:
        print_listing(("Reason", "Path"), [(one.reason, one.path) for one in files], limit)
    else:
        err.print("Nothing was skipped.")


@app.command("excludes")
def excludes_command(
    drop: Annotated[list[str] | None, typer.Option(metavar="PATTERN", help="Stop excluding this.")] = None,
    library: Library = None,
    as_json: AsJson = False,
) -> None:
    """List the patterns that `scan --exclude` has remembered, or drop some.

    Example: famtag excludes --drop Screenshots
    """
    from famtag.services.scanning.skipping import excludes

    patterns = excludes(drop=drop or [], library=library)
    if drop:
        err.print("Dropped. `famtag scan` takes in what was left out.")
    if as_json:
        print_json(patterns)
    elif patterns:
        say("\n".join(patterns))
    else:
        err.print("Nothing is excluded. `famtag scan --exclude PATTERN` adds a pattern.")


def print_summary(result: "ScanResult") -> None:
    recognised = f", and recognised {result.recognised:,} moved or copied" if result.recognised else ""
    say(f"Analysed {counted(result.analysed, 'photo')} with {result.models}{recognised}.")
    offline = f" ({result.offline:,} offline)" if result.offline else ""
    say(
        f"The library holds {counted(result.photos, 'photo')}{offline}, {counted(result.faces, 'face')}"
        f" and {counted(result.people, 'person', 'people')}."
    )
    if result.imported:
        say(f"Named {counted(result.imported, 'face')} from other programs' tags.")
    print_conflicts(result.conflicts, "not followed")
    by_reason = defaultdict(list)
    for one in result.skipped:
        by_reason[one.reason].append(one.path)
    for reason, paths in sorted(by_reason.items(), key=lambda item: -len(item[1])):
        say(f"\nSkipped {len(paths):,}: {reason}")
        for path in paths[:EXAMPLES_PER_REASON]:
            say(f"  {path}")
        if len(paths) > EXAMPLES_PER_REASON:
            say(f"  and {len(paths) - EXAMPLES_PER_REASON:,} more, which `famtag skipped` lists")
    if result.proposals:
        say("\nThe likeliest relations, as suggestions:")
        print_relations(result.proposals)
    steps = _next_steps(result)
    say("\nNext:")
    for command, purpose in steps.items():
        say(f"  {command:<{max(map(len, steps))}}  {purpose}")


def _next_steps(result: "ScanResult") -> dict[str, str]:
    if not result.faces:
        return {"famtag scan FOLDER": "add photos with faces"}
    steps = {"famtag review": "name people and confirm the family, in your browser"}
    if who := result.next_to_name:
        steps[f"famtag show {who}"] = "see who is photographed most and has no name"
    if result.proposals:
        steps["famtag tree"] = "see how everyone may fit together"
    return steps
