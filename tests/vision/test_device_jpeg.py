"""The GPU's JPEG path, with torchvision decoding on the CPU."""

import numpy as np
import pytest

from famtag.media.decode import JPEG_END, Picture
from famtag.vision.runtimes.torch_jpeg import TorchJpeg

pytestmark = pytest.mark.filterwarnings("ignore:The given buffer", "ignore:The image decoding")


@pytest.fixture
def large(portraits):
    return portraits["collins"].resize((1501, 1403))


def never(data, reduction):
    raise AssertionError("this file is Pillow's")


@pytest.mark.parametrize("side", [1501, 700, 500, 370, 100])
def test_the_device_gives_the_pixels_that_pillow_does(large, tmp_path, side):
    large.save(path := tmp_path / "photo.jpg")
    answers = []

    def decoder(data, reduction):
        answers.append(TorchJpeg("cpu")(data, reduction))
        return answers[-1]

    ours, pillows = (np.asarray(Picture(path, one).stored(side), int) for one in (decoder, None))
    assert answers[0] is not None
    assert ours.shape == pillows.shape
    assert np.abs(ours - pillows).mean() < 1


@pytest.mark.parametrize(
    ("mode", "options"), [("CMYK", {}), ("RGB", {"progressive": True}), ("RGB", {"keep_rgb": True})]
)
def test_an_unusual_jpeg_is_left_to_pillow(large, tmp_path, mode, options):
    large.convert(mode).save(path := tmp_path / "photo.jpg", **options)
    assert Picture(path, never).stored(700).size == (751, 702)


def test_a_file_cut_short_still_gives_its_warning(large, tmp_path):
    large.save(path := tmp_path / "photo.jpg", comment=JPEG_END)
    path.write_bytes(path.read_bytes()[:-20_000])
    picture = Picture(path, never)
    picture.stored(700)
    assert "cut short" in picture.warning


def test_a_file_that_the_device_refuses_is_decoded_on_the_host(large, tmp_path):
    large.save(path := tmp_path / "photo.jpg")
    refusing = Picture(path, lambda data, reduction: TorchJpeg("cpu")(data[:100], reduction))
    assert refusing.stored(700).tobytes() == Picture(path).stored(700).tobytes()
