"""The same commands on real pictures, with the builtin models."""

import subprocess
import sys

import pytest
from PIL import Image
from PIL.ExifTags import Base
from rich.console import Console

from famtag.services.people import face_edits, listings
from famtag.services.people.photo_edits import add_face
from famtag.services.people.show import show
from famtag.services.scanning.scan import scan

HEAVY = ("torch", "faiss", "alembic", "cv2", "openvino", "onnxruntime")


@pytest.fixture(scope="module")
def scanned(tmp_path_factory, portraits):
    """A library that the tests only read, and its photo of two people."""
    folder = tmp_path_factory.mktemp("real")
    pair = side_by_side(portraits["collins"], portraits["hopper"])
    pair.save(folder / "pair.jpg")
    portraits["hopper"].save(folder / "hopper.png")
    library = tmp_path_factory.mktemp("scanned")
    scan(folder, library=library, models="builtin", workers=1)
    face_edits.name(listings.faces(photo=folder / "pair.jpg", library=library)[1].id, "Grace", library=library)
    return library, folder / "pair.jpg"


def side_by_side(left, right):
    pair = Image.new("RGB", (1024, 600))
    pair.paste(left)
    pair.paste(right, (512, 0))
    return pair


def heavy_imports(library, *command):
    arguments = [sys.executable, "-X", "importtime", "-m", "famtag", *command, "--library", library]
    imports = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in imports}
    assert "sqlalchemy" in loaded
    return loaded.intersection(HEAVY)


@pytest.mark.parametrize("command", [["people"], ["faces"], ["photos", "Grace"], ["status"], ["show", "1"]])
def test_reading_imports_nothing_heavy(scanned, command):
    assert heavy_imports(scanned[0], *command) == set()


def test_a_scan_that_finds_nothing_new_loads_no_model(scanned):
    assert heavy_imports(scanned[0], "scan") <= {"cv2"}


def test_show_marks_the_faces_where_they_are(scanned, tmp_path):
    library, pair = scanned
    shown = show(pair, out=tmp_path / "marked.png", library=library)
    assert [face.name for face in shown.faces] == [None, "Grace"]
    with Image.open(tmp_path / "marked.png") as marked:
        for left, top, _, bottom in (face.box for face in shown.faces):
            assert marked.getpixel((int(left * 1024) + 1, int((top + bottom) * 300))) == (255, 212, 0)


def test_show_overwrites_its_own_pictures_and_nothing_else(scanned, tmp_path, famtag_cli):
    library, pair = scanned
    before = pair.read_bytes()
    targets = [tmp_path / "a.jpg", tmp_path / "a.jpg", pair, tmp_path / "a.txt", tmp_path / "no/a.png"]
    assert [famtag_cli("show", "grace", "--out", out, "--library", library).code for out in targets] == [0, 0, 1, 1, 1]
    assert pair.read_bytes() == before


def test_show_draws_in_a_terminal_and_lists_in_a_pipe(scanned, famtag_cli, monkeypatch):
    library, pair = scanned
    assert "--out" in famtag_cli("show", pair, "--library", library).err
    monkeypatch.setattr(
        "famtag.cli.show.out", Console(force_terminal=True, color_system="truecolor", no_color=False, width=60)
    )
    drawn = famtag_cli("show", pair, "--library", library).out
    assert "Grace" in drawn and drawn.count("\N{UPPER HALF BLOCK}") > 2 * 24 * 12


def test_names_follow_a_photo_through_tags_a_crop_and_going_offline(tmp_path, portraits):
    path, pair = tmp_path / "pair.jpg", side_by_side(portraits["collins"], portraits["hopper"])
    pair.save(path)
    scan(tmp_path, models="builtin", workers=1)
    for face, name in zip(listings.faces(), ("Eileen", "Grace"), strict=True):
        face_edits.name(face.id, name)
    named = [(face.id, face.name) for face in listings.faces()]

    pair.crop((100, 0, 1024, 450)).save(path)
    assert scan(workers=1).analysed == 1
    assert [(face.id, face.name) for face in listings.faces()] == named

    named.append((add_face(path, (0.02, 0.6, 0.2, 0.95), person="Eileen").faces[0], "Eileen"))
    tags = Image.Exif()
    tags[Base.ImageDescription] = "tagged elsewhere"
    pair.crop((100, 0, 1024, 450)).save(path, exif=tags, quality=60)
    assert scan(workers=1).analysed == 1
    assert [(face.id, face.name) for face in listings.faces()] == named

    path.unlink()
    assert (show(named[0][0]).photo, show("Eileen").picture.width > 2 * 112) == (None, True)
