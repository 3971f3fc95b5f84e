"""The photos that the timing benchmarks read, made from the data sets."""

import io
import shutil
from functools import cache, partial

import loky
import numpy as np
from marks import wider_marks
from PIL import Image

from famtag.media.decode import upright

PIXELS = 12_000_000
GRAIN = 4.2  # with the quality below, a file of about 3 MB
JPEG_QUALITY = 91
ALBUM_FAMILIES = 6
HEIC_PICTURES = 4  # each takes seconds to encode
CROWD = 20  # faces
FACELESS = ("coffee", "rocket", "chelsea", "brick", "grass", "gravel")  # from scikit-image


def spread(items, count):
    return [items[index * len(items) // count] for index in range(count)]


def photos_in(folder):
    return sorted(folder.rglob("*.jpg"))


def at_12_mp(image, seed):
    scale = (PIXELS / (image.width * image.height)) ** 0.5
    pixels = np.asarray(image.resize((round(image.width * scale), round(image.height * scale))))
    grain = GRAIN * np.random.default_rng(seed).standard_normal((*pixels.shape[:2], 1), np.float32)
    return Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8))


def enlarge(source, target):
    at_12_mp(upright(source, 4096), int(target.stem)).save(target, quality=JPEG_QUALITY)


def reframe(source, target):
    """Another shot of the same people: tilted and framed a little differently."""
    image, rng = upright(source, 4096), np.random.default_rng(int(target.stem))
    box = (rng.uniform(0, 0.04, 4) * (1, 1, -1, -1) + (0, 0, 1, 1)) * (image.size * 2)
    image = image.rotate(rng.uniform(-5, 5), Image.Resampling.BICUBIC).crop(tuple(box))
    at_12_mp(image, int(target.stem)).save(target, quality=JPEG_QUALITY)


def faceless_picture(name, seed):
    from skimage import data

    return at_12_mp(Image.fromarray(getattr(data, name)()).convert("RGB"), seed)


def enlarge_faceless(name, target):
    faceless_picture(name, int(target.stem)).save(target, quality=JPEG_QUALITY)


@cache
def as_heic(source):
    import pillow_heif

    file = io.BytesIO()
    image = pillow_heif.from_pillow(at_12_mp(upright(source, 4096), 0))
    image.save(file, quality=45, enc_params={"preset": "ultrafast"})
    return file.getvalue()


def copy_as_heic(source, target):
    """A padding box with the file's number keeps a scan from taking it for a copy."""
    target.write_bytes(as_heic(source) + b"\0\0\0\x0cfree" + target.stem.encode())


def made(write, sources, folder, suffix=".jpg"):
    """A file in the folder for each source, unless an earlier run left it."""
    targets = [folder / f"{index:04}{suffix}" for index in range(len(sources))]
    folder.mkdir(parents=True, exist_ok=True)
    if missing := [pair for pair in zip(sources, targets, strict=True) if not pair[1].exists()]:
        with loky.ProcessPoolExecutor() as pool:
            list(pool.map(write, *zip(*missing, strict=True)))
    return targets


def enlarged(source_folder, folder, count):
    return made(enlarge, spread(photos_in(source_folder), count), folder)


def crowds(data):
    return [path for path, (boxes, _) in wider_marks(data).items() if len(boxes) >= CROWD]


def photos_of(kind, data, folder, count):
    families = partial(spread, photos_in(data / "tskinface" / "source"))
    match kind:
        case "strangers":
            return made(enlarge, families(count), folder)
        case "album":
            return made(reframe, spread(families(ALBUM_FAMILIES), count), folder)
        case "web":
            return made(shutil.copyfile, families(count), folder)
        case "crowds":
            return made(shutil.copyfile, spread(crowds(data), count), folder)
        case "faceless":
            return made(enlarge_faceless, spread(FACELESS, count), folder)
        case "heic":
            return made(copy_as_heic, spread(families(HEIC_PICTURES), count), folder, ".heic")
