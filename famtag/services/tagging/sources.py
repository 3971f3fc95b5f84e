"""Everything that a photo's file and its sidecars say, read from disk."""

import stat
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from famtag.formats import xmp
from famtag.formats.frames import Size
from famtag.formats.picasa import PicasaFolder, read_contacts, read_ini
from famtag.formats.regions import Regions, read_orientation, read_regions
from famtag.formats.sidecar_names import PICASA_CONTACTS, folded
from famtag.formats.sidecar_notes import is_copied_date, suffix_served
from famtag.formats.tags import BadTags, Region, check_size
from famtag.formats.takeout import read_takeout
from famtag.media.dates import read_date
from famtag.media.embedded import Embedded
from famtag.media.sidecars import Folder, Sidecars
from famtag.media.suffixes import is_raw
from famtag.media.walk import CLOUD_ONLY, is_cloud_only
from famtag.services.tagging.packets import packet_with_regions
from famtag.store.tagging.readings import Reading
from famtag.store.tagging.tags import Source

Parsed = TypeVar("Parsed")


class OutOfReach(BadTags):
    """Trying again may work even if the file has not changed."""


@dataclass(frozen=True)
class Said:
    """By one source."""

    regions: list[Region]
    size: Size | None = None  # of the picture that the boxes were drawn on
    orientation: int | None = None  # that turns the boxes upright, where it need not be the photo's
    hidden: list[Region] = field(default_factory=list)  # those of `regions` that a sidecar replaces
    whole: bool = True  # a name that is missing from it has been taken back


@dataclass
class FileTags:
    reading: Reading
    said: dict[Source, Said] = field(default_factory=dict)


def read_file(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise BadTags("not an ordinary file")
        if is_cloud_only(status):
            raise OutOfReach(CLOUD_ONLY)
        check_size(status.st_size)
        return path.read_bytes()
    except OSError as error:
        raise OutOfReach(f"cannot be read: {error.strerror}") from error


class TagReader:
    """Files come a folder at a time, so what they share is read once."""

    def __init__(self) -> None:
        self.folder = lru_cache(maxsize=16)(Folder.read)
        self._shared = lru_cache(maxsize=64)(_read_shared)
        self._contacts = lru_cache(maxsize=16)(self._read_contacts)

    def orientation(self, path: Path) -> int | None:
        """The one that a sidecar gives."""
        with suppress(OSError):
            tags = FileTags(Reading(None))
            self._sidecars(tags, path, self.folder(path.parent).sidecars(path.name))
            return tags.reading.orientation
        return None

    def read(self, path: Path, embedded: Embedded, *, first: bool) -> FileTags:
        """`first` is for a file that is new at this path."""
        folder = self.folder(path.parent)
        tags, names = FileTags(Reading(folder.stamp(path.name))), folder.sidecars(path.name)
        sidecars = self._sidecars(tags, path, names)
        if not embedded.may_hold_regions:  # if a program has stripped all its XMP, nobody has taken a name back
            tags.said[Source.EMBEDDED] = Said([], whole=bool(embedded.xmp))
        elif found := _attempt(tags, path, lambda _: read_regions(packet_with_regions(embedded))):
            hidden = [one for one in found.faces if one.box and any(other.hides(one) for other in sidecars)]
            tags.said[Source.EMBEDDED] = Said(found.faces, found.size, hidden=hidden)
        if folder.picasa:
            self._picasa(tags, path, folder, first=first)
        self._takeout(tags, path, folder, names)
        return tags

    def _sidecars(self, tags: FileTags, path: Path, names: Sidecars) -> list[Regions]:
        lists = []
        for source, name in ((Source.XMP, names.xmp), (Source.STEM, names.stem)):
            if name and (read := _attempt(tags, path.with_name(name), _read_sidecar)):
                packet, found = read
                orientation, (date, of_a_copy) = read_orientation(packet), read_date({}, xmp.to_bytes(packet))
                if not tags.reading.xmp_date and not is_copied_date(packet, date):
                    tags.reading.xmp_date, tags.reading.copy_date = date, of_a_copy
                if source == Source.STEM and names.stem_is_shared(suffix_served(packet)):
                    # A JPEG may have been turned for good where its RAW was not. What famtag wrote is about the other.
                    found = replace(found, faces=[one for one in found.faces if not one.ours])
                    tags.said[source] = Said(found.faces, found.size, orientation)
                    lists += [found] if found.faces else []
                else:
                    tags.reading.orientation = tags.reading.orientation or orientation
                    tags.said[source] = Said(found.faces, found.size)
                    lists.append(found)
        return lists

    def _picasa(self, tags: FileTags, path: Path, folder: Folder, *, first: bool) -> None:
        for file in folder.contact_files:
            if isinstance(error := self._shared(file), BadTags):
                _note(tags, file, error)
        contacts = self._contacts(folder)
        for name in folder.picasa:
            if isinstance(ini := self._shared(folder.path / name), PicasaFolder):
                regions = ini.regions(path.name, contacts)
                emptied = not ini.faces and not ini.contacts  # as a failed write leaves it
                whole = not (first or emptied or ini.lacks_names(path.name, contacts))
                if regions or Source.PICASA not in tags.said:
                    tags.said[Source.PICASA] = Said(regions, orientation=1 if is_raw(path) else None, whole=whole)

    def _read_contacts(self, folder: Folder) -> dict[str, str]:
        files = [one for one in map(self._shared, folder.contact_files) if isinstance(one, PicasaFolder)]
        return {key: name for one in files for key, name in one.contacts.items()}

    def _takeout(self, tags: FileTags, path: Path, folder: Folder, names: Sidecars) -> None:
        read = (
            _attempt(tags, path.with_name(name), lambda file: read_takeout(read_file(file))) for name in names.takeout
        )
        # Long names are cut to the same one, and some of those photos may have come without their file.
        if found := [one for one in read if one and not folder.holds_other_photo(one.title, path.name)]:
            best = next((one for one in found if folded(one.title) == folded(path.name)), found[0])
            if not tags.reading.xmp_date:
                tags.reading.takeout_date, tags.reading.copy_date = best.taken, best.uploaded_then
            tags.said[Source.TAKEOUT] = Said([Region(name) for name in best.names])


def _read_sidecar(path: Path) -> tuple[xmp.Node, Regions]:
    packet = xmp.parse(read_file(path))
    return packet, read_regions(packet)


def _read_shared(path: Path) -> PicasaFolder | BadTags:
    try:
        data = read_file(path)
        return PicasaFolder({}, read_contacts(data)) if folded(path.name) == PICASA_CONTACTS else read_ini(data)
    except BadTags as error:
        return error


def _attempt(tags: FileTags, path: Path, read: Callable[[Path], Parsed]) -> Parsed | None:
    try:
        return read(path)
    except BadTags as error:
        _note(tags, path, error)
        return None


def _note(tags: FileTags, path: Path, error: BadTags) -> None:
    tags.reading.bad_path, tags.reading.problem = path, f"tags not read: {error}"
    if isinstance(error, OutOfReach):
        tags.reading.stamp = None
