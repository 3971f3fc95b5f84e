"""The ids by which a person is recognised in a file that comes or goes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from famtag.formats.gedcom.model import UID, WORLDWIDE
from famtag.store.exchange import pedigree
from famtag.store.library import Db, Library
from famtag.store.people import names_of

Ids = Mapping[int, Iterable[tuple[str, str]]]  # by person; each a tag and its value

RECORD = "RECORD"  # the tag of an id that famtag makes for one record of one tree
SHORTEST_UID = 16  # some programs put a mere serial number there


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
