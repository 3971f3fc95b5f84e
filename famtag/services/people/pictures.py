"""Drawing faces with their ids: on their photo, or side by side on a sheet."""

import io
import math
import os
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from PIL.ExifTags import Base

from famtag.errors import FamtagError
from famtag.files import write_export
from famtag.services.people.listings import Face

FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
SIGNATURE = "famtag show"  # in each picture's Software tag: only such a file is ever overwritten
TILE_PX, GAP_PX, TEXT_PX, TILES_ACROSS = 112, 8, 14, 10
INK, PAPER, MARK = "white", "#202020", "#ffd400"


def whose(face: Face) -> str:
    """Such as "Anna", or "Anna?" for a suggestion."""
    if face.person is None:
        return "ignored" if face.ignored else ""
    return (face.name or face.person) + ("?" if face.source == "suggested" else "")


def sheet(faces: Sequence[Face], thumbnails: Sequence[Image.Image]) -> Image.Image:
    across = max(min(len(faces), TILES_ACROSS), 1)
    step_x, step_y = TILE_PX + GAP_PX, TILE_PX + 2 * TEXT_PX + 2 * GAP_PX
    picture = Image.new("RGB", (across * step_x + GAP_PX, math.ceil(len(faces) / across) * step_y + GAP_PX), PAPER)
    draw, font = ImageDraw.Draw(picture), _font(TEXT_PX)
    for at, (face, thumbnail) in enumerate(zip(faces, thumbnails, strict=True)):
        x, y = GAP_PX + at % across * step_x, GAP_PX + at // across * step_y
        picture.paste(thumbnail.resize((TILE_PX, TILE_PX)), (x, y))
        draw.text((x, y + TILE_PX + 2), str(face.id), MARK, font)
        draw.text((x, y + TILE_PX + TEXT_PX + 4), _fitted(whose(face), font, TILE_PX), INK, font)
    return picture


def marked(photo: Image.Image, faces: Sequence[Face]) -> Image.Image:
    """Labels are sized to their boxes, so that in a crowd they hide little."""
    picture = photo.copy()
    draw = ImageDraw.Draw(picture)
    boxes = [[side * length for side, length in zip(face.box, 2 * photo.size, strict=True)] for face in faces]
    for box in boxes:
        draw.rectangle(box, outline=MARK, width=2)
    for face, (left, _, right, bottom) in zip(faces, boxes, strict=True):
        size = round(min(max((right - left) / 5, 12), 28))
        font, caption = _font(size), f"{face.id} {whose(face)}".strip()
        text = _fitted(caption, font, max(1.5 * (right - left), font.getlength(f"{face.id} ...")))
        width, height = font.getlength(text) + 4, size + 4
        x, y = min(left, photo.width - width), min(bottom, photo.height - height)
        draw.rectangle((x, y, x + width, y + height), fill=MARK)
        draw.text((x + 2, y + 1), text, "black", font)
    return picture


def save(picture: Image.Image, target: Path) -> None:
    kind = FORMATS.get(target.suffix.lower())
    if kind is None:
        raise FamtagError(f"Cannot tell what kind of picture {target} should be.", hint="End its name in .png or .jpg.")
    if os.path.lexists(target) and not _is_ours(target):
        raise FamtagError(f"{target} exists, and `famtag show` did not make it.", hint="Choose another name.")
    tags, data = Image.Exif(), io.BytesIO()
    tags[Base.Software] = SIGNATURE
    picture.save(data, kind, exif=tags, quality=90)
    write_export(target, data.getvalue(), make_folder=False)


def _is_ours(path: Path) -> bool:
    with suppress(OSError, Image.DecompressionBombError), Image.open(path) as image:
        return image.getexif().get(Base.Software) == SIGNATURE
    return False


def _font(size: int) -> ImageFont.FreeTypeFont:
    """matplotlib's DejaVu has the accents, Greek and Cyrillic that Pillow's font lacks. Importing it would be slow."""
    matplotlib = find_spec("matplotlib")
    assert matplotlib and matplotlib.origin
    return ImageFont.truetype(Path(matplotlib.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf", size)


def _fitted(text: str, font: ImageFont.FreeTypeFont, width: float) -> str:
    """Shortened in the middle, which keeps the question mark of a suggestion."""
    start, end = text[:-1], text[-1:]
    while start and font.getlength(text) > width:
        start = start[:-1]
        text = f"{start}\N{HORIZONTAL ELLIPSIS}{end if end == '?' else ''}"
    return text
