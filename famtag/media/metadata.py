"""Reading what a file says about itself, without decoding its pixels."""

import re
import struct
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from PIL import Image, IptcImagePlugin
from PIL.ExifTags import IFD, Base
from PIL.PngImagePlugin import PngStream

from famtag.media.dates import read_date
from famtag.media.embedded import Embedded
from famtag.media.opening import checked_size, explained, open_image
from famtag.media.orientation import as_orientation, turned_size

if TYPE_CHECKING:
    from famtag.media.raw import Raw

# They do not spoil the pixels, or the other tags.
DAMAGED_TAGS = (SyntaxError, ValueError, TypeError, LookupError, OSError, struct.error)
EXTENDED_XMP = b"http://ns.adobe.com/xmp/extension/\0"
IPTC_KEYWORDS, IPTC_CHARSET, IPTC_UTF8 = (2, 25), (1, 90), b"\x1b%G"
PNG_TAG_CHUNKS = (b"eXIf", b"iTXt", b"tEXt", b"zTXt")
HEIF_TURN = re.compile(rb"\0\0\0\x09(?:irot[\x01-\x03]|imir)")
# Most RAW formats are TIFF files. These marks come before the TIFF structures in Canon's, Fujifilm's and Minolta's.
RAW_TAGS = re.compile(rb"(?:CMT[12]|Exif\0\0|\0TTW....)(?=II\*\0|MM\0\*)", re.DOTALL)
RAW_HEAD_BYTES = 2**18


@dataclass(frozen=True)
class Opened:
    source: "Image.Image | Raw"
    embedded: Embedded
    applied: int = 1  # the orientation that its decoder applies unasked


def read_embedded(path: Path) -> Embedded:
    """Raises `Unreadable` for a file that is no photo."""
    with explained(path):
        checked_size(path)
        with path.open("rb") as file:
            return open_photo(path, file).embedded


def open_photo(path: Path, file: BinaryIO) -> Opened:
    image = open_image(path, file)
    if image is None:
        return _open_raw(file)
    if image.format == "PNG":
        _read_past_pixels(image, file)
    tags: dict[int, Any] = {}
    with suppress(*DAMAGED_TAGS):
        _gather(tags, Image.Image.getexif(image))  # a PNG's own method would decode it
    size, orientation, applied = image.size, as_orientation(tags.get(Base.Orientation)), 1
    if image.format == "TIFF":
        size, applied = (tags.get(Base.ImageWidth, size[0]), tags.get(Base.ImageLength, size[1])), orientation
    elif image.format == "HEIF":
        orientation = as_orientation(image.info.get("original_orientation"))
        applied = orientation if _is_upright_heif(image, file, tags, orientation) else 1
        size = turned_size(size, applied)
    xmp = _packet(image.info.get("xmp"))
    taken, scanned = read_date(tags, xmp)
    embedded = Embedded(
        size=size,
        orientation=orientation,
        taken=taken,
        scanned=scanned,
        xmp=xmp,
        extended_xmp=_extended_xmp(image, xmp),
        keywords=_keywords(image),
    )
    return Opened(image, embedded, applied)


def _open_raw(file: BinaryIO) -> Opened:
    from famtag.media.raw import Raw

    raw = Raw(file)
    data = raw.data
    if data[:2] in (b"II", b"MM"):  # Olympus and Panasonic put a number of their own in the header
        structures = [(b"II*\0" if data[:2] == b"II" else b"MM\0*") + data[4:]]
    else:
        structures = [data[mark.end() : RAW_HEAD_BYTES] for mark in RAW_TAGS.finditer(data, 0, RAW_HEAD_BYTES)]
    tags: dict[int, Any] = {}
    for structure in structures:
        with suppress(*DAMAGED_TAGS):
            exif = Image.Exif()
            exif.load(structure)
            _gather(tags, exif)
    xmp = _packet(tags.get(Base.XMLPacket)) or _packet_within(data)
    taken, scanned = read_date(tags, xmp)
    embedded = Embedded(size=raw.size, orientation=raw.orientation, taken=taken, scanned=scanned, xmp=xmp)
    return Opened(raw, embedded, raw.preview_turn)


def _gather(tags: dict[int, Any], exif: Image.Exif) -> None:
    tags.update(exif)
    tags.update({tag: value for tag, value in exif.get_ifd(IFD.Exif).items() if tag != Base.Orientation})


def _is_upright_heif(image: Image.Image, file: BinaryIO, tags: dict[int, Any], orientation: int) -> bool:
    """libheif turns a picture as its container says. Some files have the turn only in EXIF, which it ignores."""
    if orientation == 1:
        return True
    stated = (tags.get(Base.ExifImageWidth), tags.get(Base.ExifImageHeight))
    file.seek(0)
    return bool(HEIF_TURN.search(file.read())) or (orientation >= 5 and stated == image.size[::-1] != image.size)


def _read_past_pixels(image: Image.Image, file: BinaryIO) -> None:
    """A PNG's tags may follow its pixels, where Pillow meets them only by decoding."""
    chunks = PngStream(file)
    with suppress(*DAMAGED_TAGS):
        file.seek(8)
        while (chunk := chunks.read())[0] != b"IEND":
            kind, start, length = chunk
            if kind in PNG_TAG_CHUNKS:
                chunks.call(kind, start, length)
            file.seek(start + length + 4)
    image.info.update(chunks.im_info)
    with suppress(*DAMAGED_TAGS):  # ImageMagick and old GIMPs write hexadecimal after three lines of heading
        image.info.setdefault("xmp", bytes.fromhex(image.info["Raw profile type xmp"].split("\n", 3)[3]))


def _packet(value: object) -> bytes:
    if isinstance(value, tuple) and value:
        value = value[0]
    if isinstance(value, str):  # a TIFF tag of the type ASCII, which Pillow decodes as Latin-1
        value = value.encode("latin-1", "replace")
    return value.strip(b"\0 \r\n") if isinstance(value, bytes) else b""


def _packet_within(data: bytes) -> bytes:
    start = data.find(b"<x:xmpmeta")
    end = data.find(closing := b"</x:xmpmeta>", start)
    return data[start : end + len(closing)] if 0 <= start < end else b""


def _extended_xmp(image: Image.Image, xmp: bytes) -> bytes:
    """Each part has a 32-letter id, which the first packet names, then the whole length and its own offset."""
    segments = (data for _, data in getattr(image, "applist", ()) if data.startswith(EXTENDED_XMP))
    parts = (data.removeprefix(EXTENDED_XMP) for data in segments)
    return b"".join(part[40:] for part in sorted(parts, key=lambda part: part[36:40]) if part[:32] in xmp)


def _keywords(image: Any) -> tuple[str, ...]:
    with suppress(*DAMAGED_TAGS):
        records = IptcImagePlugin.getiptcinfo(image) or {}
        found, declared = records[IPTC_KEYWORDS], "utf-8" if records.get(IPTC_CHARSET) == IPTC_UTF8 else "cp1252"
        words = found if isinstance(found, list) else [found]
        return tuple(word.decode(declared, "replace") for word in words if word)
    return ()
