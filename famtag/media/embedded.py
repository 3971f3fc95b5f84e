"""What a photo's file says about itself."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, kw_only=True)
class Embedded:
    size: tuple[int, int] = (0, 0)  # as stored, before `orientation` is applied
    orientation: int = 1  # from the stored frame to the upright one, numbered 1 to 8 as in EXIF
    taken: datetime | None = None  # wall-clock time, without a zone
    scanned: bool = False  # the file shows an older print, so `taken` says nothing about its sitters
    xmp: bytes = b""
    extended_xmp: bytes = b""  # a second packet, with what a JPEG could not fit into the first
    keywords: tuple[str, ...] = ()  # from IPTC

    @property
    def may_hold_regions(self) -> bool:
        return b"Region" in self.xmp or b"Region" in self.extended_xmp
