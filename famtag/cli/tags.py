"""`famtag export xmp`, and what is printed about tags."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from famtag.cli.options import AsJson, Library
from famtag.cli.output import print_json, progress_bar, say
from famtag.services.wording import counted

if TYPE_CHECKING:
    from famtag.services.tagging.digikam import DigikamImported
    from famtag.services.tagging.following import Conflict
    from famtag.services.tagging.xmp_export import XmpExported

MOST_LINES = 20


def export_xmp_command(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="PATH", help="Only the photos here. With none, all of them.")
    ] = None,
    suggested: Annotated[bool, typer.Option("--suggested", help="Add unconfirmed faces, marked as guesses.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be written, and write nothing.")] = False,
    library: Library = None,
    as_json: AsJson = False,
) -> None:
    """Write named faces into sidecars beside your photos, for digiKam, Immich and PhotoPrism.

    What a sidecar already holds is kept. Photos are never changed.

    Example: famtag export xmp ~/Photos/1990s --dry-run
    """
    from famtag.services.tagging.xmp_export import export_xmp

    with progress_bar() as progress:
        result = export_xmp(paths or [], suggested=suggested, dry_run=dry_run, library=library, progress=progress)
    if as_json:
        print_json(result)
    else:
        _print_exported(result)


def print_digikam(result: "DigikamImported") -> None:
    say(f"Named {counted(result.imported, 'face')} from digiKam's tags on {counted(result.photos, 'photo')}.")
    if result.not_found:
        count = counted(len(result.not_found), "tagged photo")
        _print_some(f"Left out {count}. Scan their folders, then import again:", result.not_found)
    print_conflicts(result.conflicts, "not followed")


def print_conflicts(conflicts: Sequence["Conflict"], outcome: str) -> None:
    lines = [f"{one.path}{f', face {one.face}' if one.face else ''}: {one.reason}" for one in conflicts]
    _print_some(f"{counted(len(conflicts), 'tag')} in conflict, and {outcome}:", lines)


def _print_exported(result: "XmpExported") -> None:
    sidecars = counted(len(result.written), "sidecar")
    say(
        f"{'Would write' if result.dry_run else 'Wrote'} {sidecars}; {result.unchanged:,} up to date already."
        f" Together they name {counted(result.faces, 'face')}."
    )
    if result.suggested_left_out:
        faces = counted(result.suggested_left_out, "suggested face")
        say(f"Left out {faces}: confirm them with `famtag accept`, or add --suggested.")
    if result.offline:
        say(f"Left out {counted(result.offline, 'offline photo')}.")
    if result.dry_run:
        _print_some("They would be:", result.written)
    _print_some(
        f"Left {counted(len(result.skipped), 'file')} alone:", [f"{one.path}: {one.reason}" for one in result.skipped]
    )
    print_conflicts(result.conflicts, "left alone")


def _print_some(heading: str, lines: Sequence[str]) -> None:
    if lines:
        say(f"\n{heading}")
        for line in lines[:MOST_LINES]:
            say(f"  {line}")
        if len(lines) > MOST_LINES:
            say(f"  and {len(lines) - MOST_LINES:,} more, which --json lists")
