"""When a photo was taken, and whether that date says anything about the people in it."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta

from PIL.ExifTags import Base

from famtag.formats import xmp
from famtag.formats.tags import BadTags

DATE = re.compile(r"\s*(\d{4})(?:[-:/.](\d\d?)(?:[-:/.](\d\d?)(?:[ T]+(\d\d?)[:.](\d\d)(?:[:.](\d\d))?)?)?)?(?!\d)")
SCANNER = re.compile(
    r"scan|perfection|fastfoto|silverfast|opticfilm|plustek|noritsu|frontier|sp-?[23]000|pixma|officejet|deskjet"
    r"|laserjet|ecotank|workforce|photomyne|\b(?:mfc|dcp)-|\bls-\d+|\b(?:mg|mp|mx|ts)\d{3,4} series",
    re.IGNORECASE,
)
SCANNER_SOURCES = (1, 2, b"\x01", b"\x02")  # EXIF FileSource: a film scanner, a print scanner
FIRST_SCANS = datetime(1990, 1, 1)


def read_date(details: Mapping[int, object], packet: bytes) -> tuple[datetime | None, bool]:
    """From EXIF tags and XMP: the photo's wall-clock date, and whether it is only the date of a scan or an edit."""
    tags = _parsed(packet)
    originals = (xmp.text(tags, name) for name in ("exif:DateTimeOriginal", "photoshop:DateCreated"))
    original = _first_date(details.get(Base.DateTimeOriginal), *originals)
    digitised = _first_date(details.get(Base.DateTimeDigitized), xmp.text(tags, "xmp:CreateDate"))
    taken = original or digitised

    maker = " ".join(str(details.get(tag, "")) for tag in (Base.Make, Base.Model, Base.Software))
    by_scanner = bool(SCANNER.search(maker)) or details.get(Base.FileSource) in SCANNER_SOURCES
    by_editor = digitised is not None and original is None and not details.get(Base.Make)
    # People type the true date of a print over the scanner's.
    corrected = original and (original < FIRST_SCANS or (digitised and digitised - original > timedelta(days=2)))
    return taken, (by_scanner or by_editor) and not corrected


def xmp_date(packet: bytes) -> datetime | None:
    """The date in a sidecar."""
    return read_date({}, packet)[0]


def _first_date(*values: object) -> datetime | None:
    for value in values:
        text = value.decode("latin-1") if isinstance(value, bytes) else str(value)
        if match := DATE.match(text):
            year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
            try:
                return datetime(year, month or 1, day or 1, hour, minute, second)
            except ValueError:  # all zeros, from a camera whose clock was never set
                continue
    return None


def _parsed(packet: bytes) -> xmp.Node | None:
    try:
        return xmp.parse(packet)
    except BadTags:
        return None
