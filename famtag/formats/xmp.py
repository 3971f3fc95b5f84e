"""XMP as properties, structures and lists, however its XML spells them. What is not edited stays as it is."""

import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import TypeAlias

from lxml import etree

from famtag.formats.tags import BadTags, parse_xml

Node: TypeAlias = etree._Element

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpNote": "http://ns.adobe.com/xmp/note/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "famtag": "urn:famtag:xmp:1.0/",
}
EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n <rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}"/>\n</x:xmpmeta>'.encode()
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse(data: bytes) -> Node:
    """The structure that holds a packet's properties."""
    if b"\0" not in data[:4]:  # a packet that was lifted out of a photo may still have its padding
        data = data.strip(b"\0 \t\r\n")
    rdf = next(parse_xml(data).iter(_tag("rdf:RDF")), None)
    if rdf is None:
        raise BadTags("not XMP")
    return rdf


def to_bytes(packet: Node) -> bytes:
    return bytes(etree.tostring(packet.getroottree(), encoding="utf-8")) + b"\n"


def writable(text: str) -> str:
    """XML has no way to spell some characters."""
    return NOT_XML.sub("\N{REPLACEMENT CHARACTER}", text)


# Reading. Names are like "dc:subject", whatever prefix the file uses.


def field(structure: Node | None, name: str) -> Node | None:
    return next((one for holder in _holders(structure) for one in holder.iterchildren(_tag(name))), None)


def text(structure: Node | None, name: str) -> str:
    if (node := field(structure, name)) is not None:
        return text_of(node)
    return next((value.strip() for holder in _holders(structure) if (value := holder.get(_tag(name)))), "")


def text_of(node: Node) -> str:
    """Of a value in several languages, the first."""
    return next((part.strip() for part in map(str, node.itertext()) if part.strip()), "")


def array(structure: Node | None, name: str) -> Node | None:
    node = field(structure, name)
    return None if node is None else next(node.iterchildren(*map(_tag, ("rdf:Bag", "rdf:Seq", "rdf:Alt"))), None)


def items(structure: Node | None, name: str) -> list[Node]:
    node = array(structure, name)
    return [] if node is None else list(node.iterchildren(_tag("rdf:li")))


def texts(structure: Node, name: str) -> list[str]:
    """Some programs write a list of one as a plain value."""
    return [text_of(one) for one in items(structure, name)] or list(filter(None, [text(structure, name)]))


# Editing


def add_structure(parent: Node, name: str, values: dict[str, str] | None = None, *, uses: str = "") -> Node:
    """`uses` lists the prefixes of what it will hold."""
    node = _add(parent, name, *uses.split())
    node.set(_tag("rdf:parseType"), "Resource")
    for key, value in (values or {}).items():
        add_text(node, key, value)
    return node


def add_text(parent: Node, name: str, value: str) -> None:
    _add(parent, name).text = writable(value)


def add_copies(parent: Node, nodes: Iterable[Node]) -> None:
    parent.extend(map(deepcopy, nodes))


def ensure_array(structure: Node, name: str, kind: str = "rdf:Bag") -> Node:
    node = array(structure, name)
    if node is None:
        plain = texts(structure, name)
        delete(structure, name)
        node = _add(_add(structure, name), kind)
        for value in plain:
            add_text(node, "rdf:li", value)
    return node


def delete(structure: Node, name: str) -> None:
    for holder in _holders(structure):
        holder.attrib.pop(_tag(name), "")
        for node in list(holder.iterchildren(_tag(name))):
            remove(node)


def remove(node: Node) -> None:
    """The next node, or the closing tag, keeps its indentation."""
    parent, previous = node.getparent(), node.getprevious()
    if previous is not None:
        previous.tail = node.tail
    if parent is not None:
        parent.text = parent.text if len(parent) > 1 else None
        parent.remove(node)


def _tag(name: str) -> str:
    prefix, _, local = name.partition(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


def _holders(structure: Node | None) -> Iterator[Node]:
    """A structure's fields are on the node itself, or on any number of descriptions inside it."""
    if structure is not None:
        yield from structure.iterchildren(_tag("rdf:Description"))
        yield structure


def _add(parent: Node, name: str, *prefixes: str) -> Node:
    holder = next(_holders(parent))
    if holder.tag == _tag("rdf:RDF"):
        holder = _append(holder, "rdf:Description")
        holder.set(_tag("rdf:about"), "")
    elif holder.tag != _tag("rdf:Description") and holder.attrib and holder.get(_tag("rdf:parseType")) is None:
        # A structure that is all attributes can take an element only once they are on a description.
        fields = dict(holder.attrib)
        holder.attrib.clear()
        holder = _append(holder, "rdf:Description")
        holder.attrib.update(fields)
    return _append(holder, name, *prefixes)


def _append(parent: Node, name: str, *prefixes: str) -> Node:
    indent = "\n" + " " * sum(1 for _ in parent.iterancestors())
    if len(parent):
        parent[-1].tail = indent + " "
    else:
        parent.text = indent + " "
    needed = {prefix: NAMESPACES[prefix] for prefix in (name.partition(":")[0], *prefixes)}
    known = parent.nsmap.values()
    node = etree.SubElement(parent, _tag(name), nsmap={key: uri for key, uri in needed.items() if uri not in known})
    node.tail = indent
    return node
