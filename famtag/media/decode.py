"""A file's bytes into upright RGB pixels, at no greater size than is needed."""

import io
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from math import prod
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from PIL import Image
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile

from famtag import settings
from famtag.media.colours import reduced, reduced_rgb
from famtag.media.digest import digest_of
from famtag.media.metadata import open_photo
from famtag.media.opening import checked_size, explained, open_jpeg, read_whole
from famtag.media.orientation import TURNS, as_orientation, turn_left, turned_size

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# From a JPEG's bytes and 1, 2, 4 or 8 to its RGB pixels, smaller by that much. None leaves the file to Pillow.
JpegDecoder: TypeAlias = Callable[[bytes, int], "NDArray[np.uint8] | None"]

KEPT_PIXELS = 16_500_000  # a larger picture is halved until it fits, to bound a worker's memory
HUGE_PIXELS, HUGE_BYTES = 30_000_000, 200_000_000  # decoded by one worker at a time
SMALL_PIXELS = 2_000_000  # decoded sooner than another decoder could be asked
JPEG_BLOCK = 2**20  # bytes at a time: libjpeg slows down near the end of each
JPEG_END = b"\xff\xd9"
CUT_SHORT = "the file is cut short or damaged, so part of the picture is missing"


class Picture:
    """One photo, read once and decoded on demand. `width` and `height` are upright and full size.

    `orientation` is the file's own, unless another is given. `turn` is the part of it that `stored` leaves to do.
    """

    def __init__(self, path: Path, decoder: JpegDecoder | None = None, *, orientation: int | None = None) -> None:
        self.path = path
        self.warning: str | None = None
        self._decoder = decoder
        self._jpeg = b""  # the only format that has cheaper sizes
        self._decoded: Image.Image | None = None
        with explained(path), _one_at_a_time(checked_size(path) > HUGE_BYTES):
            self._data = read_whole(path)
            opened = open_photo(path, io.BytesIO(self._data))
            source, size = opened.source, opened.embedded.size
            if isinstance(source, Image.Image):
                self._take(source, self._data)
            elif source.preview:
                self._take(open_jpeg(source.preview), source.preview)
            else:
                with _one_at_a_time(prod(size) > HUGE_PIXELS):
                    self._take(source.develop(), b"")
                size = source.size
            if len(self._data) > HUGE_BYTES:  # not kept while the next worker reads such a file
                self.digest, self._data = digest_of(self._data), b""
        self.embedded = opened.embedded
        self.orientation = as_orientation(orientation or self.embedded.orientation)
        self.turn = turn_left(self.orientation, after=opened.applied)
        self.width, self.height = turned_size(size, self.orientation)

    @cached_property
    def digest(self) -> bytes:
        return digest_of(self._data)

    def stored(self, longest_side: float) -> Image.Image:
        """The picture before `turn` is applied: the cheapest size with this long a side, or else the finest."""
        reduction = max(int(self._longest / longest_side), self._least_reduction)
        with explained(self.path):
            if self._decoded is None:
                return self._load_jpeg(reduction)
            return reduced(self._decoded, reduction // self._least_reduction)

    @property
    def finest_scale(self) -> float:
        return self._longest / self._least_reduction / max(self.width, self.height)

    def _take(self, image: Image.Image, data: bytes) -> None:
        self._longest, self._least_reduction = max(image.size), 1
        while prod(image.size) > KEPT_PIXELS * self._least_reduction**2:
            self._least_reduction *= 2
        if isinstance(image, JpegImageFile):
            self._jpeg = data
        else:
            self._decoded = self._load(image, self._least_reduction, partly=image.format == "PNG")

    def _load_jpeg(self, reduction: int) -> Image.Image:
        image = open_jpeg(self._jpeg)
        if self._decoder and _is_ordinary_jpeg(image, self._jpeg):
            drafted = _draft(open_jpeg(self._jpeg), reduction)
            if (pixels := self._decoder(self._jpeg, drafted)) is not None:
                return reduced(Image.fromarray(pixels), reduction // drafted)
        try:
            return self._load(image, reduction, partly=False)
        except OSError:
            self.warning = CUT_SHORT
            return self._load(open_jpeg(self._jpeg + JPEG_END), reduction, partly=True)

    def _load(self, image: Image.Image, reduction: int, *, partly: bool) -> Image.Image:
        """Decode as RGB, smaller by up to `reduction`. With `partly`, the rows before a fault will do."""
        held = prod(image.size)
        if isinstance(image, JpegImageFile):
            reduction //= _draft(image, reduction)
            image.decodermaxblock = JPEG_BLOCK
            if not image.info.get("progressive"):  # else libjpeg holds all of it, however little is asked for
                held = prod(image.size)
        with _one_at_a_time(held > HUGE_PIXELS):
            try:
                image.load()
            except OSError as error:
                if not (partly and isinstance(image, ImageFile) and image.im.getbbox()) or "memory" in str(error):
                    raise
                image.tile, self.warning = [], CUT_SHORT
            result = reduced_rgb(image, reduction)
            if result is not image:
                image.close()  # frees the full size before the next worker has its turn
            return result


def upright(path: Path, longest_side: int, orientation: int | None = None) -> Image.Image:
    """The photo as it should be shown, in RGB, no longer than `longest_side`."""
    picture = Picture(path, orientation=orientation)
    image = picture.stored(longest_side)
    image.thumbnail((longest_side, longest_side), Image.Resampling.LANCZOS)
    return image.transpose(TURNS[picture.turn]) if picture.turn in TURNS else image


def _draft(jpeg: Image.Image, reduction: int) -> int:
    """Ask for a smaller decoding. Returns the part of `reduction` that it will give."""
    full_width = jpeg.width
    jpeg.draft("RGB", (max(jpeg.width // reduction, 1), max(jpeg.height // reduction, 1)))
    return round(full_width / jpeg.width)


def _is_ordinary_jpeg(image: Image.Image, data: bytes) -> bool:
    """As a camera writes it, and whole: a GPU shows other files differently, or says nothing when one is cut short."""
    return (
        SMALL_PIXELS < image.width * image.height <= HUGE_PIXELS
        and image.mode == "RGB"
        and image.info.get("adobe_transform", 1) == 1
        and not image.info.get("progressive")
        and isinstance(image, JpegImageFile)
        and image.fp is not None
        and data.rfind(JPEG_END) > image.fp.tell()  # past the headers, where a thumbnail has an end of its own
    )


def _one_at_a_time(is_huge: bool) -> AbstractContextManager[object]:
    if not is_huge:
        return nullcontext()
    from filelock import FileLock

    return FileLock(settings.cache_folder() / "huge-photo.lock", is_singleton=True)  # a thread may take it twice
