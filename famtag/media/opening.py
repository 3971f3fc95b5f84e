"""Reading a photo's file and recognising its format, within limits, with a reason for every refusal."""

import io
import os
import stat
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from PIL import Image, PngImagePlugin, UnidentifiedImageError
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import PREFIXES as TIFF_HEADERS
from PIL.TiffImagePlugin import TiffImageFile

from famtag.errors import FamtagError
from famtag.media.suffixes import UNSUPPORTED, is_raw
from famtag.media.walk import Skipped

MAX_PIXELS = 400_000_000
MAX_BYTES = 2_500_000_000  # holds that many pixels as an uncompressed 16-bit scan
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "BMP", "GIF")
TOO_MANY_PIXELS = f"more than the limit of {MAX_PIXELS // 10**6} megapixels"

Image.MAX_IMAGE_PIXELS = MAX_PIXELS
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY  # Photoshop's XMP can pass Pillow's 1 MB for one chunk
warnings.filterwarnings("ignore", module=r"PIL\.")  # about odd metadata, and without the file's name


class Unreadable(FamtagError):
    """A file that gives no picture."""

    def __init__(self, path: Path, reason: str, transient: bool = False) -> None:
        super().__init__(
            f"Cannot use {path}: {reason}.", hint="Choose a JPEG, HEIC, AVIF, WebP, PNG, TIFF or camera RAW photo."
        )
        self.args = (path, reason, transient)
        self.skipped = Skipped(path, reason, transient)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Whatever goes wrong with the file comes out as `Unreadable`. Only its content is held against it for good."""
    try:
        yield
    except (FamtagError, ImportError):
        raise
    except UnidentifiedImageError as error:
        raise Unreadable(path, "not a readable image") from error
    except Image.DecompressionBombError as error:
        raise Unreadable(path, TOO_MANY_PIXELS) from error
    except Exception as error:  # decoders raise errors of every class on damaged files
        if isinstance(error, OSError) and error.strerror:  # from the system: a decoder's has only a message
            raise Unreadable(path, f"cannot be read: {error.strerror}", transient=True) from error
        if isinstance(error, MemoryError) or "memory" in str(error).lower():
            raise Unreadable(path, "too large for the free memory", transient=True) from error
        raise Unreadable(path, f"the image is damaged ({str(error).strip()})") from error


def checked_size(path: Path) -> int:
    """Of a file that is worth opening."""
    if reason := UNSUPPORTED.get(path.suffix.lower()):
        raise Unreadable(path, reason)
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise Unreadable(path, "not an ordinary file")
    if not status.st_size:
        raise Unreadable(path, "the file is empty")
    if status.st_size > MAX_BYTES:
        raise Unreadable(path, f"larger than the limit of {MAX_BYTES / 10**9} GB")
    return status.st_size


def read_whole(path: Path) -> bytes:
    with path.open("rb") as file:
        before = os.fstat(file.fileno())
        data = file.read(before.st_size)
        after = os.fstat(file.fileno())
    if (len(data), before.st_size, before.st_mtime_ns) != (after.st_size, after.st_size, after.st_mtime_ns):
        raise Unreadable(path, "changed while it was read; the next scan tries again", transient=True)
    return data


def check_pixels(size: tuple[int, int]) -> None:
    if size[0] * size[1] > MAX_PIXELS:
        raise Image.DecompressionBombError


def open_image(path: Path, file: BinaryIO) -> Image.Image | None:
    """With its pixels still to be decoded. None for camera RAW, of which Pillow would open the thumbnail."""
    head = file.read(16)
    if is_raw(path) and head[:4] in TIFF_HEADERS:
        return None
    try:
        image: Image.Image = Image.open(file, formats=FORMATS)
    except UnidentifiedImageError:
        if is_raw(path):
            return None
        if head[4:8] != b"ftyp":
            raise
        image = _open_heif(file)
    if isinstance(image, TiffImageFile) and Base.DNGVersion in image.tag_v2:
        return None
    check_pixels(image.size)
    return image


def open_jpeg(data: bytes) -> Image.Image:
    return Image.open(io.BytesIO(data), formats=["JPEG"])


def _open_heif(file: BinaryIO) -> Image.Image:
    import pillow_heif

    pillow_heif.register_heif_opener(decode_threads=1, thumbnails=False, depth_images=False, aux_images=False)
    return Image.open(file, formats=["HEIF"])
