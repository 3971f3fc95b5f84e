import shutil
from datetime import date
from pathlib import Path

import pytest
from rich.console import Console

import famtag
from famtag.errors import FamtagError
from famtag.services.people import listings
from famtag.services.people.face_edits import name
from famtag.services.people.photo_edits import photo
from famtag.services.periods import format_period, parse_period


def file_names(*people, **filters):
    return [Path(one.path).name for one in listings.photos(people, **filters)]


def test_listings_as_json(family, famtag_cli):
    name(family.anna, "Anna")
    both = str(family.folder / "both.jpg")
    expected = {
        ("people",): {"id": family.anna, "name": "Anna", "faces": 4, "photos": 4},
        ("faces", "--photo", both): {
            "photo": both,
            "box": [0.05, 0.2, 0.2, 0.4],
            "person": family.anna,
            "name": "Anna",
            "source": "user",
        },
        ("photos", "anna", family.bert): {
            "path": both,
            "width": 4000,
            "height": 3000,
            "taken": "1980-01-01T00:00:00",
            "names": ["Anna"],
        },
    }
    for command, first in expected.items():
        assert famtag_cli(*command, "--json").json[0].items() >= first.items()
    assert famtag_cli("status", "--json").json.items() >= {"photos": 6, "faces": 8, "suggested": 4, "named": 1}.items()


def test_photos_by_people_and_dates(family):
    assert file_names(family.anna, family.bert) == ["both.jpg", "all.jpg"]
    assert file_names(family.anna, since=1975, until="1979") == ["anna2.jpg"]
    photo(family.folder / "trip", date="1970s")
    photo(family.folder / "anna2.jpg", date="unknown")
    assert file_names(since="1979-12-31", until=date(1979, 12, 31)) == ["all.jpg", "view.jpg"]
    assert file_names(undated=True) == ["anna2.jpg", "bert.jpg"]
    photo(family.folder / "anna2.jpg", date="file")
    assert [(one.taken, one.date) for one in listings.photos(family.anna)][1::2] == [
        ("1975-07-09T12:30:00", "1975-07-09"),
        (None, "1970..1979"),
    ]


def test_a_photo_is_found_by_any_path_or_by_a_copy(family, tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(family.folder)
    shutil.copy(family.folder / "both.jpg", tmp_path / "mailed.jpg")
    monkeypatch.chdir(family.folder / "trip")
    for path in ("../both.jpg", tmp_path / "link/both.jpg", tmp_path / "mailed.jpg"):
        assert listings.faces(photo=path) == family.faces("both.jpg")
    with pytest.raises(FamtagError, match="not in the library"):
        listings.faces(photo=family.add("new.jpg", "anna"))


def test_a_table_is_cut_short_only_in_a_terminal(family, famtag_cli, monkeypatch):
    monkeypatch.setattr("famtag.cli.output.SCREENFUL", 3)
    assert len(famtag_cli("faces").out.splitlines()) == 9
    monkeypatch.setattr("famtag.cli.output.out", Console(force_terminal=True))
    short = famtag_cli("faces")
    assert (len(short.out.splitlines()), "--all" in short.err) == (4, True)
    assert (len(famtag_cli("faces", "--all").out.splitlines()), len(famtag_cli("faces", "--json").json)) == (9, 8)


def test_reading_never_makes_a_library(famtag_cli, library):
    assert [famtag_cli(command, "--json").json for command in ("people", "faces", "photos")] == [[], [], []]
    assert "famtag scan" in famtag_cli("status").out
    assert [famtag_cli(*command).code for command in (("show", 1), ("undo",), ("name", 1, "Anna"))] == [1, 1, 1]
    assert not library.exists()


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (1880, "1880"),
        ("1900-02", "1900-02"),
        (" 1950/6/7 ", "1950-06-07"),
        ("1950's", "1950..1959"),
        ("1948-1952", "1948..1952"),
        ("1948 \N{EN DASH} 1952", "1948..1952"),
        ("1948-03..1949", "1948-03..1949-12"),
        ("1948-03-02 to 1948-04", "1948-03-02..1948-04-30"),
    ],
)
def test_dates_as_people_type_them(typed, shown):
    assert format_period(*parse_period(typed)) == shown
    assert parse_period(shown) == parse_period(typed)


@pytest.mark.parametrize("typed", ["01/02/1950", "50", "1950-13", "1900-02-29", "1960..1950", "0000", "", "1955s"])
def test_unclear_dates_are_refused(typed):
    with pytest.raises(FamtagError):
        parse_period(typed)


def test_a_picture_can_be_written_to_the_home_folder(family, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    famtag.show(family.anna, out="~/anna.png")
    famtag.tree(svg="~/tree.svg")
    assert (tmp_path / "anna.png").exists() and (tmp_path / "tree.svg").exists()
