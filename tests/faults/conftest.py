"""A toy library with every kind of decision in it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from famtag.services.family.relation_edits import relate
from famtag.services.people.face_edits import ignore, name, split
from famtag.services.people.person_edits import person
from famtag.services.people.photo_edits import photo
from famtag.store.library import DATABASE
from famtag.vision.packs import PACKS
from tests.family.conftest import PHOTOS, SITTERS
from tests.library.conftest import ToyWorkers, album, family  # noqa: F401


@pytest.fixture
def decided(album, library, tmp_path_factory):  # noqa: F811
    """Made once and then copied, so its photos lie at one place for the whole session."""
    place, made = (tmp_path_factory.getbasetemp() / name for name in ("decided", "decided-library"))
    shutil.rmtree(place, ignore_errors=True)
    album.folder = place / "photos"
    files = [album.add(f"{at}.jpg", *(SITTERS[one] for one in names.split())) for at, names in enumerate(PHOTOS)]
    if made.exists():
        meet(album, files)
        shutil.copytree(made, library)
    else:
        decide(album)
        shutil.copytree(library, made)
    return album


def meet(album, files):  # noqa: F811
    """Toy workers can read only the crops that the album has seen made."""
    list(ToyWorkers(album, PACKS["arcface"]).analyse(files))


def decide(album):  # noqa: F811
    album.scan()
    for face, called in zip(album.faces("0.jpg"), ("Dad", "Mum", "Girl"), strict=False):
        name(face.person, called)
    relate("Mum", "parent", "Girl")
    person("Dad", born=1940, gender="m")
    photo(album.folder / "3.jpg", date="1970s")
    split(album.face("7.jpg").id, name="Uncle")
    ignore(album.face("10.jpg").id)


@pytest.fixture
def old_library(library):
    """In the first format that was released."""
    library.mkdir()
    with closing(sqlite3.connect(library / DATABASE)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.executescript((Path(__file__).parents[1] / "library/formats/0001.sql").read_text(encoding="utf-8"))
    return library
