"""Importing a file, by what it holds."""

from pathlib import Path
from typing import TYPE_CHECKING

from famtag.errors import FamtagError
from famtag.formats.decisions import read_csv, read_json
from famtag.formats.reading import cannot_read
from famtag.progress import Progress, no_progress
from famtag.services.exchange.decisions_import import DecisionsImported, import_decisions
from famtag.services.exchange.gedcom_import import Ask, TreeImported, import_gedcom
from famtag.settings import PathLike, user_path

if TYPE_CHECKING:
    from famtag.services.tagging.digikam import DigikamImported

KINDS = "`famtag import` reads GEDCOM, digikam4.db, and what `export csv` and `export json` write."


def import_file(
    file: PathLike,
    *,
    ask: Ask | None = None,
    library: PathLike | None = None,
    models_dir: PathLike | None = None,
    device: str | None = None,
    progress: Progress | None = None,
) -> "TreeImported | DecisionsImported | DigikamImported":
    """Bring in a GEDCOM tree, digiKam's face tags, or an export of decisions, as one step for `undo`.

    `ask` is shown each person of a tree who may be someone in the library, and returns a candidate or None.
    """
    path = user_path(file)
    start, suffix = _start(path), path.suffix.lower()
    if start.startswith(b"SQLite format 3"):
        from famtag.services.tagging.digikam import import_digikam

        return import_digikam(path, library=library, models_dir=models_dir, device=device, progress=progress)
    if start.startswith(b"PK\x03\x04"):
        raise FamtagError(
            f"{path} is a zip archive or a workbook.", hint='Unpack a tree\'s .ged file; save a sheet as "CSV UTF-8".'
        )
    if start.upper().startswith(b"0 HEAD") or suffix in (".ged", ".gedcom"):
        return import_gedcom(path, ask=ask, library=library)
    if start.startswith((b"{", b"[")) or suffix == ".json":
        records = read_json(path)
    elif suffix in (".csv", ".tsv", ".txt", "") or b"kind" in start.lower():
        records = read_csv(path)
    else:
        raise FamtagError(f"Cannot import {path}.", hint=f"{KINDS} Photos and their sidecars are read by `scan`.")
    return import_decisions(
        path, records, library=library, models_dir=models_dir, device=device, progress=progress or no_progress
    )


def _start(path: Path) -> bytes:
    """The first bytes, without what marks or pads an encoding."""
    try:
        if path.exists() and not path.is_file():
            raise FamtagError(f"{path} is not a file.", hint=f"{KINDS} A folder of photos is read by `scan`.")
        with path.open("rb") as file:
            return file.read(200).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
    except OSError as error:
        raise cannot_read(path, error) from error
