"""Which pack serves a library."""

from famtag import settings
from famtag.errors import FamtagError
from famtag.settings import PathLike
from famtag.store.library import Library
from famtag.vision.models.downloads import choose_pack
from famtag.vision.packs import Pack, pack_named


def pack_of(lib: Library, models: str | None, models_dir: PathLike | None) -> Pack:
    """The library's own, or for a new library the one asked for or the default. Asking for another is an error."""
    requested, current = settings.requested_pack(models), lib.pack
    if not current:
        return choose_pack(requested, models_dir)
    if requested and pack_named(requested).name != current:
        raise FamtagError(
            f"This library uses the pack {current}, not {requested}.",
            hint=f"`famtag models use {requested}` switches it, and keeps every name and decision.",
        )
    return pack_named(current)


def pack_as_scanned(lib: Library) -> Pack:
    """For adding faces outside a scan, which must be embedded as the library's others were."""
    pack = pack_named(lib.pack or "")
    if pack.fingerprint != lib.model:
        raise FamtagError(f"The weights of {pack.name} have changed since the last scan.", hint="Run `famtag scan`.")
    return pack
