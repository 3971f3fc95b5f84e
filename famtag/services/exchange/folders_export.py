"""A folder for each person, with links to their photos or copies of them."""

import filecmp
import logging
import os
import shutil
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from famtag.files import cannot_write, drafting, remove_abandoned_drafts, write_atomically
from famtag.formats.folders import MARKER, Made, folded, read_marker, safe_name, unused_name, write_marker
from famtag.formats.reading import cannot_read
from famtag.progress import Progress, no_progress
from famtag.services.exchange.targets import Exported, real_path
from famtag.services.resolve import person_key
from famtag.services.wording import counted
from famtag.settings import PathLike
from famtag.store.exchange import decisions
from famtag.store.opening import open_library
from famtag.store.people import names_of

STAGE = "Filling folders"
CLOCK_STEP = 2  # seconds; FAT keeps times no more finely

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FoldersExported(Exported):
    people: int
    photos: int  # a photo counts once in each folder
    linked: int  # by this run, as are the next two
    copied: int
    removed: int
    offline: int  # photos that could not be added
    suggested: int  # faces of named people that were left out


def export_folders(
    target: PathLike | None = None,
    *,
    copy: bool = False,
    library: PathLike | None = None,
    progress: Progress | None = None,
) -> FoldersExported:
    """Make or update a folder for each person with a confirmed face. Where links cannot be made, photos are copied."""
    root = real_path(target or "famtag-people")
    with open_library(library) as lib, lib.read() as db:
        photos, suggested = decisions.confirmed_photos(db), decisions.suggested_for_named(db)
        names = names_of(db, photos)
    try:
        root.mkdir(parents=True, exist_ok=True)
        run = _Run(root, copy)
        folders = run.folders_for(names)
        sources = {folders[who]: [run.source(paths) for paths in theirs.values()] for who, theirs in photos.items()}
        run.update(sources, progress or no_progress)
    except OSError as error:
        raise cannot_write(Path(error.filename2 or error.filename or root), error) from error
    done, total = run.done, sum(map(len, sources.values())) - run.done["offline"]
    summary = f"{root} has {counted(len(folders), 'folder')} with {counted(total, 'photo')}: "
    summary += f"{done['linked']:,} linked, {done['copied']:,} copied, {done['removed']:,} removed."
    if done["offline"]:
        summary += f" Left out {counted(done['offline'], 'offline photo')}."
    if suggested:
        summary += f" Left out {counted(suggested, 'suggested face')}, which `famtag accept` confirms."
    counts = {key: done[key] for key in ("linked", "copied", "removed", "offline")}
    return FoldersExported(summary, str(root), len(folders), total, **counts, suggested=suggested)


