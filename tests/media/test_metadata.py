import struct
import zlib

import pillow_heif
import pytest
from PIL import Image, ImageFile
from PIL.ExifTags import Base

from famtag.media.decode import Picture
from famtag.media.metadata import EXTENDED_XMP, read_embedded

XMP = '<x:xmpmeta xmlns:x="adobe:ns:meta/">Æske</x:xmpmeta>'.encode()


def segment(marker, data):
    return bytes([0xFF, marker]) + struct.pack(">H", len(data) + 2) + data


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


@pytest.fixture
def without_decoding(monkeypatch):
    def read(path):
        with monkeypatch.context() as patch:
            patch.setattr(ImageFile.ImageFile, "load", lambda _: pytest.fail("decoded"))
            embedded = read_embedded(path)
        assert embedded == Picture(path).embedded
        return embedded

    return read


@pytest.mark.parametrize("kind", ["JPEG", "WEBP", "TIFF", "AVIF", "HEIF"])
def test_the_packet_of_each_format(tmp_path, photo, without_decoding, kind):
    pillow_heif.register_heif_opener()
    photo.save(tmp_path / "a", kind, xmp=XMP + b"\0", tiffinfo={Base.XMLPacket: XMP})
    assert without_decoding(tmp_path / "a").xmp == XMP


@pytest.mark.parametrize(
    "packet",
    [
        chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + XMP),
        chunk(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(XMP + b" " * 2**21)),
        chunk(b"tEXt", b"Raw profile type xmp\0\nxmp\n%8d\n%b\n" % (len(XMP), XMP.hex("\n", 36).encode())),
    ],
    ids=["plain", "large", "hexadecimal"],
)
def test_tags_that_follow_the_pixels_of_a_png(tmp_path, photo, without_decoding, packet):
    photo.save(path := tmp_path / "a.png")
    tags, data = Image.Exif(), path.read_bytes()
    tags[Base.Orientation] = 6
    path.write_bytes(data[:-12] + packet + chunk(b"eXIf", tags.tobytes()[6:]) + data[-12:])
    embedded = without_decoding(path)
    assert (embedded.xmp, embedded.orientation) == (XMP, 6)


def test_extended_xmp_is_put_together_from_its_own_parts(tmp_path, photo):
    def part(name, start, end):
        return segment(0xE1, EXTENDED_XMP + name + struct.pack(">II", len(XMP), start) + XMP[start:end])

    own, stale = b"A" * 32, b"B" * 32
    parts = part(own, 20, None) + part(stale, 0, 9) + part(own, 0, 20)
    photo.save(tmp_path / "a.jpg", xmp=b'<d HasExtendedXMP="%b"/>' % own, extra=parts)
    assert read_embedded(tmp_path / "a.jpg").extended_xmp == XMP


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("words", [("Æske",), ("Æske", "beach")])
def test_iptc_keywords_are_read_in_the_declared_encoding(tmp_path, photo, words, encoding):
    records = b"".join(b"\x1c\2\x19" + struct.pack(">H", len(one)) + one for one in (w.encode(encoding) for w in words))
    records = b"\x1c\1\x5a\0\3\x1b%G" * (encoding == "utf-8") + records
    block = b"Photoshop 3.0\08BIM\4\4\0\0" + struct.pack(">I", len(records)) + records
    photo.save(tmp_path / "a.jpg", extra=segment(0xED, block))
    assert read_embedded(tmp_path / "a.jpg").keywords == words


@pytest.mark.parametrize("value", [0, 9])
def test_an_orientation_out_of_range_means_upright(tmp_path, photo, value):
    tags = Image.Exif()
    tags[Base.Orientation] = value
    photo.save(tmp_path / "a.jpg", exif=tags)
    assert read_embedded(tmp_path / "a.jpg").orientation == 1
