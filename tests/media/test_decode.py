import pickle
import struct
from datetime import datetime

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageOps
from PIL.ExifTags import IFD, Base

from famtag.formats.xmp import NAMESPACES
from famtag.media.decode import Picture, upright
from famtag.media.opening import Unreadable


def exif(details=None, **tags):
    result = Image.Exif()
    result.update({Base[name]: value for name, value in tags.items()})
    result.get_ifd(IFD.Exif).update({Base[name]: value for name, value in (details or {}).items()})
    return result


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", [1, 3, 6, 7])
def test_each_format_is_known_by_content_and_turned_once(tmp_path, photo, difference, kind, orientation):
    pillow_heif.register_heif_opener()
    path = tmp_path / "photo.png"
    photo.save(path, kind, exif=exif(Orientation=orientation).tobytes())
    expected = photo.copy()
    expected.getexif()[Base.Orientation] = orientation
    expected = ImageOps.exif_transpose(expected)
    picture = Picture(path)
    assert (picture.width, picture.height) == expected.size
    assert difference(upright(path, 500), expected) < 10
    assert (picture.embedded.size, picture.embedded.orientation) == (photo.size, orientation)

    # A sidecar's orientation takes the place of the file's, whoever applies that.
    assert difference(upright(path, 500, orientation=8), photo.transpose(Image.Transpose.ROTATE_90)) < 10
    assert Picture(path, orientation=1).width == photo.width


@pytest.mark.parametrize(("orientation", "turn"), [(3, 180), (6, -90)])
def test_a_heic_that_is_turned_only_in_exif(tmp_path, photo, difference, orientation, turn):
    def entry(value):
        return struct.pack(">HHIH", Base.Orientation, 3, 1, value)

    pillow_heif.register_heif_opener()
    photo.save(path := tmp_path / "a.heic", "HEIF", exif=exif(Orientation=1).tobytes())
    path.write_bytes(path.read_bytes().replace(entry(1), entry(orientation)))
    assert difference(upright(path, 500), photo.rotate(turn, expand=True)) < 10


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_decodes_no_larger_than_needed(tmp_path, photo, name):
    photo.resize((1600, 2000)).save(tmp_path / name)
    assert Picture(tmp_path / name).stored(450).size == (400, 500)
    assert upright(tmp_path / name, 100).size == (80, 100)


def test_cmyk_alpha_and_16_bit_look_as_they_should(tmp_path, photo, difference):
    photo.convert("CMYK").save(tmp_path / "cmyk.jpg")
    assert difference(upright(tmp_path / "cmyk.jpg", 500), photo) < 10
    Image.new("RGBA", (8, 8), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    assert upright(tmp_path / "clear.png", 8).getpixel((0, 0)) == (255, 255, 255)
    grey = ImageOps.autocontrast(photo.convert("L"))
    Image.fromarray(np.asarray(grey, np.uint16) * 3 + 9000).save(tmp_path / "deep.tif")
    assert difference(upright(tmp_path / "deep.tif", 500), grey.convert("RGB")) < 2


@pytest.mark.parametrize(("name", "options"), [("a.jpg", {}), ("a.jpg", {"progressive": True}), ("a.png", {})])
def test_a_truncated_file_gives_what_it_has_and_a_warning(tmp_path, photo, difference, name, options):
    path = tmp_path / name
    photo.save(path, **options)
    path.write_bytes(path.read_bytes()[:-1000])
    picture = Picture(path)
    assert difference(picture.stored(500).crop((0, 0, 128, 48)), photo.crop((0, 0, 128, 48))) < 10
    assert "cut short" in picture.warning


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [("a.jpg", b"", "empty"), ("a.jpg", b"text", "not a readable image"), ("a.dng", b"II*\0", "RAW")],
)
def test_files_without_a_picture(tmp_path, name, data, reason):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(Unreadable, match=reason) as caught:
        Picture(tmp_path / name)
    assert pickle.loads(pickle.dumps(caught.value)).skipped == caught.value.skipped
    assert not caught.value.skipped.transient


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA", "I;16", "I;16B", "F", "CMYK"])
def test_any_kind_of_pixels_can_be_reduced(tmp_path, photo, difference, monkeypatch, mode):
    monkeypatch.setattr("famtag.media.decode.KEPT_PIXELS", 6000)
    monkeypatch.setattr("famtag.media.colours.STRIP_ROWS", 7)
    grey = ImageOps.autocontrast(photo.convert("L"))
    (grey.convert("I") if ";" in mode else grey).convert(mode).save(tmp_path / "a.tif")
    found, expected = (ImageOps.autocontrast(one) for one in (upright(tmp_path / "a.tif", 500), grey.reduce(2)))
    assert difference(found, expected.convert("RGB")) < (25 if mode == "1" else 4)


