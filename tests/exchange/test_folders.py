"""A folder for each person."""

import re
import shutil
from pathlib import Path, PureWindowsPath

import pytest
from hypothesis import given

from famtag.errors import FamtagError
from famtag.formats.folders import MARKER, safe_name
from famtag.services.exchange.folders_export import export_folders
from famtag.services.people.face_edits import move, name, reject_face
from famtag.services.people.listings import photos
from tests.exchange.conftest import any_name, quick


@pytest.fixture
def out(tmp_path):
    return tmp_path / "people"


def held(root):
    return sorted(one.relative_to(root).as_posix() for one in root.glob("*/*") if one.name != MARKER)


def stamps(root):
    return {one: one.lstat().st_ctime_ns for one in root.rglob("*")}


@pytest.mark.parametrize("copy", [False, True])
def test_folders_hold_confirmed_photos_and_follow_edits(family, out, copy):
    name(family.bert, "Bert")
    family.add("later.jpg", "bert")
    family.scan()
    first = export_folders(out, copy=copy)
    assert held(out) == ["Bert/all.jpg", "Bert/bert.jpg", "Bert/both.jpg"]
    assert (first.suggested, first.copied, first.linked) == (1, 3 * copy, 3 * (not copy))
    assert (out / "Bert/all.jpg").read_bytes() == (family.folder / "trip/all.jpg").read_bytes()

    before = stamps(out)
    export_folders(out, copy=copy)
    assert stamps(out) == before

    name("Bert", "Bertil")
    reject_face([family.face("bert.jpg").id, family.face("later.jpg").id])
    (family.folder / "trip").rename(family.folder / "tour")
    family.scan()
    assert export_folders(out, copy=copy).copied == 0
    assert (held(out), [one.name for one in out.iterdir()]) == (["Bertil/all.jpg", "Bertil/both.jpg"], ["Bertil"])
    assert (out / "Bertil/all.jpg").exists()


def test_without_the_right_to_link_photos_are_copied(family, out, monkeypatch):
    def refuse(*_):
        raise OSError(22, "A required privilege is not held by the client")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    name(family.cleo, "Cleo")
    assert [export_folders(out).copied for _ in range(2)] == [1, 0]
    assert (out / "Cleo/all.jpg").is_file()


def test_names_that_a_disk_confuses_stay_apart(family, out):
    family.add("trip/Bert.JPG", "bert")
    family.scan()
    for who, called in ((family.anna, "../x"), (family.bert, "con"), (family.cleo, "CON")):
        name(who, called)
    export_folders(out)
    assert sorted(one.name for one in out.iterdir()) == ["_._x", f"_CON ({family.cleo})", f"_con ({family.bert})"]
    assert len({one.lower() for one in held(out)}) == 9


def test_the_users_files_are_never_touched(family, out):
    name(family.bert, "Bert")
    name(family.cleo, "Cleo")
    (out / "cleo").mkdir(parents=True)
    (out / "cleo/all.jpg").write_text("mine")
    export_folders(out, copy=True)
    (out / "Bert/notes.txt").write_text("mine")
    (out / "Bert/both.jpg").write_text("mine")
    name("Bert", "Bertil")
    export_folders(out, copy=True)
    assert [one for one in held(out) if (out / one).read_text() == "mine"] == [
        "Bert/both.jpg",
        "Bert/notes.txt",
        "cleo/all.jpg",
    ]
    assert f"Cleo ({family.cleo})/all.jpg" in held(out)


def test_the_last_copy_of_a_photo_is_kept(family, out):
    name(family.cleo, "Cleo")
    export_folders(out, copy=True)
    shutil.rmtree(family.folder / "trip")
    move(family.face("trip/all.jpg", 2).id, family.bert)
    assert export_folders(out, copy=True).offline == 1
    assert "Cleo/all.jpg" in held(out)


def test_a_run_that_was_cut_off_is_completed(family, out, monkeypatch):
    name(family.bert, "Bert")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        copy = shutil.copyfile
        patch.setattr(shutil, "copyfile", lambda *paths: copy(*paths) if not held_photos(out) else interrupt())
        export_folders(out, copy=True)
    assert export_folders(out, copy=True).copied == 2
    assert held(out) == ["Bert/all.jpg", "Bert/bert.jpg", "Bert/both.jpg"]


def held_photos(root):
    return list(root.glob("*/*.jpg"))


def interrupt():
    raise KeyboardInterrupt


def test_a_scan_leaves_the_export_out(family):
    name(family.anna, "Anna")
    before = photos()
    export_folders(family.folder / "People", copy=True)
    family.scan()
    assert photos() == before


@quick
@given(any_name)
def test_any_name_is_one_folder_on_any_system(called):
    folder = safe_name(called)
    assert PureWindowsPath(folder).parts == (folder,)
    assert re.fullmatch(r'(?![. ])[^<>:"|?*]+(?<![. ])', folder)
    assert len(folder.encode()) < 200


def test_a_photo_that_cannot_be_copied_is_not_said_to_be_written(family, out):
    name(family.bert, "Bert")
    (family.folder / "bert.jpg").unlink()
    (family.folder / "bert.jpg").mkdir()
    with pytest.raises(FamtagError, match=r"Cannot read .*bert\.jpg"):
        export_folders(out, copy=True)
