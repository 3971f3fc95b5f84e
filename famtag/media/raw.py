"""Camera RAW files, through LibRaw: the camera's own preview if it is large, and else the sensor's data."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import isclose
from typing import BinaryIO

import rawpy
from PIL import Image

from famtag.media.opening import check_pixels, open_jpeg
from famtag.media.orientation import turned_size

LARGE_PREVIEW_PX = 1600  # on the longer side: Sony's has 1616, and most makers' are of full size
HALVED_FROM_PX = 4000  # developing at half size needs no demosaicing
TOLERANCE = 0.02  # sensors have a margin that the camera leaves out
NO_PICTURE = "no RAW picture that can be decoded"
ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)  # by LibRaw's `flip`


class Raw:
    """`size` is as stored. `preview` is a JPEG of the whole picture, with the orientation `preview_turn` applied."""

    def __init__(self, file: BinaryIO) -> None:
        file.seek(0)
        self.data = file.read()
        with self._opened() as raw:
            sizes = raw.sizes
            self.size: tuple[int, int] = (sizes.width, sizes.height)
            check_pixels(self.size)
            self.orientation = ORIENTATIONS[sizes.flip % 8]
            self.preview, self.preview_turn = b"", 1
            with suppress(rawpy.LibRawError, OSError):  # there is none, or not one that Pillow reads
                if (found := raw.extract_thumb()).format == rawpy.ThumbFormat.JPEG:
                    self._consider(bytes(found.data))

    def develop(self) -> Image.Image:
        with self._opened() as raw:
            pixels = raw.postprocess(
                half_size=max(self.size) >= HALVED_FROM_PX,
                demosaic_algorithm=rawpy.DemosaicAlgorithm.PPG,
                use_camera_wb=True,
                user_flip=0,
            )
        if not pixels.any():  # LibRaw says nothing when the data is gone
            raise ValueError(NO_PICTURE)
        image = Image.fromarray(pixels if pixels.shape[2] == 3 else pixels[..., 0])  # some sensors see no colour
        self._take_shape(image.size)  # a few have oblong or diagonal pixels
        return image

    def _consider(self, preview: bytes) -> None:
        """One of another shape is cropped or has bars, so boxes on it would be out of place."""
        size = open_jpeg(preview).size
        check_pixels(size)
        if max(size) < min(LARGE_PREVIEW_PX, 0.8 * max(self.size)):
            return
        for turn in (1, self.orientation):
            width, height = turned_size(size, turn)
            if isclose(width / height, self.size[0] / self.size[1], rel_tol=TOLERANCE):
                self.preview, self.preview_turn = preview, turn
                self._take_shape((width, height))
                return

    def _take_shape(self, size: tuple[int, int]) -> None:
        """The pixels that are analysed must be a scaled copy of `size`."""
        scale = max(self.size) / max(size)
        self.size = size if scale < 1 + TOLERANCE else (round(size[0] * scale), round(size[1] * scale))

    @contextmanager
    def _opened(self) -> Iterator[rawpy.RawPy]:
        try:
            with rawpy.imread(io.BytesIO(self.data)) as raw:
                yield raw
        except rawpy.LibRawUnsufficientMemoryError as error:
            raise MemoryError from error
        except rawpy.LibRawTooBigError as error:
            raise Image.DecompressionBombError from error
        except rawpy.LibRawError as error:
            raise ValueError(NO_PICTURE) from error
