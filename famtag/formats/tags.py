"""What all tag formats share: a region, the limits, and reading XML that someone else wrote."""

from dataclasses import dataclass

from lxml import etree

from famtag.errors import FamtagError
from famtag.formats.frames import Box, shared_part

MAX_BYTES = 16_000_000
MAX_REGIONS = 1000  # in one photo
SAME_REGION = 0.5  # of two boxes' union


class BadTags(FamtagError):
    """The message reads on from the file's name."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason, hint="Repair the file, or write it again from the program that made it.")
        self.args = (reason,)


@dataclass(frozen=True)
class Region:
    name: str  # empty for a face that nobody has named
    box: Box | None = None  # in the stored frame; None for someone who is merely in the photo
    ours: bool = False  # as famtag wrote it
    suggested: bool = False  # famtag's own guess

    def lies_on(self, other: "Region") -> bool:
        return bool(self.box and other.box and shared_part(self.box, other.box) >= SAME_REGION)

    def repeats(self, other: "Region") -> bool:
        return self.name == other.name and self.lies_on(other)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise BadTags(f"larger than the limit of {MAX_BYTES // 10**6} MB")


def check_count(count: int) -> None:
    if count > MAX_REGIONS:
        raise BadTags(f"more than the limit of {MAX_REGIONS:,} faces in one photo")


def parse_xml(data: bytes) -> etree._Element:
    """Expands no entity and opens nothing. libxml2 refuses nesting deeper than 256."""
    check_size(len(data))
    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False))
    except etree.XMLSyntaxError as error:
        raise BadTags(f"not well-formed XML at line {error.lineno or 1}") from error
    if root.getroottree().docinfo.internalDTD is not None:
        raise BadTags("XML with a DOCTYPE, which tags never have")
    return root
