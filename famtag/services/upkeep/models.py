"""Which packs there are, and which one the library uses."""

from dataclasses import dataclass

from famtag.settings import PathLike
from famtag.store.opening import library_exists, open_library
from famtag.vision.models.weights import is_present
from famtag.vision.packs import PACKS


@dataclass(frozen=True)
class PackInfo:
    name: str
    detector: str
    embedder: str
    dimensions: int
    present: bool  # usable without a download
    in_use: bool  # by the library
    licences: list[str]


def models(*, library: PathLike | None = None, models_dir: PathLike | None = None) -> list[PackInfo]:
    """Every model pack. Downloads nothing."""
    in_use = None
    if library_exists(library):
        with open_library(library) as lib:
            in_use = lib.pack
    return [
        PackInfo(
            name=pack.name,
            detector=pack.detector.name,
            embedder=pack.embedder.name,
            dimensions=pack.embedder.dimensions,
            present=is_present(pack, models_dir),
            in_use=pack.name == in_use,
            licences=list(pack.licences),
        )
        for pack in PACKS.values()
    ]
