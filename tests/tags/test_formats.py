import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from famtag.formats import region_writing as writing
from famtag.formats import xmp
from famtag.formats.frames import to_stored, to_upright
from famtag.formats.picasa import read_contacts, read_ini
from famtag.formats.regions import read_orientation, read_regions
from famtag.formats.tags import MAX_BYTES, MAX_REGIONS, BadTags, Region
from famtag.formats.takeout import read_takeout
from famtag.media.sidecars import Folder
from tests.tags.conftest import PLACES, packet, picasa_face

spans = (
    st.lists(st.floats(0, 1), min_size=2, max_size=2).map(sorted).filter(lambda ends: 1e-3 < ends[1] - ends[0] < 0.99)
)
boxes = st.tuples(spans, spans).map(lambda both: (both[0][0], both[1][0], both[0][1], both[1][1]))
names = st.text(st.characters(), min_size=1).filter(lambda name: name == name.strip())
quickly = settings(max_examples=60, deadline=None, database=None)

INI = f"[a.jpg]\r\nfaces={picasa_face(PLACES[0], 'a')}\r\n[Contacts2]\r\na=Zoë 100%;;\r\n"
TAKEOUT = {"title": "a.jpg", "photoTakenTime": {"timestamp": "1696573800"}, "people": [{"name": "Zoë"}]}


def written(*regions):
    tags = xmp.parse(xmp.EMPTY)
    for region in regions:
        writing.add_region(tags, region)
    writing.set_size(tags, (400, 300))
    writing.set_keywords(tags, [xmp.writable(one.name) for one in regions], (), [])
    return xmp.to_bytes(tags)


def use_xmp(data):
    tags = xmp.parse(data)
    found = read_regions(tags)
    read_orientation(tags)
    writing.add_region(tags, Region("New", PLACES[2]))
    writing.set_keywords(tags, ["New"], (), [])
    assert "New" in [one.name for one in read_regions(xmp.parse(xmp.to_bytes(tags))).faces]
    return found


@pytest.mark.parametrize("orientation", range(1, 9))
def test_boxes_turn_as_pillow_turns_pixels(orientation):
    image = Image.new("L", (40, 20))
    image.paste(255, (4, 4, 10, 9))
    image.getexif()[0x0112] = orientation
    turned = ImageOps.exif_transpose(image)
    expected = [side / whole for side, whole in zip(turned.getbbox(), turned.size * 2, strict=True)]
    assert to_upright(PLACES[0], orientation) == pytest.approx(expected)


@quickly
@given(boxes, st.integers(1, 8), names, st.booleans())
@example(PLACES[0], 6, "=1+1", False)
@example(PLACES[0], 8, "../x;a/b|c", True)
@example(PLACES[0], 5, "<&>]]>\"'", False)
@example(PLACES[0], 7, "a\x00\x1b\r\n\ufffe\ud800b", True)
def test_any_box_and_name_come_back(box, orientation, name, suggested):
    data = written(Region(name, to_stored(box, orientation), suggested=suggested))
    [region] = use_xmp(data).faces
    assert replace(region, box=None) == Region(xmp.writable(name), ours=True, suggested=suggested)
    assert to_upright(region.box, orientation) == pytest.approx(box, abs=2e-6)
    tags = xmp.parse(data)
    writing.set_keywords(tags, [region.name], (), [])
    assert xmp.to_bytes(tags) == data
    writing.remove_region(tags, region)
    writing.set_keywords(tags, (), (), [])
    assert b"rdf:li" not in xmp.to_bytes(tags)


def test_exiftool_reads_awkward_names_as_text(exiftool, tmp_path):
    awkward = ["=1+1", "../x", "a/b", "<&>", "Zoë 李 🙂", "a, b; c", "&amp;"]
    (tmp_path / "a.xmp").write_bytes(written(*(Region(name, PLACES[0]) for name in awkward)))
    [tags] = exiftool(tmp_path / "a.xmp")
    assert [one["Name"] for one in tags["RegionInfo"]["RegionList"]] == tags["Subject"] == awkward
    assert [one["PersonDisplayName"] for one in tags["RegionInfoMP"]["Regions"]] == awkward


@pytest.mark.parametrize(
    ("old", "new", "box"),
    [
        ("<m:Name>", "<m:Type>Pet</m:Type><m:Name>", "skipped"),
        ('a:w="0.15"', 'a:w="nan"', None),
        ('a:w="0.15"', 'a:w="-0.15"', None),
        ('a:w="0.15" a:h="0.25"', 'a:w="2" a:h="2"', None),
        ('a:w="0.15"', 'a:w="0,55000000000000004"', (0, 0.2, 0.45, 0.45)),
        ('"0.175" a:y="0.325" a:w="0.15" a:h="0.25"', '"70" a:y="97.5" a:w="60" a:h="75" a:unit="pixel"', PLACES[0]),
    ],
)
def test_odd_regions(old, new, box):
    found = use_xmp(packet("Anna").replace(old.encode(), new.encode()))
    assert [one.box for one in found.faces] == ([] if box == "skipped" else [box and pytest.approx(box)])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_makes_no_difference(encoding):
    assert use_xmp(packet("Zoë").decode().encode(encoding)) == use_xmp(b"\n" + packet("Zoë") + b"\0")
    assert read_takeout(json.dumps(TAKEOUT).encode(encoding)).names == ["Zoë"]


