"""The world that the manual's examples assume: a home with photos, and a real library of them."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import platformdirs
import pytest
from PIL import Image

import famtag
from tests.tags.test_digikam import SCHEMA

# Hopper looks old enough to be proposed as a parent of Collins, who is Anna Berg here.
PHOTOS = {
    "Photos/wedding.jpg": ("hopper", "collins"),
    "Photos/1990s/garden.jpg": ("hopper", "collins"),
    "Photos/1990s/anna.jpg": ("collins",),
    "Photos/scans/anna.jpg": ("collins",),
    "Photos/shoebox/anna.jpg": ("collins",),
    "Photos/shoebox/aunt.jpg": ("hopper",),
    "Photos/shoebox/uncle.jpg": ("hopper",),
    "Photos/work/desk.jpg": ("collins",),
    "Photos/Screenshots/call.jpg": ("hopper",),
    **dict.fromkeys(("dad.jpg", "father.jpg", "mother.jpg", "stranger.jpg", "old/opa.jpg", "Opa/1.jpg"), ("hopper",)),
    "anna.jpg": ("collins",),
}
TREE = """0 HEAD
0 @I1@ INDI
1 NAME Anna /Berg/
0 @I2@ INDI
1 NAME Hans /Berg/
0 @F1@ FAM
1 WIFE @I1@
1 HUSB @I2@
0 TRLR
"""


@dataclass
class World:
    home: Path
    saved: Path
    ids: dict[str, str]  # the library's, by those in the examples


def move_in(patch, home):
    patch.setenv("XDG_CACHE_HOME", str(platformdirs.user_cache_path()))  # where the converted models are
    for name in ("HOME", "USERPROFILE"):
        patch.setenv(name, str(home))
    patch.setenv("FAMTAG_LIBRARY", str(home / "library"))
    patch.setenv("FAMTAG_MODELS", "builtin")
    patch.setenv("FAMTAG_WORKERS", "1")
    patch.chdir(home)


def write_files(portraits):
    heads = {
        "collins": portraits["collins"].crop((100, 0, 356, 256)),
        "hopper": portraits["hopper"].crop((0, 0, 512, 512)),
    }
    for number, (name, sitters) in enumerate(PHOTOS.items()):
        photo = Image.new("RGB", (300 * len(sitters), 300), "grey")
        for place, who in enumerate(sitters):
            photo.paste(heads[who].resize((256, 256)).rotate(number - 8), (300 * place + 20, 20))
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        photo.save(name)
    shutil.copy("Photos/wedding.jpg", "wedding.jpg")
    Path("family.ged").write_text(TREE, encoding="utf-8")
    Path("Pictures").mkdir()
    with closing(sqlite3.connect("Pictures/digikam4.db")) as db:
        db.executescript(SCHEMA)


def fill_library():
    famtag.scan("Photos", exclude=["Screenshots"])

    def face_in(name):
        return famtag.faces(photo=f"Photos/{name}.jpg")[-1]

    def split_off(name):
        famtag.split(face_in(name).id)
        return face_in(name).person

    ids = {"p9": split_off("shoebox/aunt"), "p12": split_off("shoebox/uncle"), "p31": split_off("work/desk")}
    anna = face_in("wedding").person
    famtag.name(anna, "Anna Berg")
    proposed = [one.id for one in famtag.propose() if one.status == "proposed" and not one.direction_open]
    ids |= {"p7": anna, "412": face_in("1990s/anna").id, "418": face_in("scans/anna").id}
    return ids | {"12": proposed[0], "13": proposed[0], "14": proposed[-1]}


@pytest.fixture(scope="session")
def _prepared(tmp_path_factory, portraits):
    folder = tmp_path_factory.mktemp("world").resolve()
    home = folder / "home"
    home.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        move_in(patch, home)
        write_files(portraits)
        ids = fill_library()
    return World(home, home.rename(folder / "saved"), {shown: str(real) for shown, real in ids.items()})


@pytest.fixture
def world(_prepared, library):
    """A fresh copy, always at the same path, since a library holds its photos' paths."""
    shutil.copytree(_prepared.saved, _prepared.home)
    with pytest.MonkeyPatch.context() as patch:
        move_in(patch, _prepared.home)
        yield _prepared
    shutil.rmtree(_prepared.home)
