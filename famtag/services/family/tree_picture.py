"""A laid-out tree as one SVG file, with the faces inside it."""

import base64
import io
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from PIL import Image

from famtag.errors import FamtagError
from famtag.files import write_export
from famtag.services.family.family_tree import FamilyTree, Line, Member
from famtag.services.family.tree_shapes import RADIUS, Curve, caption, curves, pixels, size

SIGNATURE = b'<svg id="famtag-tree"'  # only a file that starts so is ever overwritten
INK, FAINT, PROPOSED, PAPER, BLANK = "#22262b", "#69717a", "#b4560f", "#ffffff", "#e4e7ea"


def save_svg(tree: FamilyTree, crops: Mapping[int, bytes], target: Path) -> None:
    if target.suffix.lower() != ".svg":
        raise FamtagError(f"{target} would be an SVG picture.", hint="End its name in .svg.")
    if os.path.lexists(target) and not _is_ours(target):
        raise FamtagError(f"{target} exists, and `famtag tree` did not make it.", hint="Choose another name.")
    write_export(target, tostring(_picture(tree, crops), encoding="utf-8"), make_folder=False)


def _is_ours(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(SIGNATURE)) == SIGNATURE
    return False


def _picture(tree: FamilyTree, crops: Mapping[int, bytes]) -> Element:
    width, height = size(tree)
    svg = Element("svg", id="famtag-tree", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}")
    svg.attrib |= _attributes(width=width, height=height, font_family="sans-serif", text_anchor="middle")
    _add(_add(svg, "clipPath", id="face"), "circle", r=RADIUS)
    _add(svg, "rect", width=width, height=height, fill=PAPER)
    words = {one.id: f"#{one.id}: {one.words} ({one.status})" for one in tree.relations}
    lines = curves(tree, with_id=True)
    for line, curve in lines:
        _draw_line(svg, line, curve, "\n".join(words[one] for one in line.relations))
    for line, curve in lines:
        if line.label:
            (x, y), half = curve.label, curve.label_width / 2
            _add(svg, "rect", x=x - half, y=y - 7, width=2 * half, height=14, rx=7, fill=PAPER)
            _add(svg, "text", line.label, x=x, y=y + 4, font_size=10, fill=PROPOSED if line.proposed else FAINT)
    for member in tree.people:
        _draw_member(svg, member, crops.get(member.portrait or 0, b""))
    if any(line.proposed for line in tree.lines):
        note = "Dashed links are proposals, not facts."
        _add(svg, "text", note, x=12, y=height - 12, font_size=11, text_anchor="start", fill=PROPOSED)
    return svg


def _draw_line(svg: Element, line: Line, curve: Curve, title: str) -> None:
    path = _add(
        svg,
        "path",
        d=curve.path,
        fill="none",
        stroke=PROPOSED if line.proposed else INK,
        stroke_width=3 if line.kind == "partner" else 1.6,
        **({"stroke_dasharray": "6 5"} if line.proposed else {}),
    )
    _add(path, "title", title)


def _draw_member(svg: Element, member: Member, crop: bytes) -> None:
    x, y = pixels((member.x, member.y))
    group = _add(svg, "g", id=member.id, transform=f"translate({x:.1f},{y:.1f})")
    _add(group, "title", member.name or member.id)
    _add(group, "circle", r=RADIUS + 2, fill=BLANK)
    with suppress(OSError):  # they have no face, or its crop is damaged
        jpeg = io.BytesIO()  # which every viewer reads, unlike WebP
        Image.open(io.BytesIO(crop)).convert("RGB").save(jpeg, "JPEG", quality=88)
        href = f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
        _add(
            group, "image", href=href, x=-RADIUS, y=-RADIUS, width=2 * RADIUS, height=2 * RADIUS, clip_path="url(#face)"
        )
    for words in caption(member, with_id=True):
        points, colour = (13, INK) if words.is_name else (11, FAINT)
        _add(group, "text", words.text, y=words.y, font_size=points, fill=colour)


def _add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    element = SubElement(parent, tag, _attributes(**attributes))
    element.text = text and text.replace("\ufffe", "").replace("\uffff", "")  # a name may hold these, and XML may not
    return element


def _attributes(**values: object) -> dict[str, str]:
    return {
        name.replace("_", "-"): f"{one:.1f}" if isinstance(one, float) else str(one) for name, one in values.items()
    }
