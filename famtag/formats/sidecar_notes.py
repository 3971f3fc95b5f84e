"""What a sidecar says about itself: which photo it is for, and which date it merely repeats."""

from datetime import datetime

from famtag.formats import xmp
from famtag.formats.xmp import Node

FOR_SUFFIX = "photoshop:SidecarForExtension"
COPIED_DATE = "famtag:CopiedDate"
DATES = ("exif:DateTimeOriginal", "photoshop:DateCreated", "xmp:CreateDate")


def suffix_served(packet: Node) -> str:
    """Like ".cr2". Lightroom notes it too."""
    return f".{xmp.text(packet, FOR_SUFFIX).lower()}"


def note_suffix(packet: Node, suffix: str) -> None:
    """So that a photo.xmp stays this photo's when another of that stem arrives."""
    if not xmp.text(packet, FOR_SUFFIX):
        xmp.delete(packet, FOR_SUFFIX)
        xmp.add_text(packet, FOR_SUFFIX, suffix.removeprefix(".").upper())


def is_copied_date(packet: Node, date: datetime | None) -> bool:
    """Whether the sidecar's date is still the one that famtag took from the photo."""
    return date is not None and xmp.text(packet, COPIED_DATE) == date.isoformat()


def note_copied_date(packet: Node, date: datetime) -> None:
    xmp.add_text(packet, COPIED_DATE, date.isoformat())


def drop_dates(packet: Node) -> None:
    for key in (*DATES, COPIED_DATE):
        xmp.delete(packet, key)
