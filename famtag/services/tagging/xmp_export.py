"""`export xmp`: names into sidecars. Nothing is ever written inside a photo."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from famtag.errors import FamtagError
from famtag.files import write_atomically
from famtag.formats import region_writing as writing
from famtag.formats import sidecar_notes as notes
from famtag.formats import xmp
from famtag.formats.frames import Frame
from famtag.formats.regions import read_regions
from famtag.formats.tags import BadTags
from famtag.media.dates import xmp_date
from famtag.media.embedded import Embedded
from famtag.media.metadata import read_embedded
from famtag.media.opening import Unreadable
from famtag.media.sidecars import Sidecars
from famtag.media.suffixes import is_raw
from famtag.progress import Progress, no_progress
from famtag.services.paths import spellings
from famtag.services.resolve import one_or_more
from famtag.services.scanning.skipping import SkippedFile
from famtag.services.tagging.following import Conflict
from famtag.services.tagging.merging import Merge, Shown, wanted_regions
from famtag.services.tagging.names import Names
from famtag.services.tagging.packets import first_packet, packets_inside
from famtag.services.tagging.reading import pages_of_files
from famtag.services.tagging.sources import TagReader, read_file
from famtag.settings import PathLike
from famtag.store import paths as known
from famtag.store import photos
from famtag.store.library import Db, Library
from famtag.store.opening import open_library
from famtag.store.tagging import readings, tags
from famtag.store.tagging.readings import PhotoFile
from famtag.store.tagging.tags import Source, Tag


@dataclass(frozen=True)
class XmpExported:
    dry_run: bool
    written: list[str]  # the sidecars that were made or changed, or would be
    unchanged: int  # sidecars that were up to date
    faces: int  # named in either kind
    suggested_left_out: int
    offline: int  # photos with names that could not be reached
    skipped: list[SkippedFile]
    conflicts: list[Conflict]  # where another program's tag was left as it is


def export_xmp(
    paths: PathLike | Iterable[PathLike] = (),
    *,
    suggested: bool = False,
    dry_run: bool = False,
    library: PathLike | None = None,
    progress: Progress | None = None,
) -> XmpExported:
    """Write named faces into XMP sidecars, for all photos or for those at or below these paths.

    `suggested` adds the faces that nobody has confirmed, marked as guesses.
    """
    with open_library(library) as lib, lib.scanning():
        with lib.read() as db:
            roots = {_known_place(db, path) for path in one_or_more(paths)} or set(known.roots(db))
            offline = tags.count_offline_with_names(db, roots)
        export = _Export(lib, suggested=suggested, dry_run=dry_run)
        for page in pages_of_files(lib, roots, tags.MAY_NEED_TAGS, progress or no_progress, "Writing tags"):
            export.write(page)
    return XmpExported(
        dry_run=dry_run,
        written=export.written,
        unchanged=export.unchanged,
        faces=len(export.faces),
        suggested_left_out=len(export.left_out),
        offline=offline,
        skipped=[SkippedFile(str(path), reason) for path, reason in export.skipped.items()],
        conflicts=export.conflicts,
    )


def _known_place(db: Db, given: PathLike) -> Path:
    for path in spellings(given):
        if known.holds_photos(db, path):
            return path
    raise FamtagError(
        f"The library has no photo at {given}.",
        hint="Sidecars are written beside the photos: name a scanned folder, or none for all of them.",
    )


class _Export:
    def __init__(self, lib: Library, *, suggested: bool, dry_run: bool) -> None:
        self._lib, self._suggested, self._dry_run = lib, suggested, dry_run
        self._folder = TagReader().folder
        self._tags: dict[int, list[Tag]] = {}  # by photo, until they are saved
        self.written: list[str] = []
        self.unchanged = 0
        self.faces: set[int] = set()
        self.left_out: set[int] = set()
        self.skipped: dict[Path, str] = {}
        self.conflicts: list[Conflict] = []

    def write(self, page: list[PhotoFile]) -> None:
        try:
            with self._lib.read() as db:
                names = Names(db)
                for file in page:
                    try:
                        self._write_file(db, names, file)
                    except Unreadable as error:
                        self.skipped[file.found.path] = error.skipped.reason
                    except OSError as error:
                        self.skipped[file.found.path] = f"cannot be read: {error.strerror}"
        finally:  # on Ctrl-C too
            if self._tags and not self._dry_run:
                with self._lib.write() as db:
                    for photo_id, said in self._tags.items():
                        tags.set_tags(db, photo_id, said)
            self._tags.clear()

    def _write_file(self, db: Db, names: Names, file: PhotoFile) -> None:
        path, photo_id = file.found.path, file.photo_id
        standings = tags.standings(db, photo_id)
        guesses = {face for face, one in standings.items() if one.name and not one.confirmed}
        self.left_out |= set() if self._suggested else guesses
        found = self._folder(path.parent).sidecars(path.name)
        there = {Source.XMP: found.xmp, Source.STEM: found.stem if _owns_stem(path, found) else None}
        targets = {source: path.with_name(name) for source, name in there.items() if name}
        if not targets and not any(one.name and (one.confirmed or self._suggested) for one in standings.values()):
            return
        status = path.stat()
        if (status.st_size, known.storable(status.st_mtime_ns)) != (file.found.size, file.found.mtime_ns):
            self.skipped[path] = "changed since the last scan; run `famtag scan` first"
            return
        embedded, photo = read_embedded(path), photos.load_photo(db, photo_id, model="")
        frame = Frame.of_upright(photo.size, readings.turn_of(db, photo_id) or embedded.orientation)
        wanted = wanted_regions(photo, frame.orientation, standings, suggested=self._suggested)
        shown = Shown(photo, frame, standings, self._tags.get(photo_id, tags.tags_of(db, photo_id)), wanted)
        if not targets:
            by_stem = is_raw(path) and not found.stem and not found.stem_is_shared()
            source = Source.STEM if by_stem else Source.XMP
            targets[source] = path.with_suffix(".xmp") if by_stem else path.with_name(f"{path.name}.xmp")
        for source, target in targets.items():
            try:
                shown = replace(shown, tags=self._write_sidecar(target, file, source, shown, embedded, names))
                self._tags[photo_id] = shown.tags
            except BadTags as error:
                self.skipped[target] = str(error)
            except OSError as error:
                self.skipped[target] = f"cannot be written: {error.strerror}"

    def _write_sidecar(
        self, target: Path, file: PhotoFile, source: Source, shown: Shown, embedded: Embedded, names: Names
    ) -> list[Tag]:
        """Returns the photo's tags as they then are."""
        old = _contents(target)
        if old is None:
            shown = replace(shown, tags=[one for one in shown.tags if (one.file_id, one.source) != (file.id, source)])
        own, holder = packets_inside(embedded)
        packet = first_packet(own, embedded) if old is None else xmp.parse(old)
        before, inside = xmp.to_bytes(packet), read_regions(holder)
        if (date := xmp_date(before)) != embedded.taken and notes.is_copied_date(packet, date):
            notes.drop_dates(packet)  # the photo's own has been corrected since
        there = read_regions(packet)
        if shown.wanted and not (there.listed or there.record) and shown.frame.fits(inside.size):
            # The first list would hide the photo's own. A record without a list means that someone has removed ours.
            writing.copy_regions(holder, packet)
        if old is None:
            writing.adopt_keywords(packet, {one.name for one in read_regions(packet).record})
        merge = Merge(packet, target, file.id, source, shown, names)
        merge.run(inside.faces)
        after = read_regions(packet)
        writing.set_keywords(
            packet,
            add=list(dict.fromkeys(one.name for one in merge.agreed.values())),
            keep={one.name for one in (*after.faces, *after.record)},
            inherited=writing.keyword_paths(own, embedded.keywords),
        )
        if xmp.to_bytes(packet) != before:
            if source == Source.STEM:
                notes.note_suffix(packet, file.found.path.suffix)
            self._save(target, old, xmp.to_bytes(packet))
        elif merge.agreed:
            self.unchanged += 1
        self.faces.update(merge.agreed)
        self.conflicts += merge.conflicts
        return merge.tags

    def _save(self, target: Path, old: bytes | None, new: bytes) -> None:
        real = Path(os.path.realpath(target))  # a link stays a link
        if _is_read_only(real.parent):
            raise BadTags("the folder is read-only")
        if old is not None and _is_read_only(real):
            raise BadTags("the sidecar is read-only")
        if _contents(target) != old:
            raise BadTags("another program is writing it")
        if not self._dry_run:
            write_atomically(real, new, private=False)
        self.written.append(str(target))


def _owns_stem(photo: Path, found: Sidecars) -> bool:
    served = ""
    if found.stem and found.rivals:
        with suppress(BadTags):
            served = notes.suffix_served(xmp.parse(read_file(photo.with_name(found.stem))))
    return not found.stem_is_shared(served)


def _contents(sidecar: Path) -> bytes | None:
    return read_file(sidecar) if os.path.lexists(sidecar) else None


def _is_read_only(path: Path) -> bool:
    """An administrator could write all the same, and so could anyone by replacing the file."""
    if os.name == "nt" and path.is_dir():  # there the mark only means that a folder is customised, as Pictures is
        return False
    return not os.access(path, os.W_OK) or not path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