class _Run:
    """A file is listed before it is made, so that a run that is cut off leaves nothing that looks like the user's."""

    def __init__(self, root: Path, copy: bool) -> None:
        self.root, self.copy, self.can_link, self.done = root, copy, not copy, Counter[str]()
        self.spare = defaultdict[tuple[int, float], list[Path]](list)  # copies out of place, by size and time
        entries = sorted(root.iterdir())
        marked = (one for one in entries if not one.is_symlink() and os.path.isfile(one / MARKER))  # noqa: PTH113
        self.ours = {folder: _files_made(folder) for folder in marked}
        self.theirs = {folded(one.name) for one in entries if one not in self.ours and not _is_empty_folder(one)}

    def folders_for(self, names: Mapping[int, str | None]) -> dict[int, Path]:
        plain = {who: safe_name(name or person_key(who)) for who, name in names.items()}
        bearers, taken, folders = Counter(map(folded, plain.values())), set(self.theirs), {}
        earlier = {folded(folder.name): folder for folder in self.ours}
        for who, name in sorted(plain.items()):
            is_shared = bearers[folded(name)] > 1 or folded(name) in self.theirs
            name = unused_name(f"{name} ({person_key(who)})" if is_shared else name, "", taken)
            taken.add(folded(name))
            folders[who] = self.root / name
            if (old := earlier.get(folded(name))) and folders[who] not in self.ours:  # only the case has changed
                self.ours[old.rename(folders[who])] = self.ours.pop(old)
        return folders

    def source(self, paths: list[Path]) -> Path:
        """Never one of our own links or copies, if the photo has another path."""
        return min(paths, key=lambda path: path.parent in self.ours)

    def update(self, sources: Mapping[Path, list[Path]], progress: Progress) -> None:
        for folder, files in self.ours.items():
            wanted = set(map(str, sources.get(folder, ())))
            for name, made in list(files.items()):
                path, now = folder / name, _as_it_is(made.source)
                if path.is_symlink():
                    if made.source not in wanted or (now and self.copy):
                        self._remove(path)
                elif now not in (None, made):  # the photo has changed
                    self._remove(path)
                elif made.source not in wanted:
                    self.spare[made.size, made.mtime].append(path)
        for number, (folder, paths) in enumerate(sources.items(), 1):
            self._fill(folder, paths)
            progress(STAGE, number, len(sources))
        for path in chain(*self.spare.values()):
            if _as_it_is(self.ours[path.parent][path.name].source):
                self._remove(path)
            else:
                log.warning("Kept %s, since the photo that it was copied from is gone.", path)
        for folder, files in self.ours.items():
            if files or folder in sources:
                _save(folder, files)
            else:
                (folder / MARKER).unlink()
                with suppress(OSError):  # it holds files of the user's
                    folder.rmdir()

    def _fill(self, folder: Path, sources: list[Path]) -> None:
        folder.mkdir(exist_ok=True)
        files, new = self.ours.setdefault(folder, {}), {}
        there, taken = {made.source for made in files.values()}, {folded(one.name) for one in folder.iterdir()}
        for source in sources:
            if str(source) in there or source.parent == folder:
                continue
            if (now := _as_it_is(str(source))) is None:
                self.done["offline"] += 1
            elif (copy := self._spare_copy(now)) and copy.parent == folder:  # the photo has moved
                files[copy.name] = now
            else:
                name = unused_name(safe_name(source.stem), source.suffix, taken)
                taken.add(folded(name))
                files[name], new[name] = now, copy
        _save(folder, files)
        for name, copy in new.items():
            if copy:
                copy.rename(folder / name)
                del self.ours[copy.parent][copy.name]
            else:
                self._make(folder / name, files[name].source)

    def _spare_copy(self, wanted: Made) -> Path | None:
        copies = self.spare[wanted.size, wanted.mtime]
        for path in copies:
            if self.ours[path.parent][path.name] == wanted or filecmp.cmp(path, wanted.source, shallow=False):
                copies.remove(path)
                return path
        return None

    def _make(self, path: Path, source: str) -> None:
        if self.can_link:
            try:
                path.symlink_to(source)
            except OSError:  # Windows wants a right for it, and some disks cannot
                log.info("Links cannot be made in %s, so the photos are copied.", self.root)
                self.can_link = False
        if not self.can_link:
            _copy(source, path)
        self.done["linked" if self.can_link else "copied"] += 1

    def _remove(self, path: Path) -> None:
        path.unlink()
        del self.ours[path.parent][path.name]
        self.done["removed"] += 1


def _copy(source: str, target: Path) -> None:
    with drafting(target, private=False) as draft:
        try:
            shutil.copyfile(source, draft)
            status = Path(source).stat()
        except OSError as error:
            if error.filename != source or error.filename2:  # with both names, either may be at fault
                raise
            raise cannot_read(Path(source), error) from error
        os.utime(draft, ns=(status.st_atime_ns, status.st_mtime_ns))


def _files_made(folder: Path) -> dict[str, Made]:
    """Those that are still as we made them. One that has been edited or replaced is the user's."""
    listed, files = read_marker((folder / MARKER).read_bytes()), {}
    for path in folder.iterdir():
        if (made := listed.get(path.name)) is None:
            continue
        if path.is_symlink():
            is_ours = str(path.readlink()).removeprefix("\\\\?\\") == made.source
        else:
            now = _as_it_is(str(path))
            is_ours = now is not None and now.size == made.size and abs(now.mtime - made.mtime) <= CLOCK_STEP
        if is_ours:
            files[path.name] = made
    return files


def _as_it_is(source: str) -> Made | None:
    try:
        status = Path(source).stat()
    except OSError:
        return None
    return Made(source, status.st_size, status.st_mtime)


def _is_empty_folder(path: Path) -> bool:
    remove_abandoned_drafts(path)
    with suppress(OSError):
        return not path.is_symlink() and not any(path.iterdir())
    return False


def _save(folder: Path, files: Mapping[str, Made]) -> None:
    marker, data = folder / MARKER, write_marker(dict(sorted(files.items())))
    if not marker.exists() or marker.read_bytes() != data:
        write_atomically(marker, data, private=False)