def test_a_jpeg_is_one_photo_under_any_name(tmp_path, photo, difference):
    photo.save(tmp_path / "a.dng", "MPO", save_all=True, append_images=[ImageOps.invert(photo)])
    assert difference(upright(tmp_path / "a.dng", 500), photo) < 10


def test_a_huge_picture_is_kept_at_a_fraction(tmp_path):
    Image.new("1", (6400, 4800)).save(tmp_path / "a.png")
    picture = Picture(tmp_path / "a.png")
    assert (picture.width, picture.stored(10_000).width, picture.finest_scale) == (6400, 3200, 0.5)


NOON = "2011:05:06 12:00:00"


@pytest.mark.parametrize(
    ("tags", "taken", "scanned"),
    [
        (exif({"DateTimeOriginal": NOON}, Make="Canon", Model="EOS 6D"), datetime(2011, 5, 6, 12), False),
        (exif({"DateTimeOriginal": "1880:01:02 03:04:05"}), datetime(1880, 1, 2, 3, 4, 5), False),
        (exif({"DateTimeOriginal": "0000:00:00 00:00:00"}), None, False),
        (exif(DateTime=NOON), None, False),
        (exif({"DateTimeOriginal": NOON}, Make="EPSON", Model="Perfection V600"), datetime(2011, 5, 6, 12), True),
        (exif({"DateTimeOriginal": NOON, "FileSource": b"\x02"}), datetime(2011, 5, 6, 12), True),
        (exif({"DateTimeDigitized": NOON}, Software="Photoshop"), datetime(2011, 5, 6, 12), True),
        (exif({"DateTimeOriginal": "1956:07:01 00:00:00"}, Software="VueScan"), datetime(1956, 7, 1), False),
    ],
)
def test_dates_and_whether_they_are_evidence(tmp_path, photo, tags, taken, scanned):
    photo.save(tmp_path / "a.jpg", exif=tags)
    picture = Picture(tmp_path / "a.jpg")
    assert (picture.embedded.taken, picture.embedded.scanned) == (taken, scanned)


@pytest.mark.parametrize(
    ("body", "taken"),
    [
        ('p:DateCreated="2015-07-03T11:42:24.5+02:00"/>', datetime(2015, 7, 3, 11, 42, 24)),
        ("><p:DateCreated>1956</p:DateCreated></rdf:Description>", datetime(1956, 1, 1)),
        ('><p:Pantry p:DateCreated="2009"/></rdf:Description>', None),  # of a picture that was pasted in
        ("never closed", None),
    ],
)
def test_xmp_dates(tmp_path, photo, body, taken):
    names = f'xmlns:rdf="{NAMESPACES["rdf"]}" xmlns:p="{NAMESPACES["photoshop"]}"'
    photo.save(tmp_path / "a.jpg", xmp=f"<rdf:RDF {names}><rdf:Description {body}</rdf:RDF>".encode())
    assert Picture(tmp_path / "a.jpg").embedded.taken == taken
