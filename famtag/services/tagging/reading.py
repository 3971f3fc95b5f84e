"""The step of a scan that reads the tags of the files that are new, or whose sidecars have changed."""

import logging
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from famtag.formats.frames import Box
from famtag.media.embedded import Embedded
from famtag.media.metadata import read_embedded
from famtag.media.opening import Unreadable
from famtag.progress import Progress
from famtag.services.scanning import intake
from famtag.services.tagging.following import Follower
from famtag.services.tagging.names import Names
from famtag.services.tagging.places import Placed, Placer
from famtag.services.tagging.sources import FileTags, Said, TagReader
from famtag.store import photos
from famtag.store.library import Db, Library
from famtag.store.paths import photo_with_digest
from famtag.store.tagging import readings, tags
from famtag.store.tagging.readings import PhotoFile, Reading, Which
from famtag.store.tagging.tags import Source
from famtag.vision.results import Analysis, Face, Turned
from famtag.vision.workers import Workers

log = logging.getLogger(__name__)

BATCH_FILES = 128
SAME_DATE = timedelta(days=2)  # allows for any time zone


@dataclass(frozen=True)
class _Read:
    file: PhotoFile
    embedded: Embedded | None  # None if only the sidecars could be read
    tags: FileTags

    @property
    def own_orientation(self) -> int:
        return self.embedded.orientation if self.embedded else 1


def pages_of_files(
    lib: Library, roots: Collection[Path], which: Which, progress: Progress, stage: str
) -> Iterator[list[PhotoFile]]:
    outermost = [root for root in roots if not any(above in roots for above in root.parents)]
    with lib.read() as db:
        counts = {root: readings.count_files(db, root, which) for root in outermost}
    done = 0
    for root in filter(counts.get, outermost):
        after = None
        while True:
            with lib.read() as db:
                page = readings.page_of_files(db, root, which, after, BATCH_FILES)
            if not page:
                break
            yield page
            after, done = page[-1].found.path, done + len(page)
            progress(stage, done, sum(counts.values()))


def faces_for(workers: Workers, path: Path, placed: Placed, turn: int | None) -> dict[Box, Face]:
    """For the regions on which the detector found no face."""
    boxes = list(placed.new_faces.values())
    try:
        return dict(zip(boxes, workers.faces_at(path, boxes, turn), strict=True)) if boxes else {}
    except Unreadable as error:
        log.warning("%s Its names are kept without their boxes.", error)
        return {}


class TagStep:
    def __init__(self, lib: Library, workers: Workers, model: str) -> None:
        self._lib, self._workers, self._model = lib, workers, model
        self.reader, self.follower = TagReader(), Follower(model)
        self.analysed = 0

    def run(self, roots: Collection[Path], progress: Progress) -> None:
        for page in pages_of_files(self._lib, set(roots), readings.UNREAD, progress, "Reading tags"):
            batch = [read for file in page if (read := self._read(file))]
            with self._lib.write() as db:
                for one in batch:
                    readings.begin_reading(db, one.file.id, one.tags.reading)
            self._save(self._turn(batch))

    def _read(self, file: PhotoFile) -> _Read | None:
        """None if it is out of reach for now."""
        try:
            embedded = read_embedded(file.found.path)
        except Unreadable as error:
            if error.skipped.transient:
                return None
            embedded = None
        with suppress(OSError):
            return _Read(file, embedded, self.reader.read(file.found.path, embedded or Embedded(), first=file.first))
        return None

    def _turn(self, batch: list[_Read]) -> list[_Read]:
        """Analyse again what a sidecar has turned. Returns the files whose photos now lie the right way."""
        with self._lib.read() as db:
            due = {one.file.photo_id: (one, wanted) for one in batch if (wanted := _turn_owed(db, one))}
        by_path = {one.file.found.path: one.file for one, _ in due.values()}
        for result in self._workers.analyse([Turned(one.file.found.path, wanted) for one, wanted in due.values()]):
            file = by_path[result.path]
            with self._lib.write() as db:
                if isinstance(result, Analysis) and photo_with_digest(db, result.digest) == file.photo_id:
                    intake.save_analysis(db, file.found, result, self._model)
                    self.analysed += 1
                    del due[file.photo_id]
        return [one for one in batch if one.file.photo_id not in due]

    def _save(self, batch: list[_Read]) -> None:
        with self._lib.read() as db:
            names = Names(db)
            plans = [(one, self._place(db, names, one), readings.turn_of(db, one.file.photo_id)) for one in batch]
        faces = {
            one.file.id: faces_for(self._workers, one.file.found.path, placed, turn)
            for one, placed, turn in plans
            if placed
        }
        with self._lib.write() as db, self.follower.batch(db) as names:
            for one in batch:
                file = one.file
                # Placed again: a copy earlier in the batch, or an edit meanwhile, may have added a face.
                if file.id in faces and (placed := self._place(db, names, one)):
                    self.follower.follow(file.photo_id, file.found.path, placed, faces[file.id])
                if one.embedded:
                    taken, scanned = _date(one.embedded, readings.readings_of(db, file.photo_id))
                    readings.set_date(db, file.photo_id, taken, scanned=scanned)
                readings.finish_reading(db, file.id, one.tags.reading.stamp)

    def _place(self, db: Db, names: Names, one: _Read) -> Placed | None:
        """None for a photo that has no tags and never had any."""
        file, said = one.file, one.tags.said
        before = tags.tags_of(db, file.photo_id)
        if not before and not any(source.regions for source in said.values()):
            return None
        if all(tag.file_id != file.id for tag in before):  # it may be a file that has moved or changed
            before = [replace(tag, file_id=file.id) if _is_adrift(tag) else tag for tag in before]
        orientation = readings.turn_of(db, file.photo_id) or one.own_orientation
        placer = Placer(photos.load_photo(db, file.photo_id, model=""), orientation, names, before)
        for source in Source:
            if source in said or (source != Source.DIGIKAM and not one.tags.reading.problem):
                placer.read(file.id, source, said.get(source, Said([], whole=False)))
        return placer.placed


def _is_adrift(tag: tags.Tag) -> bool:
    return tag.file_id is None and tag.source != Source.DIGIKAM


def _turn_owed(db: Db, one: _Read) -> int | None:
    given = (other.orientation for other in readings.readings_of(db, one.file.photo_id))
    wanted = next(filter(None, given), one.own_orientation)
    return None if wanted == (readings.turn_of(db, one.file.photo_id) or one.own_orientation) else wanted


def _date(own: Embedded, sidecars: list[Reading]) -> tuple[datetime | None, bool]:
    """An XMP sidecar's date, the photo's own, or Takeout's; and whether that is only the date of a copy."""
    for one in sidecars:
        if one.xmp_date:
            same = own.taken and abs(own.taken - one.xmp_date) <= SAME_DATE
            return one.xmp_date, own.scanned if same else one.copy_date
    for one in sidecars:
        if one.takeout_date and not own.taken:
            return one.takeout_date, one.copy_date or own.scanned
    return own.taken, own.scanned
