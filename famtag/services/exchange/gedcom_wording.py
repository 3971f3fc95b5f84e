"""A person's name and dates, from a GEDCOM file's words into the library and back."""

from functools import lru_cache

from famtag.formats.gedcom.dates import read_date, write_date
from famtag.formats.gedcom.model import Individual, plain_name, written_name
from famtag.services.periods import LifeDate, format_period, qualified
from famtag.services.resolve import LONGEST_NAME, is_face_id, is_person_id
from famtag.store.exchange.pedigree import Stated
from famtag.store.people import Details


def name_in(written: str) -> str | None:
    """A name that would be read as an id is put in quotes."""
    name = plain_name(written)[:LONGEST_NAME].strip()
    return f'"{name}"' if is_face_id(name) or is_person_id(name) else name or None


@lru_cache(maxsize=100_000)
def days_in(written: str) -> LifeDate:
    read = read_date(written)
    return qualified(*read) if read else (None, None)


def details_in(one: Individual | Stated, gender: str | None = None) -> Details:
    return Details(name_in(one.name), gender, *days_in(one.born), *days_in(one.died), None)


def as_individual(details: Details, stated: Stated, ids: list[tuple[str, str]]) -> Individual:
    """In the words of the file that they came from, wherever those still hold."""
    name = stated.name if name_in(stated.name) == details.name else written_name(details.name or "")
    born = _date(stated.born, (details.born_earliest, details.born_latest))
    died = _date(stated.died, (details.died_earliest, details.died_latest))
    return Individual(stated.xref, name, details.gender, born, died, ids)


def _date(stated: str, days: LifeDate) -> str:
    if days_in(stated) == days:
        return stated
    return write_date(text) if (text := format_period(*days)) else ""
