"""The scan: walk folders, analyse what is new, group the faces, and propose relations."""

import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from famtag import settings
from famtag.errors import FamtagError
from famtag.formats.sidecar_names import folded
from famtag.grouping.device import searching_on
from famtag.media.digest import digest_of_file
from famtag.media.opening import MAX_BYTES
from famtag.media.patterns import Patterns, as_pattern
from famtag.media.walk import EXCLUDED, Found, Skipped, walk
from famtag.progress import Progress, no_progress
from famtag.services.family.proposing import update_proposals
from famtag.services.family.relations import Relation, best_proposals
from famtag.services.grouping.passes import group_new_faces
from famtag.services.packs import pack_of
from famtag.services.paths import spellings
from famtag.services.resolve import one_or_more, person_key
from famtag.services.scanning import intake
from famtag.services.scanning.skipping import SkippedFile, remember
from famtag.services.tagging.following import Conflict
from famtag.services.tagging.reading import TagStep
from famtag.settings import PathLike
from famtag.store import paths as known
from famtag.store.library import Library
from famtag.store.listings import most_photographed_unnamed, totals
from famtag.store.opening import library_exists, open_library
from famtag.store.photos import save_embeddings
from famtag.store.scanning import packs, skipping
from famtag.store.scanning.survey import PAGE, Survey, open_survey
from famtag.store.tagging import readings
from famtag.vision.models.downloads import choose_pack
from famtag.vision.packs import Pack, pack_named
from famtag.vision.results import Analysis, Turned
from famtag.vision.workers import Workers

log = logging.getLogger(__name__)

# The most work that a crash can lose.
BATCH_PHOTOS = 64
BATCH_SECONDS = 2

BEST_PROPOSALS = 5
AWAY = "missing or empty; its photos and names are kept until it returns"
MOVED = "missing or empty, but all its photos are elsewhere too; if you moved it, `famtag forget` this path"
FORGOTTEN = "forgotten; scan it by name to bring it back"


@dataclass(frozen=True)
class ScanResult:
    """`photos`, `faces`, `people` and `offline` count the whole library; the rest is about this scan."""

    photos: int
    faces: int
    people: int
    offline: int
    analysed: int
    recognised: int  # files that hold a known photo: moved, copied or only touched
    skipped: list[SkippedFile]
    imported: int  # faces that took a name from a tag
    conflicts: list[Conflict]  # tags that were not followed
    models: str
    unsure: bool  # grouping has left questions
    next_to_name: str | None  # the most photographed person who has no name
    proposals: list[Relation]  # the likeliest few


def scan(
    paths: PathLike | Iterable[PathLike] = (),
    *,
    again: bool = False,
    exclude: PathLike | Iterable[PathLike] = (),
    workers: int | None = None,
    library: PathLike | None = None,
    models: str | None = None,
    models_dir: PathLike | None = None,
    device: str | None = None,
    progress: Progress | None = None,
) -> ScanResult:
    """Find the faces in these folders or files, or with no path in the known ones, and group them into people.

    `again` analyses known photos anew; their faces keep their ids and names. `exclude` names files or folders to leave
    out, in this scan and in later ones.
    """
    patterns = [as_pattern(os.fspath(one)) for one in one_or_more(exclude)]
    given = [spellings(path)[0] for path in one_or_more(paths)]
    requested, device = settings.requested_pack(models), settings.requested_device(device)
    if requested:
        pack_named(requested)
    if workers is not None and workers < 1:
        raise FamtagError(f"Cannot scan with {workers} workers.", hint="Ask for one or more.")
    _check_roots(given, library)
    with open_library(library, create=bool(given)) as lib, lib.scanning(), searching_on(device):
        given, pack = _as_known(lib, given), pack_of(lib, requested, models_dir)
        with Workers(pack, models_dir=models_dir, device=device, count=workers) as pool:
            return _Scan(lib, pack, pool, progress or no_progress).run(given, again=again, exclude=patterns)


def use_pack(
    name: str,
    *,
    library: PathLike | None = None,
    models_dir: PathLike | None = None,
    device: str | None = None,
    progress: Progress | None = None,
) -> ScanResult:
    """Switch the library to another pack and analyse its photos with it. Every decision is kept."""
    pack = choose_pack(pack_named(name.strip().lower()).name, models_dir)
    with (
        open_library(library, create=True) as lib,
        lib.scanning(),
        searching_on(device),
        Workers(pack, models_dir=models_dir, device=device) as pool,
    ):
        return _Scan(lib, pack, pool, progress or no_progress).run([], again=False, exclude=[])


def _check_roots(given: list[Path], library: PathLike | None) -> None:
    """A missing folder that the library knows is offline. Any other is a mistake."""
    missing = [path for path in given if not os.path.lexists(path)]
    if missing and library_exists(library):
        with open_library(library) as lib, lib.read() as db:
            missing = [path for path in missing if not known.holds_photos(db, path)]
    if missing:
        raise FamtagError(f"Cannot find {missing[0]}.", hint="Check the spelling, and that its drive is connected.")


