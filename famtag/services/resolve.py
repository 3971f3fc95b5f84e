"""From what the user typed to a face or a person. A name can never look like an id, so nothing is both."""

import difflib
import re
import shlex
import unicodedata
from collections.abc import Iterable
from typing import TypeAlias, TypeVar, cast

from famtag.errors import FamtagError
from famtag.services.wording import with_name
from famtag.settings import PathLike, library_folder
from famtag.store import people
from famtag.store.library import Db, Library
from famtag.store.opening import as_it_is, format_of

Ref: TypeAlias = str | int  # 412 or "412" for a face; "p7" or a name for a person
One = TypeVar("One", bound=Ref | PathLike)

LONGEST_NAME = 200
_LARGEST_ID = 2**63 - 1


def is_face_id(given: object) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,30}", str(given).strip()))


def is_person_id(given: object) -> bool:
    return bool(re.fullmatch(r"[pP][0-9]{1,30}", str(given).strip()))


def person_key(person_id: int) -> str:
    return f"p{person_id}"


def describe(person_id: int, name: str | None) -> str:
    return with_name(person_key(person_id), name)


def called(db: Db, person_id: int) -> str:
    return describe(person_id, people.names_of(db, [person_id])[person_id])


def one_or_more(given: One | Iterable[One]) -> list[One]:
    """Lets a function take one face, person or path, or several."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [cast(One, given)]


def name_key(name: str) -> str:
    """Equal for names that differ only in letter case, Unicode form, spacing or the shape of an apostrophe."""
    lowered = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", name).casefold())
    plain = lowered.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    # Turkish pairs i with a dotted capital and I with a dotless small letter.
    plain = plain.replace("i\N{COMBINING DOT ABOVE}", "i").replace("\N{LATIN SMALL LETTER DOTLESS I}", "i")
    return " ".join(plain.split())


def clean_name(given: str) -> str:
    """A name as it is stored."""
    name = " ".join(given.split())
    if not name:
        raise FamtagError("The name is empty.", hint="To take a name away, use `famtag person PERSON --clear name`.")
    if len(name) > LONGEST_NAME:
        raise FamtagError(f"The name is longer than {LONGEST_NAME} characters.", hint="Shorten it.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise FamtagError(f"The name {name!r} holds characters that are not text.", hint="Type it again.")
    if is_face_id(name) or is_person_id(name):
        raise FamtagError(
            f"{name} would be read as an id, so it cannot be a name.",
            hint=f'Add a word, as in "Guest {name}". To give faces to a person, use `famtag move` or `famtag merge`.',
        )
    return name


def find_face(source: Library | Db, given: Ref) -> int:
    if isinstance(source, Library):
        with source.read() as db:
            return find_face(db, given)
    if not is_face_id(given):
        raise FamtagError(
            f"{given} is not a face id.", hint="A face is a number; `famtag faces PERSON` and `famtag show` give them."
        )
    if int(given) > _LARGEST_ID or not people.face_exists(source, int(given)):
        raise FamtagError(f"There is no face {given}.", hint="`famtag faces` lists them. A person's id is like p7.")
    return int(given)


def find_person(source: Library | Db, given: Ref) -> int:
    """The person with this id or name, or the one that this face belongs to."""
    if isinstance(source, Library):
        with source.read() as db:
            return find_person(db, given)
    if is_face_id(given):
        link = people.link_of(source, find_face(source, given))
        if link is None:
            raise belongs_to_nobody(int(given))
        return link.person_id
    if is_person_id(given):
        person_id = int(str(given).strip()[1:])
        if person_id > _LARGEST_ID or not people.names_of(source, [person_id]):
            raise FamtagError(f"There is no person {given}.", hint="`famtag people` lists them.")
        return person_id
    return _person_named(source, str(given))


def belongs_to_nobody(face: int) -> FamtagError:
    return FamtagError(
        f"Face {face} belongs to nobody.", hint=f"Use `famtag name {face} NAME`, or `famtag move {face} PERSON`."
    )


def namesakes(db: Db, name: str) -> list[int]:
    wanted = name_key(name)
    return [person_id for person_id, other in people.all_names(db).items() if name_key(other) == wanted]


def names_starting(typed: str, *, library: PathLike | None = None) -> list[str]:
    """For Tab, which must not set off a migration."""
    with as_it_is(library_folder(library)) as lib, lib.read() as db:
        names = set(people.all_names(db).values()) if format_of(db) else set()
    start = name_key(f"{typed}.")[:-1]  # the stop keeps a space at the end
    return sorted(name for name in names if name_key(name).startswith(start))


def names_someone(db: Db, given: str) -> bool:
    return is_person_id(given) or bool(namesakes(db, given))


def _person_named(db: Db, name: str) -> int:
    matches = namesakes(db, name)
    if len(matches) == 1:
        return matches[0]
    if matches:
        choices = ", ".join(f"{person_key(one)} (faces: {people.face_count(db, one)})" for one in matches)
        raise FamtagError(
            f"{len(matches)} people are called {name}: {choices}.", hint="Use the id of the one you mean."
        )
    names, wanted = {name_key(other): other for other in people.all_names(db).values()}, name_key(name)
    near = [key for key in names if wanted in key.split()] or difflib.get_close_matches(wanted, names)
    guesses = " or ".join(shlex.quote(names[key]) for key in near[:3])
    raise FamtagError(
        f"Nobody is called {name}.", hint=f"Did you mean {guesses}?" if near else "`famtag people` lists them."
    )
