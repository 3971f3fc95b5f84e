"""Writing regions and keywords into XMP, the way that digiKam, Immich and PhotoPrism read them."""

from collections.abc import Collection, Iterable
from typing import TypeAlias

from famtag.formats import xmp
from famtag.formats.frames import Box
from famtag.formats.regions import (
    GUESS,
    RECORDS,
    checksum,
    microsoft_entries,
    mwg_entries,
    read_regions,
    record_entries,
)
from famtag.formats.tags import Region
from famtag.formats.xmp import Node

# Each list of keywords: its kind, what separates the levels in it, and where famtag notes its own entries.
KEYWORDS = {
    "dc:subject": ("rdf:Bag", "", "famtag:Subject"),
    "lr:hierarchicalSubject": ("rdf:Bag", "|", "famtag:HierarchicalSubject"),
    "digiKam:TagsList": ("rdf:Seq", "/", "famtag:TagsList"),
}
Paths: TypeAlias = list[list[str]]  # keywords, each after the levels above it
PEOPLE = "People"
MWG, MICROSOFT = "mwg-rs:Regions", "MP:RegionInfo"
LISTS = ((MWG, "mwg-rs:RegionList", mwg_entries), (MICROSOFT, "MPRI:Regions", microsoft_entries))


def set_size(packet: Node, size: tuple[int, int]) -> None:
    holder = _holder(packet, MWG)
    xmp.delete(holder, "mwg-rs:AppliedToDimensions")
    values = {"stDim:w": str(size[0]), "stDim:h": str(size[1]), "stDim:unit": "pixel"}
    xmp.add_structure(holder, "mwg-rs:AppliedToDimensions", values, uses="stDim")


def add_region(packet: Node, region: Region) -> None:
    """Into both lists, and into famtag's record."""
    add_to_mwg(packet, region)
    values = {"MPReg:PersonDisplayName": region.name, "MPReg:Rectangle": _rectangle(region)}
    xmp.add_structure(xmp.ensure_array(_holder(packet, MICROSOFT), "MPRI:Regions"), "rdf:li", values, uses="MPReg")
    record(packet, region)


