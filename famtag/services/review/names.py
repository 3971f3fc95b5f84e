"""Finding people, and finishing a name, from the first letters typed."""

import unicodedata
from collections import Counter
from functools import lru_cache

from famtag.services.resolve import is_person_id, name_key
from famtag.store.library import Db
from famtag.store.people import all_names


def matching(db: Db, typed: str) -> list[int]:
    """The people in whose name every typed word starts a word, or the one with that id."""
    if is_person_id(typed):
        return [int(typed.strip()[1:])]
    words = [f" {word}" for word in _plain(typed).split()]
    return [one for one, name in all_names(db).items() if all(word in _plain(name) for word in words)]


def with_surnames(db: Db, typed: str, count: int) -> list[str]:
    """After a first name: that name with each surname in the library that fits, the commonest first."""
    first, _, start = typed.lstrip().rpartition(" ")
    if not first:
        return []
    surnames = Counter(name.rpartition(" ")[2] for name in all_names(db).values() if " " in name)
    fitting = (one for one, _ in surnames.most_common() if one != start and _plain(one).startswith(_plain(start)))
    return [f"{first} {surname}" for surname in fitting][:count]


@lru_cache(maxsize=2**17)  # every key that is typed goes through every name
def _plain(text: str) -> str:
    """Without case or accents, and with a space before each word. In Chinese, Japanese and Korean each sign is one."""
    letters = (one for one in name_key(text).replace("-", " ") if not unicodedata.combining(one))
    return " " + "".join(f" {one}" if unicodedata.east_asian_width(one) == "W" else one for one in letters)
