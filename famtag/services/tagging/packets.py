"""The XMP inside a photo, and the sidecar that starts from it."""

from contextlib import suppress

from famtag.formats import region_writing as writing
from famtag.formats import sidecar_notes as notes
from famtag.formats import xmp
from famtag.formats.regions import read_regions
from famtag.formats.tags import BadTags
from famtag.media.dates import xmp_date
from famtag.media.embedded import Embedded

# A sidecar's orientation would overrule any later correction of the photo's. The others are about another packet.
NOT_COPIED = ("tiff:Orientation", "xmpNote:HasExtendedXMP", notes.FOR_SUFFIX, notes.COPIED_DATE)


def packet_with_regions(embedded: Embedded) -> xmp.Node:
    """Of the two that a JPEG may hold."""
    packet = xmp.parse(embedded.xmp or xmp.EMPTY)
    return xmp.parse(embedded.extended_xmp) if embedded.extended_xmp and not read_regions(packet).faces else packet


def packets_inside(embedded: Embedded) -> tuple[xmp.Node, xmp.Node]:
    """The photo's own XMP, and the packet with its regions. What cannot be read here, no other program shows."""
    with suppress(BadTags):
        holder = packet_with_regions(embedded)
        read_regions(holder)
        return xmp.parse(embedded.xmp or xmp.EMPTY), holder
    return xmp.parse(xmp.EMPTY), xmp.parse(xmp.EMPTY)


def first_packet(own: xmp.Node, embedded: Embedded) -> xmp.Node:
    """digiKam ignores the XMP in a photo that has a sidecar, so a new sidecar starts as a copy of it."""
    packet = xmp.parse(xmp.EMPTY)
    xmp.add_copies(packet, own)
    writing.clear_regions(packet)
    for key in NOT_COPIED:
        xmp.delete(packet, key)
    if embedded.taken and xmp_date(xmp.to_bytes(packet)) == embedded.taken:
        notes.note_copied_date(packet, embedded.taken)
    else:
        notes.drop_dates(packet)
    writing.add_plain_keywords(packet, embedded.keywords)
    return packet
