"""A small photo, and camera RAW files made from any picture."""

import io
import struct

import numpy as np
import pytest
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import ImageFileDirectory_v2
from PIL.TiffTags import BYTE, LONG


@pytest.fixture
def photo(portraits):
    return portraits["hopper"].resize((128, 160))


@pytest.fixture(scope="session")
def difference():
    return lambda a, b: np.abs(np.asarray(a, float) - np.asarray(b, float)).mean()


TAGS = {tag.name: tag.value for tag in Base} | {"CFAPattern": 33422}  # TIFF/EP's, not EXIF's


def directory(at, **tags):
    made = ImageFileDirectory_v2()
    for name, value in tags.items():
        if isinstance(value, bytes):
            made.tagtype[TAGS[name]] = BYTE
        elif name == "SubIFDs":
            made.tagtype[TAGS[name]] = LONG
        made[TAGS[name]] = value
    return made.tobytes(at)  # counts StripOffsets from its own end


@pytest.fixture(scope="session")
def dng():
    def make(scene, preview, **tags):
        """As cameras lay it out: a preview comes first, and the sensor's data in a directory below it."""
        light = (np.asarray(scene) / 255) ** 2.2 * 65535
        rows, columns = np.indices(light.shape[:2])
        mosaic = light[rows, columns, rows % 2 + columns % 2].astype("<u2").tobytes()
        preview.save(jpeg := io.BytesIO(), "JPEG")

        def strip(image, data):
            size = {"ImageWidth": image.width, "ImageLength": image.height, "RowsPerStrip": image.height}
            return size | {"StripOffsets": 0, "StripByteCounts": len(data)}

        def first(sensor_at):
            kind = {"NewSubfileType": 1, "Compression": 7, "PhotometricInterpretation": 6, "SamplesPerPixel": 3}
            camera = {"Make": "Test", "Model": "One", "DNGVersion": b"\1\4\0\0", "AsShotNeutral": (1.0, 1.0, 1.0)}
            layout = strip(preview, jpeg.getvalue()) | {"BitsPerSample": (8, 8, 8), "SubIFDs": sensor_at}
            return b"II*\0" + struct.pack("<I", 8) + directory(8, **kind, **camera, **layout, **tags) + jpeg.getvalue()

        at = len(first(0))
        kind = {"NewSubfileType": 0, "Compression": 1, "PhotometricInterpretation": 32803, "SamplesPerPixel": 1}
        pattern = {"BitsPerSample": 16, "CFARepeatPatternDim": (2, 2), "CFAPattern": b"\0\1\1\2"}
        return first(at) + directory(at, **kind, **pattern, **strip(scene, mosaic)) + mosaic

    return make
