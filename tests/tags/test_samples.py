"""Files that other programs wrote, against what ExifTool reads in them."""

import json
import shutil
from pathlib import Path

import pytest
from PIL import Image

import famtag
from famtag.formats.frames import to_upright
from famtag.formats.takeout import read_takeout
from famtag.media.metadata import read_embedded
from famtag.media.sidecars import Folder
from famtag.services.scanning.matching import overlap
from famtag.services.tagging.sources import TagReader

SIDES = ("left", "top", "right", "bottom")


@pytest.fixture(scope="module")
def expected(shared):
    return json.loads((shared / "samples/expected.json").read_text(encoding="utf-8"))


def as_pairs(faces):
    return [(face.get("name", ""), pytest.approx([face[side] for side in SIDES], abs=0.002)) for face in faces]


def test_every_region(shared, expected):
    for name, right in expected["images"].items():
        if right.get("pixels") != "none":
            path = shared / "samples" / name
            embedded = read_embedded(path)
            tags = TagReader().read(path, embedded, first=True)
            regions = next((said.regions for said in tags.said.values() if said.regions), [])
            orientation = tags.reading.orientation or embedded.orientation
            found = [(one.name, list(to_upright(one.box, orientation))) for one in regions if one.box]
            assert (found, tags.reading.problem) == (as_pairs(right["faces"]), None), name


def test_every_takeout_file(shared, expected):
    for name, right in expected["images"].items():
        path = shared / "samples" / name
        found = Folder.read(path.parent).sidecars(path.name).takeout
        assert list(found) == ([right["takeout_json"]] if "takeout_json" in right else [])
        for one in found:
            assert f"{read_takeout(path.with_name(one).read_bytes()).taken.isoformat()}Z" == right["takeout_utc"]


def test_every_picasa_file(shared, expected, tmp_path):
    for number, (name, photos) in enumerate(expected["picasa"].items()):
        folder = Path(shutil.copytree((shared / "samples" / name).parent, tmp_path / str(number)))
        folder.chmod(0o755)
        for photo, right in (photos or {"photo01.jpg": {"faces": [], "unnamed_faces": []}}).items():
            Image.new("RGB", (8, 8)).save(folder / photo)
            tags = TagReader().read(folder / photo, read_embedded(folder / photo), first=True)
            found = [(one.name, list(one.box)) for one in tags.said["picasa"].regions]
            assert (found, tags.reading.problem) == (as_pairs(right["faces"] + right["unnamed_faces"]), None)


def test_a_scan_and_a_round_trip_with_the_real_networks(shared, expected, tmp_path, exiftool, monkeypatch):
    monkeypatch.setattr("famtag.services.scanning.scan.update_proposals", lambda *_: None)
    folder, options = tmp_path.resolve() / "photos", {"models_dir": shared / "test-models", "workers": 1}
    for part in ("regions", "takeout", "raw"):
        shutil.copytree(shared / "samples" / part, folder / part, copy_function=shutil.copyfile)
    for path in folder.rglob("*/"):
        path.chmod(0o755)

    def check(library):
        famtag.scan(folder, models="arcface", library=library, **options)
        for photo in famtag.photos(library=library):
            right = expected["images"][Path(photo.path).relative_to(folder).as_posix()]
            assert photo.taken == (right["date_taken"] or right.get("takeout_utc", "")[:-1] or None)
            assert photo.width == pytest.approx(right["width"], rel=0.02)
            assert set(photo.names) == {face["name"] for face in right["faces"]} | set(
                right.get("names_without_box", [])
            )
            faces = famtag.faces(photo=photo.path, library=library)
            assert sum(face.source == "imported" for face in faces) == len(right["faces"])
            for one in right["faces"]:
                assert [face.name for face in faces if overlap(face.box, [one[side] for side in SIDES])] == [
                    one["name"]
                ]

    check(None)
    written = famtag.export_xmp().written
    assert all(tags["RegionInfo"]["RegionList"] and tags["TagsList"] for tags in exiftool(*written))
    before = famtag.faces(), famtag.photos()
    assert not famtag.scan(**options).conflicts
    assert ((famtag.faces(), famtag.photos()), famtag.export_xmp().written) == (before, [])
    check(tmp_path / "fresh")