def _as_known(lib: Library, given: list[Path]) -> list[Path]:
    """Where a disk ignores letter case, a known folder may be stored in another than it has now."""
    with lib.read() as db:
        roots = {folded(str(root)): root for root in known.roots(db)}

    def spelled(path: Path) -> Path:
        root = roots.get(folded(str(path)), path)
        with suppress(OSError):
            return root if os.path.samestat(root.lstat(), path.lstat()) else path
        return path

    return list(map(spelled, given))


class _Scan:
    def __init__(self, lib: Library, pack: Pack, workers: Workers, progress: Progress) -> None:
        self.lib, self.pack, self.workers, self.progress = lib, pack, workers, progress
        self.model = pack.fingerprint
        self.skipped: dict[Path, str] = {}
        self.analysed = self.recognised = 0
        self.tags = TagStep(lib, workers, self.model)

    def run(self, given: list[Path], *, again: bool, exclude: list[str]) -> ScanResult:
        roots = self._begin(given)
        with self.lib.write() as db:
            new_patterns = remember(db, exclude)
            patterns = Patterns(skipping.patterns(db))
        with open_survey(self.lib) as survey:
            self._walk(survey, roots, patterns)
            for pattern in new_patterns:
                if EXCLUDED.format(pattern) not in self.skipped.values():
                    log.warning("The pattern %s excluded nothing in this scan. It is remembered all the same.", pattern)
            self.skipped |= {one.path: one.reason for one in survey.compare(roots, again=again)}
            self._hash(survey)
            self._leave_out_forgotten(survey, set(given))
            self._recognise(survey)
            self._embed(spare_stale=True)  # a changed file is compared with its old faces in the same model
            self._analyse(survey, one_of_each=True)
            self._recognise(survey)
            self._analyse(survey, one_of_each=False)  # copies of files that could not be read
        self._embed(spare_stale=False)
        self._hand_down()
        self.tags.run(roots, self.progress)
        with self.lib.write() as db:
            self.skipped |= {one.path: one.reason for root in roots for one in readings.problems(db, root)}
            away = [root for root in roots if self.skipped.get(root) == AWAY]
            self.skipped |= {root: MOVED for root in away if not known.holds_offline_photos(db, root)}
            # The library keeps no name of what was forgotten.
            skipping.save_skipped(db, roots, {path: why for path, why in self.skipped.items() if why != FORGOTTEN})
        group_new_faces(self.lib, self.progress)
        update_proposals(self.lib, self.workers, self.progress)
        with self.lib.read() as db:
            total, unnamed, best = totals(db), most_photographed_unnamed(db), best_proposals(db, BEST_PROPOSALS)
        return ScanResult(
            photos=total.photos,
            faces=total.faces,
            people=total.people,
            offline=total.offline,
            analysed=self.analysed + self.tags.analysed,
            recognised=self.recognised,
            skipped=[SkippedFile(str(path), reason) for path, reason in sorted(self.skipped.items())],
            imported=self.tags.follower.named,
            conflicts=self.tags.follower.conflicts,
            models=self.pack.name,
            unsure=total.unsure,
            next_to_name=person_key(unnamed) if unnamed else None,
            proposals=best,
        )

    def _begin(self, given: list[Path]) -> list[Path]:
        """Record the pack and the folders. Returns the known folders that lie within those given."""
        switching = self.lib.model != self.model  # new weights under the old name count too
        with self.lib.write() as db:
            if switching:
                packs.switch_pack(db, self.pack.name, self.model)
            for path in given:
                if known.add_root(db, path):
                    log.info("%s was forgotten earlier. You asked for it by name, so it is scanned again.", path)
            roots = known.roots(db)
        wanted = set(given)
        return [root for root in roots if not given or root in wanted or not wanted.isdisjoint(root.parents)]

    def _walk(self, survey: Survey, roots: list[Path], patterns: Patterns) -> None:
        count = 0
        for root in roots:
            if survey.has_seen(root):  # on the way through a folder above it
                continue
            files = self._files_in(root, patterns) if os.path.lexists(root) else iter(())
            while page := list(islice(files, PAGE)):
                survey.add(page)
                count += len(page)
                self.progress("Finding photos", count, 0)
            with self.lib.read() as db:
                if not survey.has_seen(root) and known.holds_photos(db, root) and not self._skipped_within(root):
                    self.skipped[root] = AWAY
        self.progress("Finding photos", count, count)

    def _skipped_within(self, root: Path) -> bool:
        return any(path.is_relative_to(root) for path in self.skipped)

    def _files_in(self, root: Path, patterns: Patterns) -> Iterator[Found]:
        forgotten_above = self._forgotten_within(root)
        for one in walk(root, patterns):
            if forgotten := forgotten_above(one.path):
                self.skipped[forgotten] = FORGOTTEN
            elif isinstance(one, Skipped):
                self.skipped[one.path] = one.reason
            else:
                yield one

    def _forgotten_within(self, root: Path) -> Callable[[Path], Path | None]:
        with self.lib.read() as db:
            digests = known.forgotten_digests(db)

        @lru_cache(maxsize=64)
        def forgotten_above(path: Path) -> Path | None:
            if not digests or path == root:
                return None
            return forgotten_above(path.parent) or (path if known.path_digest(path) in digests else None)

        return forgotten_above

    def _hash(self, survey: Survey) -> None:
        with self.lib.read() as db:
            forgotten = known.forgotten_files(db)
        total, pages = survey.possible_copies()
        for done, one in enumerate((one for page in pages for one in page), 1):
            if one.size <= MAX_BYTES:
                with suppress(OSError):  # analysis will meet the same error, and report it
                    digest = forgotten.get(known.file_digest(one)) or digest_of_file(one.path)
                    survey.set_digest(one.path, digest)
            self.progress("Looking for moves and copies", done, total)

    def _leave_out_forgotten(self, survey: Survey, given: set[Path]) -> None:
        """Forgotten photos that have turned up at another path, unless they or their folder were asked for by name."""
        files = survey.forgotten()
        wanted = {
            digest
            for found, digest, place in files
            if any(one in given and one.is_relative_to(place) for one in (found.path, *found.path.parents))
        }
        with self.lib.write() as db:
            for found, digest, place in files:
                if digest in wanted:
                    known.welcome_back(db, digest)
                else:
                    known.add_forgotten_file(db, found, digest)
                    self.skipped[place] = FORGOTTEN
        unwanted = (found for found, digest, _ in files if digest not in wanted)
        while page := list(islice(unwanted, PAGE)):
            survey.done(page)

    def _recognise(self, survey: Survey) -> None:
        for page in survey.copies():
            with self.lib.write() as db:
                self.recognised += sum(intake.save_copy(db, found, photo_id) for found, photo_id in page)
            survey.done(found for found, _ in page)

    def _analyse(self, survey: Survey, *, one_of_each: bool) -> None:
        total, pages = survey.remaining(one_of_each=one_of_each)
        if not total:
            return
        under_way: dict[Path, Found] = {}

        def paths() -> Iterator[Path | Turned]:
            for page in pages:
                for found in page:
                    under_way[found.path] = found
                    turn = found.sidecars and self.tags.reader.orientation(found.path)
                    yield Turned(found.path, turn) if turn else found.path

        batch: list[tuple[Found, Analysis | Skipped]] = []
        saved_at = time.monotonic()
        self.progress("Analysing photos", 0, total)
        try:
            for done, result in enumerate(self.workers.analyse(paths()), 1):
                batch.append((under_way.pop(result.path), result))
                if len(batch) >= BATCH_PHOTOS or time.monotonic() - saved_at >= BATCH_SECONDS:
                    full, batch = batch, []
                    self._save(survey, full)
                    saved_at = time.monotonic()
                self.progress("Analysing photos", done, total)
        finally:  # on Ctrl-C too
            self._save(survey, batch)

    def _save(self, survey: Survey, batch: list[tuple[Found, Analysis | Skipped]]) -> None:
        if not batch:
            return
        with self.lib.write() as db:
            for found, result in batch:
                if isinstance(result, Skipped):
                    self.skipped[result.path] = result.reason
                    if not result.transient:
                        intake.save_problem(db, found, result.reason)
                    continue
                intake.save_analysis(db, found, result, self.model)
                self.analysed += 1
                if result.warning:
                    log.warning("%s: %s.", result.path, result.warning)
        survey.done(found for found, _ in batch)

    def _embed(self, *, spare_stale: bool) -> None:
        """After a change of pack: embed, from their stored crops, the faces that no analysis will reach."""
        with self.lib.read() as db:
            if not packs.embeddings_are_owed(db):
                return
            total = packs.count_unembedded(db, spare_stale=spare_stale)
        done = last = 0
        while done < total:
            with self.lib.read() as db:
                crops = packs.unembedded_crops(db, spare_stale=spare_stale, after=last, limit=4 * PAGE)
            if not crops:
                break
            vectors = self.workers.embed(list(crops.values()))
            with self.lib.write() as db:
                save_embeddings(db, dict(zip(crops, vectors, strict=True)), self.model)
            done, last = done + len(crops), max(crops)
            self.progress("Embedding stored faces", done, total)
        if not spare_stale:
            with self.lib.write() as db:
                packs.mark_embedded(db)

    def _hand_down(self) -> None:
        more = True
        while more:
            with self.lib.write() as db:
                more = all(intake.hand_down(db, self.model) for _ in range(BATCH_PHOTOS))
