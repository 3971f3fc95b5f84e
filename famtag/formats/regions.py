"""Reading face regions from XMP: the Metadata Working Group's, and Microsoft's."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import isfinite, nan

from famtag.formats import xmp
from famtag.formats.frames import Box, Size, face_box
from famtag.formats.tags import Region, check_count
from famtag.formats.xmp import Node

# famtag lists the regions that it wrote apart from them, since programs that rewrite regions drop unknown fields.
RECORDS = {False: "famtag:Faces", True: "famtag:SuggestedFaces"}
# A guess says so in a standard field as well, for programs that copy only the properties that they know.
GUESS = "Suggested by famtag: "


@dataclass(frozen=True)
class Regions:
    faces: list[Region]
    listed: bool  # the packet has a list of regions, if only an empty one
    size: Size | None  # of the picture that they were drawn on
    record: list[Region]  # what famtag wrote; one with no name marks a region inside the photo that it left out

    def hides(self, embedded: Region) -> bool:
        """A sidecar's list replaces the photo's own. famtag's does not hide what was tagged in the photo since."""
        if self.record and all(one.ours for one in self.faces if one.name and one.box):
            return any(embedded.lies_on(one) for one in (*self.faces, *self.record))
        return self.listed


def read_regions(packet: Node) -> Regions:
    record = [region for _, region in record_entries(packet)]
    mwg = [region for _, region in mwg_entries(packet)]
    # Editors may turn or rename a region in one list and forget the other.
    spoken_for = {one.name for one in (*mwg, *record) if one.box}
    extra = [
        one
        for _, one in microsoft_entries(packet)
        if one.name and one.name not in spoken_for and not any(other.name and one.lies_on(other) for other in mwg)
    ]
    holder = xmp.field(packet, "mwg-rs:Regions")
    dimensions = xmp.field(holder, "mwg-rs:AppliedToDimensions")
    width, height = (_number(xmp.text(dimensions, f"stDim:{side}")) for side in "wh")
    return Regions(
        faces=[_marked(one, record) for one in (*mwg, *extra)],
        listed=xmp.array(holder, "mwg-rs:RegionList") is not None or any(one.box for one in extra),
        size=(width, height) if all(isfinite(side) and side > 1 for side in (width, height)) else None,
        record=record,
    )


def checksum(name: str) -> str:
    """Tells a name that famtag wrote from one that a search and replace has put into its record as well."""
    return f"{zlib.crc32(xmp.writable(name).encode()):08x}"


def read_orientation(packet: Node) -> int | None:
    value = _number(xmp.text(packet, "tiff:Orientation"))
    return int(value) if value in range(1, 9) else None


def mwg_entries(packet: Node) -> Iterator[tuple[Node, Region]]:
    """Pets, focus points and bar codes are left out."""
    holder = xmp.field(packet, "mwg-rs:Regions")
    entries, dimensions = xmp.items(holder, "mwg-rs:RegionList"), xmp.field(holder, "mwg-rs:AppliedToDimensions")
    check_count(len(entries))
    pixels = [_number(xmp.text(dimensions, f"stDim:{side}")) or nan for side in "whwh"]
    for entry in entries:
        if xmp.text(entry, "mwg-rs:Type").lower() in ("", "face"):
            name, area = xmp.text(entry, "mwg-rs:Name"), xmp.field(entry, "mwg-rs:Area")
            numbers = [_number(xmp.text(area, f"stArea:{key}")) for key in "xywh"]
            if xmp.text(area, "stArea:unit").lower() == "pixel" and numbers[2] > 1:
                numbers = [number / side for number, side in zip(numbers, pixels, strict=True)]
            x, y, width, height = numbers
            guess = xmp.text(entry, "mwg-rs:Description") == GUESS + name
            yield entry, Region(name, face_box(x - width / 2, y - height / 2, width, height), suggested=guess)


def microsoft_entries(packet: Node) -> Iterator[tuple[Node, Region]]:
    entries = xmp.items(xmp.field(packet, "MP:RegionInfo"), "MPRI:Regions")
    check_count(len(entries))
    for entry in entries:
        yield entry, Region(xmp.text(entry, "MPReg:PersonDisplayName"), _rectangle(xmp.text(entry, "MPReg:Rectangle")))


def record_entries(packet: Node) -> Iterator[tuple[Node, Region]]:
    for suggested, key in RECORDS.items():
        entries = xmp.items(packet, key)
        check_count(len(entries))
        for entry in entries:
            place, _, rest = xmp.text_of(entry).partition(";")
            check, _, name = rest.partition(";")
            yield entry, Region(name, _rectangle(place), ours=check == checksum(name), suggested=suggested)


def _marked(region: Region, record: list[Region]) -> Region:
    """A guess is known by its name alone, so that it stays a guess when another program turns the photo."""
    if written := next((one for one in record if one.repeats(region)), None):
        return replace(region, ours=written.ours, suggested=written.suggested)
    return replace(
        region, suggested=region.suggested or any(one.suggested and one.name == region.name for one in record)
    )


def _rectangle(text: str) -> Box | None:
    numbers = text.split(",", 4)
    return face_box(*map(_number, numbers)) if len(numbers) == 4 else None


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return nan
