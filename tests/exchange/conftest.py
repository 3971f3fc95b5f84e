"""Toy albums, and trees that are written in a line."""

import sqlite3
from contextlib import closing
from itertools import count

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from famtag.errors import FamtagError
from famtag.services.family.relations import relations
from famtag.services.people.listings import people
from famtag.services.resolve import clean_name
from famtag.store.tables import decided_tables
from tests.library.conftest import album, family  # noqa: F401

AWKWARD = [
    "=1+1",
    "../x",
    "a/b",
    "<&>",
    "@I1@",
    "'=x",
    "'t Hooft",
    "1/2",
    "Zoë O'Neil, Jr.",
    'a;"b",c',
    "+@ " * 60 + "z",
]
quick = settings(deadline=None, database=None, derandomize=True, suppress_health_check=list(HealthCheck))


def _as_name(text):
    try:
        return clean_name(text)
    except FamtagError:
        return None


any_name = st.one_of(st.text(max_size=200), st.text("@/ ,'=a1-\"", max_size=200)).map(_as_name).filter(bool)


@pytest.fixture
def ged(tmp_path):
    """Writes a file from records such as "I1 INDI|NAME Anna /Berg/|BIRT|>DATE 1950", where > goes a level down."""
    numbers = count()

    def write(*records, version="5.5.1", charset="UTF-8", codec="utf-8"):
        lines = ["0 HEAD", "1 GEDC", f"2 VERS {version}", f"1 CHAR {charset}"]
        for record in records:
            first, *rest = record.split("|")
            lines.append("0 @{}@ {}".format(*first.split()))
            lines += [f"{1 + len(one) - len(one.lstrip('>'))} {one.lstrip('>')}" for one in rest]
        (file := tmp_path / f"tree{next(numbers)}.ged").write_bytes("\n".join([*lines, "0 TRLR\n"]).encode(codec))
        return file

    return write


def links(library=None):
    """The confirmed relations, by name."""
    names = {one.id: one.name for one in people(library=library)}
    found = set()
    for one in relations(library=library):
        if one.status == "confirmed":
            a, b = names[one.a], names[one.b]
            a, b = sorted((a, b), key=str) if one.kind in ("sibling", "partner") else (a, b)
            found.add(f"{a} {one.kind if one.nature in (None, 'birth') else one.nature} {b}")
    return found


def decided(library):
    with closing(sqlite3.connect(library / "library.sqlite")) as db:
        return {table.name: set(db.execute(f"SELECT * FROM {table.name}")) for table in decided_tables()}
