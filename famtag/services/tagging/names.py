"""From a name in a tag to a person."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from famtag.errors import FamtagError
from famtag.formats.tags import Region
from famtag.media.digest import digest_of
from famtag.services.resolve import clean_name, name_key
from famtag.store import people
from famtag.store.library import Db
from famtag.store.tagging import tags

PLACEHOLDERS = ("unknown", "unconfirmed", "ignored")  # digiKam's, for faces that have no name


class Names:
    """Good for one transaction."""

    def __init__(self, db: Db) -> None:
        self._db = db

    def people_called(self, name: str) -> set[int]:
        """Those who have that name, or else those who were renamed here from it."""
        called, known = self._called[name_key(name)], self._known[name_key(name)]
        return called & known or called or known

    def is_forgotten(self, name: str) -> bool:
        return _digest(name) in self._forgotten and not self.people_called(name)

    def know_as(self, person_id: int, name: str) -> None:
        if person_id not in self._known[name_key(name)]:
            tags.know_as(self._db, person_id, name)
            self._known[name_key(name)].add(person_id)

    def christen(self, person_id: int, name: str) -> None:
        tags.christen(self._db, person_id, name)
        for index in (self._called, self._known):
            index[name_key(name)].add(person_id)

    @cached_property
    def _called(self) -> dict[str, set[int]]:
        return _by_key(people.all_names(self._db).items())

    @cached_property
    def _known(self) -> dict[str, set[int]]:
        return _by_key(tags.known_names(self._db))

    @cached_property
    def _forgotten(self) -> set[bytes]:
        return tags.forgotten_names(self._db)


def tidied(name: str) -> str:
    """Without what is not text. Empty if nothing is left."""
    return " ".join("".join(" " if unicodedata.category(one) in ("Cc", "Cs") else one for one in name).split())


def names_nobody(region: Region) -> bool:
    name = tidied(region.name)
    return not name or (name.lower() in PLACEHOLDERS and not region.ours)


def fault_in(name: str) -> str | None:
    """Why nobody can have this name."""
    try:
        clean_name(name)
    except FamtagError as error:
        return error.message
    return None


def same_name(a: str | None, b: str | None) -> bool:
    return bool(a and b and name_key(a) == name_key(b))


def forget_names(db: Db, person_id: int, face_ids: Collection[int]) -> None:
    """Keep tags from bringing a person back. Only digests stay, and a name that someone else has is still read."""
    everyone = [*people.all_names(db).items(), *tags.known_names(db)]
    theirs = {name for who, name in everyone if who == person_id} | tags.tag_names(db, face_ids)
    others = {name_key(name) for who, name in everyone if who != person_id}
    _forget(db, set(map(name_key, theirs)) - others, face_ids)


def known_only_to_tags(db: Db, given: str) -> str | None:
    """The name as tags spell it, if it is nobody's here. Google Takeout's are on no face, and so make no person."""
    if Names(db).people_called(given):
        return None
    return min((name for name in tags.tag_names(db) if same_name(name, given)), default=None)


def forget_name(db: Db, name: str) -> None:
    _forget(db, {name_key(name)}, ())


def _forget(db: Db, keys: set[str], face_ids: Collection[int]) -> None:
    spellings = [name for name in tags.tag_names(db) if name_key(name) in keys]
    tags.forget_tags(db, face_ids, spellings, [_digest(key) for key in keys])


def _digest(name: str) -> bytes:
    return digest_of(name_key(name).encode())


def _by_key(names: Collection[tuple[int, str]]) -> dict[str, set[int]]:
    index = defaultdict(set)
    for person_id, name in names:
        index[name_key(name)].add(person_id)
    return index