def add_to_mwg(packet: Node, region: Region) -> None:
    """A region that marks the face without naming it gets the name."""
    left, top, right, bottom = _box(region)
    entries = xmp.ensure_array(_holder(packet, MWG), "mwg-rs:RegionList")
    values = {"mwg-rs:Name": region.name, "mwg-rs:Type": "Face"}
    if region.suggested:
        values["mwg-rs:Description"] = GUESS + region.name
    nameless = (node for node, one in mwg_entries(packet) if not one.name and one.lies_on(region))
    if (entry := next(nameless, None)) is None:
        entry = xmp.add_structure(entries, "rdf:li", uses="stArea")
    for key in (*values, "mwg-rs:Area", "mwg-rs:Rotation"):
        xmp.delete(entry, key)
    for key, value in values.items():
        xmp.add_text(entry, key, value)
    numbers = ((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)
    area = {f"stArea:{key}": f"{number:.6f}" for key, number in zip("xywh", numbers, strict=True)}
    xmp.add_structure(entry, "mwg-rs:Area", area | {"stArea:unit": "normalized"})
    # digiKam stops reading at the first entry with no name.
    entries[:] = sorted(entries, key=lambda one: not xmp.text(one, "mwg-rs:Name"))


def record(packet: Node, region: Region) -> None:
    line = f"{_rectangle(region)};{checksum(region.name)};{region.name}"
    xmp.add_text(xmp.ensure_array(packet, RECORDS[region.suggested]), "rdf:li", line)


def remove_region(packet: Node, region: Region) -> None:
    """From both lists, and from famtag's record."""
    for entries in (mwg_entries, microsoft_entries, record_entries):
        for node, one in list(entries(packet)):
            if one.repeats(region):
                xmp.remove(node)


def clear_regions(packet: Node) -> None:
    for key in (MWG, MICROSOFT, *RECORDS.values()):
        xmp.delete(packet, key)


def copy_regions(source: Node, packet: Node) -> None:
    """Named faces are written afresh, and are famtag's to keep up to date. Other entries are copied as they are."""
    for one in read_regions(source).faces:
        if one.name and one.box:
            add_region(packet, one)
    for key, inner, entries in LISTS:
        written = {node for node, one in entries(source) if one.name and one.box}
        if others := [node for node in xmp.items(xmp.field(source, key), inner) if node not in written]:
            xmp.add_copies(xmp.ensure_array(_holder(packet, key), inner), others)


def adopt_keywords(packet: Node, names: Collection[str]) -> None:
    """Note the keywords for these people as famtag's own."""
    for key, (_, separator, note) in KEYWORDS.items():
        for keyword in xmp.texts(packet, key):
            if keyword not in xmp.texts(packet, note) and any(_is_for(keyword, one, separator) for one in names):
                xmp.add_text(xmp.ensure_array(packet, note), "rdf:li", keyword)


def add_plain_keywords(packet: Node, keywords: Iterable[str]) -> None:
    for keyword in keywords:
        if xmp.writable(keyword) not in xmp.texts(packet, "dc:subject"):
            xmp.add_text(xmp.ensure_array(packet, "dc:subject"), "rdf:li", keyword)


def set_keywords(packet: Node, add: Collection[str], keep: Collection[str], inherited: Paths) -> None:
    """Add keywords for people, and take out those that famtag added for anyone else than them and `keep`.

    One that famtag added and someone has removed stays out. `inherited` are the keywords inside the photo.
    """
    for key, (_, separator, note) in KEYWORDS.items():
        noted = xmp.texts(packet, note)
        stale = {one for one in noted if not any(_is_for(one, name, separator) for name in (*add, *keep))}
        for node in (*xmp.items(packet, key), *xmp.items(packet, note)):
            if xmp.text_of(node) in stale:
                xmp.remove(node)
    others = keyword_paths(packet) if any(xmp.texts(packet, key) for key in KEYWORDS) else inherited
    for key, (kind, separator, note) in KEYWORDS.items():
        for name in add:
            if xmp.field(packet, key) is None:  # readers take the first list that is there, so each must be whole
                start = xmp.ensure_array(packet, key, kind)
                for keyword in dict.fromkeys(separator.join(path) if separator else path[-1] for path in others):
                    if not (separator and keyword in add):
                        xmp.add_text(start, "rdf:li", keyword)
            if not any(_is_for(one, name, separator) for one in (*xmp.texts(packet, key), *xmp.texts(packet, note))):
                keyword = f"{PEOPLE}{separator}{_one_level(name)}" if separator else name
                xmp.add_text(xmp.ensure_array(packet, key, kind), "rdf:li", keyword)
                xmp.add_text(xmp.ensure_array(packet, note), "rdf:li", keyword)


def keyword_paths(packet: Node, plain: Iterable[str] = ()) -> Paths:
    paths = [one.split(mark) for key, (_, mark, _) in KEYWORDS.items() if mark for one in xmp.texts(packet, key)]
    placed = {level for path in paths for level in path}
    return paths + [[one] for one in (*xmp.texts(packet, "dc:subject"), *plain) if one not in placed]


def _is_for(keyword: str, name: str, separator: str) -> bool:
    return keyword.rpartition(separator)[2] == _one_level(name) if separator else keyword == name


def _one_level(name: str) -> str:
    """digiKam makes this of a slash in a region's name, and would otherwise have two tags for the person."""
    return name.replace("/", "\\").replace("|", "-")


def _holder(packet: Node, key: str) -> Node:
    holder = xmp.field(packet, key)
    if holder is None or not len(holder):
        xmp.delete(packet, key)
        return xmp.add_structure(packet, key, uses="stArea stDim" if key == MWG else "MPRI MPReg")
    return holder


def _box(region: Region) -> Box:
    """With a centre that six decimals give exactly: digiKam shows a face twice if the two lists differ by a pixel."""
    assert region.box
    left, top, right, bottom = region.box
    x, y, half_width, half_height = (round(side, 6) for side in (left, top, (right - left) / 2, (bottom - top) / 2))
    return x, y, x + 2 * half_width, y + 2 * half_height


def _rectangle(region: Region) -> str:
    left, top, right, bottom = _box(region)
    return ", ".join(f"{number:.6f}" for number in (left, top, right - left, bottom - top))
