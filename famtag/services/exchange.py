"""What imports and exports share: people's ids, and writing a file without harming another."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from famtag.errors import FamtagError
from famtag.files import write_atomically
from famtag.formats.gedcom.model import UID, WORLDWIDE
from famtag.settings import PathLike, user_path
from famtag.store import pedigree
from famtag.store.library import Db, Library, get_setting, set_setting
from famtag.store.paths import path_digest
from famtag.store.people import names_of

Ids = Mapping[int, Iterable[tuple[str, str]]]  # by person; each a tag and its value

RECORD = "RECORD"  # the tag of an id that famtag makes for one record of one tree
SHORTEST_UID = 16  # some programs put a mere serial number there


@dataclass(frozen=True)
class Exported:
    summary: str
    path: str


def all_ids(db: Db) -> defaultdict[int, list[tuple[str, str]]]:
    """Those that people came with, and then the one under which they go out."""
    ids = pedigree.identifiers(db)
    uids = pedigree.uids(db)
    for person_id in names_of(db, uids):  # those who are still there
        ids[person_id].append((UID, uids[person_id]))
    return ids


def ensure_uids(lib: Library) -> None:
    with lib.read() as db:
        lacking = pedigree.lacking_uids(db)
    if lacking:
        with lib.write() as db:
            pedigree.give_uids(db)


def same_ids(theirs: Ids, ours: Ids) -> dict[int, int]:
    """Who is who, by the ids that name one person in any file. One that two people share names nobody."""
    their_owners, our_owners = _owners(theirs), _owners(ours)
    shared = sorted(their_owners.keys() & our_owners.keys(), key=lambda key: (key[0] == RECORD, key))
    return {their_owners[key]: our_owners[key] for key in shared}


def _owners(ids: Ids) -> dict[tuple[str, str], int]:
    held = {(key, who) for who, theirs in ids.items() for tag, value in theirs if (key := _comparable(tag, value))}
    holders = Counter(key for key, _ in held)
    return {key: who for key, who in held if holders[key] == 1}


def _comparable(tag: str, value: str) -> tuple[str, str] | None:
    if tag == UID:  # programs add hyphens, braces or a checksum to the same 32 digits
        digits = value.strip("{}").replace("-", "").upper()
        return (tag, digits[:32] if len(digits) == 36 else digits) if len(digits) >= SHORTEST_UID else None
    return (tag, value) if tag in (*WORLDWIDE, RECORD) else None


def note_waiting(db: Db, file: Path, waiting: bool) -> None:
    """While decisions in a file wait for their photos, it may be the only place that holds them."""
    set_setting(db, _waiting_key(file), "yes" * waiting)


def refuse_if_waiting(db: Db, file: Path) -> None:
    if file.exists() and get_setting(db, _waiting_key(file)):
        raise FamtagError(
            f"{file} holds decisions about photos that this library does not have yet.",
            hint="Give another name; or scan those photos and import the file again.",
        )


def _waiting_key(file: Path) -> str:
    return f"waiting {path_digest(real_path(file)).hex()}"


def export_path(target: PathLike | None, name: str, is_ours: Callable[[str], bool]) -> Path:
    """Where to write. `is_ours` tells from the start of a file that is there whether it is an earlier export."""
    path = real_path(target or name)
    try:
        path = path / name if path.is_dir() else path
        if not path.exists():
            return path
        if path.is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                if not (start := file.read(4096)) or is_ours(start):
                    return path
    except OSError as error:
        raise cannot_write(path, error) from error
    raise FamtagError(
        f"{path} is there already, and is not an earlier export of this kind.", hint="Give another name, or delete it."
    )


def real_path(given: PathLike) -> Path:
    return Path(os.path.realpath(user_path(given)))


def write_export(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)
    except OSError as error:
        raise cannot_write(path, error) from error


def cannot_write(path: Path, error: OSError) -> FamtagError:
    return FamtagError(
        f"Cannot write {path}: {error.strerror}.", hint="Choose a place that you can write to and that has space."
    )
