"""Files that change, vanish, are damaged or are too large."""

import errno
import io
import os
import random
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pillow_heif
import pytest

from famtag.media.decode import Picture
from famtag.media.opening import MAX_BYTES, Unreadable


def refusal(path):
    with pytest.raises(Unreadable) as caught:
        Picture(path).stored(100)
    return caught.value.skipped


@pytest.fixture
def while_reading(monkeypatch):
    def arrange(event):
        class Disturbed(io.FileIO):
            def read(self, size=-1):
                start = super().read(100)
                event()
                return start + super().read(size - 100)

        monkeypatch.setattr(Path, "open", lambda path, _mode: Disturbed(path))

    return arrange


@pytest.mark.parametrize(
    "change", [lambda p: os.truncate(p, 900), lambda p: os.truncate(p, 10**5), lambda p: os.utime(p, (1, 1))]
)
def test_a_file_that_changes_while_it_is_read_is_left_for_the_next_scan(tmp_path, photo, while_reading, change):
    photo.save(path := tmp_path / "a.jpg")
    while_reading(lambda: change(path))
    skipped = refusal(path)
    assert skipped.transient and "changed while" in skipped.reason


def test_a_drive_that_fails_is_not_held_against_the_file(tmp_path, photo, while_reading):
    def fail():
        raise OSError(errno.EIO, os.strerror(errno.EIO))

    photo.save(tmp_path / "a.jpg")
    while_reading(fail)
    assert refusal(tmp_path / "a.jpg").transient and refusal(tmp_path / "unplugged/a.jpg").transient


@pytest.mark.filterwarnings("ignore:::PIL.TiffImagePlugin")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF", "GIF", "DNG"])
def test_damage_gives_a_picture_or_a_lasting_reason(tmp_path, photo, dng, kind):
    pillow_heif.register_heif_opener()
    path, chance, refused = tmp_path / f"a.{kind}", random.Random(0), 0
    path.write_bytes(dng(photo, photo)) if kind == "DNG" else photo.save(path, kind)
    whole = path.read_bytes()
    for attempt in range(40):
        data = bytearray(whole[: chance.randrange(1, 500) if attempt % 4 == 0 else None])
        data[chance.randrange(min(len(data), 500))] ^= 1 << chance.randrange(4)
        path.write_bytes(data)
        try:
            assert Picture(path).stored(100).mode == "RGB"
        except Unreadable as error:
            assert not error.skipped.transient, error
            refused += 1
    assert refused


CAPPED = """
import pathlib, resource, sys
import pillow_heif, psutil, rawpy
from famtag.media.decode import Picture
from famtag.media.opening import Unreadable

cap = psutil.Process().memory_info().vms + 200_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    try:
        print(Picture(pathlib.Path(path)).stored(1000).size)
    except Unreadable as error:
        print(error.skipped.reason, error.skipped.transient)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps the memory")
def test_input_past_the_limits_is_refused_without_being_decoded(tmp_path, photo, dng):
    """Each file's header claims another size. With 200 MB to spare, none could have been decoded or read whole."""
    pillow_heif.register_heif_opener()

    def claiming(side, kind, layout, prefix=b""):
        photo.save(made := io.BytesIO(), kind)
        own = (160, 128) if kind == "JPEG" else (128, 160)
        data = made.getvalue().replace(prefix + struct.pack(layout, *own), prefix + struct.pack(layout, side, side), 1)
        if kind == "PNG":
            data = data[:29] + struct.pack(">I", zlib.crc32(data[12:29])) + data[33:]
        (path := tmp_path / f"{side}.{kind}").write_bytes(data)
        return path

    kinds = [("JPEG", ">HH"), ("PNG", ">II"), ("GIF", "<HH"), ("BMP", "<II"), ("HEIF", ">II", b"ispe\0\0\0\0")]
    too_many = [claiming(side, *kind) for side in (20_001, 30_000) for kind in kinds]
    raw = dng(photo, photo.resize((8, 10)))
    for side in photo.size:
        raw = raw.replace(struct.pack("<II", 1, side), struct.pack("<II", 1, 20_001))
    (tmp_path / "a.dng").write_bytes(raw)
    with (tmp_path / "long.tif").open("wb") as file:
        file.truncate(MAX_BYTES + 1)

    within = [claiming(19_140, "JPEG", ">HH"), claiming(19_140, "PNG", ">II")]  # 366 megapixels
    paths = [*too_many, tmp_path / "a.dng", tmp_path / "long.tif", *within]
    said = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True, check=True)
    assert said.stdout.splitlines() == [
        *["more than the limit of 400 megapixels False"] * (len(too_many) + 1),
        "larger than the limit of 2.5 GB False",
        "(1197, 1197)",
        "too large for the free memory True",
    ]
