"""A toy library with every kind of decision in it."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from famtag.services.face_edits import ignore, name, split
from famtag.services.person_edits import person
from famtag.services.photo_edits import photo
from famtag.services.relation_edits import relate
from famtag.store.library import DATABASE
from tests.family.conftest import PHOTOS, SITTERS
from tests.library.conftest import album, family  # noqa: F401


@pytest.fixture
def decided(album):  # noqa: F811
    for number, names in enumerate(PHOTOS):
        album.add(f"{number}.jpg", *(SITTERS[one] for one in names.split()))
    album.scan()
    for face, called in zip(album.faces("0.jpg"), ("Dad", "Mum", "Girl"), strict=False):
        name(face.person, called)
    relate("Mum", "parent", "Girl")
    person("Dad", born=1940, gender="m")
    photo(album.folder / "3.jpg", date="1970s")
    split(album.face("7.jpg").id, name="Uncle")
    ignore(album.face("10.jpg").id)
    return album


@pytest.fixture
def old_library(library):
    """In the first format that was released."""
    library.mkdir()
    with closing(sqlite3.connect(library / DATABASE)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.executescript((Path(__file__).parents[1] / "library/formats/0001.sql").read_text(encoding="utf-8"))
    return library
