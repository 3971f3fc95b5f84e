"""Files that other programs wrote, against what ExifTool read in them."""

import json

import pytest

from famtag.media.dates import xmp_date
from famtag.media.decode import Picture
from famtag.media.metadata import read_embedded
from famtag.media.opening import Unreadable
from famtag.media.orientation import turned_size


@pytest.fixture
def samples(shared):
    listed = json.loads((shared / "samples/expected.json").read_text("utf-8"))["images"]
    return {shared / "samples" / name: expected for name, expected in listed.items()}


def sidecar_of(path, expected):
    return path.with_name(expected["sidecar"]).read_bytes() if "sidecar" in expected else b""


def given_orientation(path):
    return 6 if path.name == "photo.6.sidecar.jpg" else None


def test_sizes_dates_and_packets_without_decoding(samples):
    for path, expected in samples.items():
        if expected["width"] is None:
            with pytest.raises(Unreadable):
                read_embedded(path)
            continue
        embedded = read_embedded(path)
        size = turned_size(embedded.size, given_orientation(path) or embedded.orientation)
        taken = xmp_date(sidecar_of(path, expected)) or embedded.taken
        assert size == (expected["width"], expected["height"]), path
        assert (taken and taken.isoformat()) == expected["date_taken"], path
        if expected["faces"] and "sidecar" not in expected:
            assert expected["faces"][0]["name"].encode() in embedded.xmp, path


def test_pixels(samples):
    for path, expected in samples.items():
        if expected.get("pixels") == "none":
            with pytest.raises(Unreadable) as caught:
                Picture(path).stored(200)
            assert not caught.value.skipped.transient, path
        elif "200MP" not in path.name:  # takes more than a gigabyte
            picture = Picture(path, orientation=given_orientation(path))
            image = picture.stored(200)
            width, height = turned_size(image.size, picture.turn)
            assert (picture.width, picture.height) == (expected["width"], expected["height"]), path
            assert width / height == pytest.approx(picture.width / picture.height, rel=0.01), path
            assert (image.mode, bool(picture.warning)) == ("RGB", "truncated" in path.name), path
            assert picture.embedded == read_embedded(path), path
