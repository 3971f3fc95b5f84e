import struct
import subprocess
import sys
from datetime import datetime

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base

from famtag.media.decode import Picture, upright
from famtag.media.metadata import read_embedded
from famtag.media.opening import Unreadable
from famtag.media.orientation import TURNS

XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"></x:xmpmeta>'


@pytest.fixture
def scene(portraits):
    return portraits["hopper"].resize((300, 200))


def plain(size):
    return Image.new("RGB", size, "red")


def shows(image, expected):
    """Developing chooses its own brightness."""
    a, b = (np.asarray(one.convert("L").resize((30, 30))).ravel() for one in (image, expected))
    return image.size == expected.size and a.std() > 0 and np.corrcoef(a, b)[0, 1] > 0.95


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("has_preview", [False, True])
def test_size_orientation_date_and_packet(tmp_path, dng, scene, orientation, has_preview):
    path = tmp_path / "a.DNG"
    tags = {"Orientation": orientation, "DateTimeOriginal": "2019:06:06 07:29:51", "XMLPacket": XMP}
    path.write_bytes(dng(scene, scene if has_preview else plain((60, 40)), **tags))
    expected = scene.transpose(TURNS[orientation]) if orientation > 1 else scene
    picture, embedded = Picture(path), read_embedded(path)
    assert (picture.width, picture.height) == expected.size
    assert (embedded.size, embedded.orientation, embedded.xmp) == (scene.size, orientation, XMP)
    assert embedded.taken == datetime(2019, 6, 6, 7, 29, 51)
    assert shows(upright(path, 500), expected)
    assert shows(upright(path, 500, orientation=1), scene)


@pytest.mark.parametrize(
    ("size", "used"), [((300, 200), True), ((270, 180), True), ((90, 60), False), ((300, 169), False)]
)
def test_only_a_large_preview_of_the_whole_picture_is_used(tmp_path, dng, scene, size, used):
    (tmp_path / "a.dng").write_bytes(dng(scene, plain(size)))
    picture = Picture(tmp_path / "a.dng")
    image = picture.stored(1000)
    assert (picture.width, picture.height, len(image.getcolors(10**6)) == 1) == (300, 200, used)
    assert picture.finest_scale == image.width / 300


def test_a_preview_that_is_upright_already_is_not_turned_again(tmp_path, dng, scene):
    expected = scene.transpose(TURNS[6])
    (tmp_path / "a.dng").write_bytes(dng(plain(scene.size), expected, Orientation=6))
    assert shows(upright(tmp_path / "a.dng", 500), expected)


def test_a_dng_under_another_name_does_not_give_its_thumbnail(tmp_path, dng, scene):
    (tmp_path / "a.tif").write_bytes(dng(scene, plain((60, 40))))
    assert shows(upright(tmp_path / "a.tif", 500), scene)


def test_a_raw_file_that_is_cut_short(tmp_path, dng, scene):
    (tmp_path / "a.dng").write_bytes(dng(scene, plain((60, 40)))[:-60_000])
    with pytest.raises(Unreadable, match="damaged"):
        Picture(tmp_path / "a.dng")


def test_a_raw_file_that_is_no_tiff(tmp_path, scene):
    """Fujifilm's: a header, a JPEG that holds the tags, records that give the size, and the sensor's data."""
    tags = Image.Exif()
    tags.update({Base.Make: "FUJIFILM", Base.Model: "X100", Base.Orientation: 6})
    tags.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = "2012:03:04 05:06:07"
    scene.save(tmp_path / "preview.jpg", exif=tags, xmp=XMP)
    jpeg, sensor = (tmp_path / "preview.jpg").read_bytes(), bytes(2 * 300 * 200)
    jpeg = jpeg[:2] + jpeg[20:]  # a camera writes no JFIF header
    records = struct.pack(">I4H4H2H2B", 3, 0x100, 4, 200, 300, 0x121, 4, 200, 300, 0x130, 2, 0, 8)
    places = (160, len(jpeg), 160 + len(jpeg), len(records), 160 + len(jpeg) + len(records), len(sensor))
    header = b"FUJIFILMCCD-RAW 0201FF129502X100".ljust(84, b"\0") + struct.pack(">6I", *places)
    (path := tmp_path / "a.raf").write_bytes(header.ljust(160, b"\0") + jpeg + records + sensor)
    assert (read_embedded(path).taken, read_embedded(path).xmp) == (datetime(2012, 3, 4, 5, 6, 7), XMP)
    assert shows(upright(path, 500), scene.transpose(TURNS[6]))


def test_rawpy_is_loaded_only_for_a_raw_file(tmp_path, photo):
    photo.save(tmp_path / "a.tif")
    code = "import sys, pathlib, famtag.media.decode as d; d.Picture(pathlib.Path('a.tif')); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, check=True).stdout.split()
    assert b"PIL.TiffImagePlugin" in loaded and b"rawpy" not in loaded
