"""Several processes at one library."""

import multiprocessing
import threading

import pytest

import famtag
from famtag.store.opening import open_library
from famtag.store.tables import FORMAT
from famtag.web.app import create_app
from famtag.web.context import Options
from tests.faults import children
from tests.faults.checks import assert_sound


def at_once(album, *scripts):
    """Each script is a list of commands, for a process of its own."""
    barrier = multiprocessing.get_context("forkserver").Barrier(len(scripts))
    running = [children.Child(album, *script, prepare=(children.start_with, barrier)) for script in scripts]
    return [child.wait() for child in running]


def test_of_scans_that_start_a_library_at_once_each_runs_or_is_told_to_wait(album, library):
    for number in range(30):
        album.add(f"{number}.jpg", f"someone{number % 3}")
    outcomes = at_once(album, *[[["scan", album.folder]]] * 4)
    assert [one.err for one in outcomes if one.code and "Another scan" not in one.err] == []
    assert [one.faces for one in famtag.people()] == [10] * 3
    assert_sound(library)


def test_an_old_library_that_several_open_at_once_is_migrated_once(album, old_library, tmp_path):
    outcomes = at_once(album, *([["name", "1", f"Name {number}"]] for number in range(4)))
    assert [one.code for one in outcomes] == [0] * 4, outcomes
    assert sum("Updating the library's format" in one.err for one in outcomes) == 1
    assert album.sql("SELECT * FROM alembic_version") == [(FORMAT,)]
    assert all("Name " in edit.summary for edit in famtag.history()[:4])
    assert_sound(old_library)
    famtag.restore(old_library / "backups/format-0001.sqlite")
    assert famtag.person(1).name == "Änna"


def test_edits_and_backups_from_other_processes_during_a_scan(family, library, tmp_path):
    guests = [family.add(f"guest{number}.jpg", f"guest{number}").name for number in range(12)]
    family.scan()
    faces, edits = [family.face(guest).id for guest in guests], len(famtag.history())
    for number in range(150):
        family.add(f"new{number}.jpg", f"guest{number % 12}", "anna")
    outcomes = at_once(
        family,
        [["scan"]],
        [["name", face, f"Guest {face}"] for face in faces[:6]],
        [command for face in faces[6:] for command in (["ignore", face], ["unignore", face], ["split", face])],
        [["backup", tmp_path / f"{number}.sqlite"] for number in range(4)],
    )
    assert [one.code for one in outcomes] == [0] * 4, outcomes
    now = {face.id: face for face in famtag.faces()}
    assert [now[face].name for face in faces[:6]] == [f"Guest {face}" for face in faces[:6]]
    assert ({now[face].source for face in faces}, len(famtag.history())) == ({"user"}, edits + 6 + 18)
    assert_sound(library)
    for number in range(4):
        famtag.restore(tmp_path / f"{number}.sqlite")
        assert_sound(library)


def test_edits_from_the_review_page_during_a_scan(family, library):
    for number in range(150):
        family.add(f"new{number}.jpg", "bert", "anna")
    page, names = create_app(Options(library, None, "cpu")).test_client(), []
    scan = children.Child(family, ["scan"])
    while not names or not scan.is_done():
        names.append(f"Anna the {len(names)}th")
        answer = page.post("/do/name", data={"who": family.anna, "name": names[-1]})
        assert answer.status_code == 200, answer.text
    assert scan.wait().code == 0
    assert (len(famtag.history()), famtag.person(family.anna).name) == (len(names), names[-1])
    assert [one.faces for one in famtag.people()] == [154, 153, 1]
    assert_sound(library)


def test_an_edit_says_that_it_waits_for_a_long_write_and_is_then_made(family, monkeypatch):
    monkeypatch.setattr("famtag.store.library.TURN_SECONDS", 0.01)
    monkeypatch.setattr("famtag.store.library.log.info", lambda _: is_waiting.set())
    is_waiting, edit = threading.Event(), threading.Thread(target=famtag.name, args=(family.anna, "Anna"))
    with open_library() as lib, lib.write():
        edit.start()
        assert is_waiting.wait(60)
    edit.join()
    assert famtag.person(family.anna).name == "Anna"


def test_a_write_that_never_ends_is_explained(family, monkeypatch):
    monkeypatch.setattr("famtag.store.library.TURN_SECONDS", 0.01)
    monkeypatch.setattr("famtag.store.library.BUSY_SECONDS", 0.03)
    with open_library() as lib, lib.write(), pytest.raises(famtag.FamtagError) as caught:
        famtag.name(family.anna, "Anna")
    assert "still writing" in caught.value.hint


def test_a_scan_waits_for_the_grouping_that_follows_an_edit(family, monkeypatch):
    def group_while_a_scan_starts(*_):
        scan.start()
        scan.join(0.2)

    results = []
    scan = threading.Thread(target=lambda: results.append(family.scan()))
    monkeypatch.setattr("famtag.services.grouping.passes.group_new_faces", group_while_a_scan_starts)
    famtag.reject_face(family.face("bert.jpg").id)
    scan.join()
    assert [result.photos for result in results] == [6]
