"""Pixels of any kind into 8-bit RGB."""

from math import ceil

from PIL import Image

STRIP_ROWS = 256


def reduced(image: Image.Image, reduction: int) -> Image.Image:
    return image.reduce(reduction) if reduction > 1 else image


def reduced_rgb(image: Image.Image, reduction: int) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # 16-bit scans often use a narrow part of their range
        image = _reduced_as("F", image, reduction)
        darkest, lightest = image.getextrema()
        gain = 255 / ((lightest - darkest) or 1)  # type: ignore[operator]
        return image.point(lambda value: (value - darkest) * gain).convert("RGB")
    if image.has_transparency_data:
        image = _reduced_as("RGBA", image, reduction)
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return reduced(image, reduction) if image.mode == "RGB" else _reduced_as("RGB", image, reduction)


def _reduced_as(mode: str, image: Image.Image, reduction: int) -> Image.Image:
    """A strip at a time, since a huge scan converted whole would take several times its own memory."""
    result = Image.new(mode, (ceil(image.width / reduction), ceil(image.height / reduction)))
    for top in range(0, result.height, STRIP_ROWS):
        strip = image.crop((0, top * reduction, image.width, min((top + STRIP_ROWS) * reduction, image.height)))
        result.paste(reduced(strip.convert(mode), reduction), (0, top))
    return result
