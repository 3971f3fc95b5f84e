"""Which files a scan looks at. A suffix only gets a file looked at: its content decides the format."""

from pathlib import Path


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


RAW = _suffixes(
    "3fr arw cr2 cr3 crw dcr dng erf fff iiq kdc mef mos mrw nef nrw orf pef raf raw rw2 rwl sr2 srf srw x3f"
)
PHOTOS = RAW | _suffixes("avif bmp gif heic heif hif jfif jpe jpeg jpg mpo png tif tiff webp")
VIDEOS = _suffixes("3g2 3gp asf avi dv flv m2t m2ts m4v mkv mod mov mp4 mpeg mpg mts ogv vob webm wmv")
UNSUPPORTED = dict.fromkeys(VIDEOS, "videos are not scanned") | dict.fromkeys(
    _suffixes("jp2 jxl psd"), "this image format is not supported"
)


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in PHOTOS


def is_raw(path: Path) -> bool:
    return path.suffix.lower() in RAW
