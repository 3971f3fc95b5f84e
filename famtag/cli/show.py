"""`famtag show`: pictures in the terminal, two pixels to a character."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.color import Color
from rich.style import Style
from rich.text import Text

from famtag.cli import completion
from famtag.cli.listings import print_faces
from famtag.cli.options import AsJson, Library
from famtag.cli.output import err, out, print_json, printable, say
from famtag.services.wording import counted

if TYPE_CHECKING:
    from PIL.Image import Image

    from famtag.services.people.show import Shown

app = typer.Typer()

FACE_COLUMNS, PHOTO_COLUMNS = 24, 100
IN_TERMINAL, IN_PICTURE = 12, 100
ID_STYLE = "#000000 on #ffd400"


@app.command("show")
def show_command(
    what: Annotated[
        str,
        typer.Argument(
            metavar="FACE|PERSON|PHOTO",
            help="A face id, an id like p7, a name or a file.",
            autocompletion=completion.paths_or_people,
        ),
    ],
    picture: Annotated[
        Path | None, typer.Option("--out", metavar="FILE", help="Write a .png or .jpg instead of drawing here.")
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(metavar="N", help=f"Most faces of a person (default: {IN_TERMINAL}, or {IN_PICTURE} with --out)."),
    ] = None,
    library: Library = None,
    as_json: AsJson = False,
) -> None:
    """Draw faces with their ids.

    A question mark means that the face is only suggested.

    Example: famtag show wedding.jpg --out marked.png
    """
    from famtag.services.people.show import show

    usual = IN_PICTURE if picture else IN_TERMINAL
    shown = show(what, out=picture, limit=usual if limit is None else limit, library=library)
    if as_json:
        print_json(shown.faces)
        return
    part = f"{len(shown.faces)} of " if len(shown.faces) < shown.total else ""
    say(f"{shown.title}: {part}{counted(shown.total, 'face')}")
    if picture:
        say(f"Wrote {picture}")
    elif out.color_system and not out.no_color:
        _draw_photo(shown)
        _draw_faces(shown)
    else:
        print_faces(shown.faces, limit=None)
        err.print("Drawing needs a terminal with colour. --out FILE.png writes a picture.", style="dim")


def _draw_photo(shown: "Shown") -> None:
    if shown.photo is None:
        return
    small = shown.photo.copy()
    small.thumbnail((min(out.width, PHOTO_COLUMNS), max(2 * (out.height - FACE_COLUMNS // 2 - 6), 32)))
    lines = _lines(small)
    for face in shown.faces:
        left, _, right, bottom = face.box
        label = str(face.id)
        row = min(round(bottom * len(lines)), len(lines) - 1)
        column = max(min(round((left + right) / 2 * small.width - len(label) / 2), small.width - len(label)), 0)
        # Ids that touched would read as one number. The faces below the photo give them all.
        if not any(map(str.isdigit, lines[row].plain[max(column - 1, 0) : column + len(label) + 1])):
            lines[row] = Text.assemble(lines[row][:column], (label, ID_STYLE), lines[row][column + len(label) :])
    out.print(*lines, "", sep="\n")


def _draw_faces(shown: "Shown") -> None:
    from famtag.services.people.pictures import whose

    tiles = []
    for face, thumbnail in zip(shown.faces, shown.thumbnails, strict=True):
        caption = Text.assemble((str(face.id), ID_STYLE), " ", printable(whose(face)))
        caption.truncate(FACE_COLUMNS, overflow="ellipsis", pad=True)
        tiles.append([*_lines(thumbnail.resize((FACE_COLUMNS, FACE_COLUMNS))), caption])
    across = max((out.width + 1) // (FACE_COLUMNS + 1), 1)
    for first in range(0, len(tiles), across):
        out.print(*(Text(" ").join(parts) for parts in zip(*tiles[first : first + across], strict=True)), sep="\n")


def _lines(image: "Image") -> list[Text]:
    """Each character is an upper half block: its ink is one pixel, and its background the pixel below."""
    data = image.tobytes()
    colours = [Color.from_rgb(*data[at : at + 3]) for at in range(0, len(data), 3)]
    rows = [colours[at : at + image.width] for at in range(0, len(colours), image.width)]
    return [
        Text.assemble(
            *(
                ("\N{UPPER HALF BLOCK}", Style(color=ink, bgcolor=paper))
                for ink, paper in zip(upper, lower, strict=True)
            )
        )
        for upper, lower in zip(rows[::2], [*rows[1::2], rows[-1]], strict=False)
    ]