def test_an_entity_is_never_expanded(tmp_path):
    (tmp_path / "private").write_text("private")
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'.encode()
    for read in (use_xmp, read_contacts):
        with pytest.raises(BadTags, match="DOCTYPE"):
            read(doctype + packet("NAME").replace(b"NAME", b"&e;"))


@pytest.mark.parametrize(
    ("read", "make", "message"),
    [
        *((read, lambda: b" x" * MAX_BYTES, "16 MB") for read in (use_xmp, read_ini, read_contacts, read_takeout)),
        (use_xmp, lambda: b"<a>" * 300 + b"</a>" * 300, "not well-formed"),
        (read_takeout, lambda: b"[" * 10**6, "nested too deeply"),
        (use_xmp, lambda: packet(*[("A", PLACES[0])] * (MAX_REGIONS + 1)), "1,000 faces"),
        (read_ini, lambda: b"[a]\nfaces=" + b"rect64(1),1;" * 2 * MAX_REGIONS, "1,000 faces"),
        (read_takeout, lambda: json.dumps({"people": [{}] * (MAX_REGIONS + 1)}).encode(), "1,000 faces"),
        (read_ini, lambda: INI.encode("cp1252"), "not UTF-8"),
        (read_ini, lambda: INI.replace("rect64", "rect").encode(), "line 2"),
    ],
)
def test_input_past_a_limit_or_broken_is_refused(read, make, message):
    with pytest.raises(BadTags, match=message):
        read(make())


PIECES = [b"", b"nan", b"1e999", b"-", b"0", b",", b";", b'"', b"[", b"<a/>", b"<!--x-->", b"\xff", b"\0", b"\n"]
SEEDS = [
    (use_xmp, packet("Anna", "Bert", more="<tiff:Orientation>6</tiff:Orientation><dc:subject>A</dc:subject>")),
    (use_xmp, written(Region("Anna", PLACES[0]), Region("Bert", PLACES[1], suggested=True))),
    (read_ini, INI.encode()),
    (read_contacts, b'<contacts><contact id="a" name="Anna"/></contacts>'),
    (read_takeout, json.dumps(TAKEOUT).encode()),
]


@settings(quickly, max_examples=200)
@given(
    st.sampled_from(SEEDS),
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(PIECES) | st.binary(max_size=4)), max_size=3
    ),
)
def test_damaged_files_are_read_or_refused(seed, edits):
    read, data = seed
    for where, length, piece in edits:
        at = int(where * len(data))
        data = data[:at] + piece + data[at + length :]
    with suppress(BadTags):
        read(data)


@quickly
@given(
    st.recursive(
        st.none() | st.booleans() | st.floats() | st.integers() | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from([*TAKEOUT, "timestamp", "name"]), inner),
        max_leaves=8,
    )
)
def test_any_json_gives_names_that_are_text(value):
    found = read_takeout(json.dumps(dict.fromkeys(TAKEOUT, value)).encode())
    assert all(isinstance(name, str) for name in [found.title, *found.names])


LONG = "a" * 50


@pytest.mark.parametrize(
    ("photo", "right", "wrong"),
    [
        ("a.jpg", "a.jpg.json", "a.jpg(1).json"),
        ("a(1).JPG", "a.JPG(1).json", "a.JPG.json"),
        ("a(1).jpg", "a(1).jpg.json", "a.jpg.json"),
        ("a(2).jpg", "a.jpg.supplemental-metadata(2).json", "a.jpg.supplemental-metadata.json"),
        ("a-bearbeitet.jpg", "a.jpg.json", "a.png.json"),
        ("a-modifie\u0301(1).jpg", "a.jpg(1).json", "a.jpg.json"),
        ("PXL_20231006_063000139.jpg", "PXL_20231006_063000139.jpg.supplemental-metada.json", "metadata.json"),
        (f"{LONG}(1).jpg", f"{LONG[:46]}(1).json", f"{LONG[:46]}.json"),
    ],
)
def test_takeout_files_are_paired(photo, right, wrong):
    assert Folder(Path(), [photo, wrong, right]).sidecars(photo).takeout[0] == right


def test_a_sidecar_by_stem_belongs_to_the_raw():
    folder = Folder(Path(), ["a.CR2", "a.JPG", "a.xmp"])
    assert [folder.sidecars(name).stem_is_shared() for name in ("a.CR2", "a.JPG")] == [False, True]
