import io
import os
import shutil
import subprocess
import sys

import pytest

from famtag.errors import FamtagError
from famtag.media.walk import Found
from famtag.services.people import face_edits, listings, photo_edits
from famtag.services.scanning.scan import scan, use_pack
from famtag.services.upkeep.forget import forget
from famtag.store.opening import open_library


def ids_and_names():
    return {face.id: (face.person, face.name, face.source) for face in listings.faces()}


def test_a_scan_counts_what_it_found_and_a_second_analyses_nothing(family, famtag_cli):
    result = famtag_cli("scan", "--json").json
    assert {key: result[key] for key in ("photos", "faces", "people", "analysed", "skipped")} == {
        "photos": 6,
        "faces": 8,
        "people": 3,
        "analysed": 0,
        "skipped": [],
    }
    assert family.analysed == []


def test_the_summary_says_what_was_skipped_and_what_to_type_next(family, famtag_cli):
    (family.folder / "broken.jpg").write_text("broken")
    said = famtag_cli("scan").out
    assert "not a readable image" in said and "broken.jpg" in said
    assert f"famtag show {family.anna}" in said


def test_an_unreadable_file_is_tried_once_and_reported_until_it_changes(album):
    for name in ("a.jpg", "copy.jpg"):
        (album.folder / name).write_text("broken")
    assert [album.scan().skipped[0].reason for _ in range(2)] == ["not a readable image"] * 2
    assert album.analysed == ["a.jpg", "copy.jpg"]
    album.add("a.jpg", "anna")
    (album.folder / "copy.jpg").unlink()
    assert (album.scan().photos, album.scan().skipped, listings.status().unreadable) == (1, [], 0)


def test_a_passing_fault_is_not_remembered(album):
    album.add("a.jpg", "anna", locked=True)
    album.scan()
    album.scan()
    assert album.analysed == ["a.jpg", "a.jpg"]


def test_copies_are_one_photo_analysed_once(album):
    first = album.add("a.jpg", "anna")
    second = shutil.copy(first, album.folder / "b.jpg")
    album.scan()
    third = shutil.copy(first, album.folder / "c.jpg")
    album.scan()
    assert album.analysed == ["a.jpg"]
    assert [(one.path, one.paths) for one in listings.photos()] == [(str(first), [str(second), str(third)])]
    first.unlink()
    album.scan()
    assert [(one.path, one.online) for one in listings.photos()] == [(str(second), True)]


def test_a_file_of_a_size_of_its_own_is_read_only_by_the_workers(family, monkeypatch):
    monkeypatch.setattr("famtag.services.scanning.scan.digest_of_file", lambda _: pytest.fail("hashed"))
    family.add("long.jpg", "anna", padding="x" * 999)
    assert family.scan().analysed == 1


@pytest.mark.parametrize("left_behind", ["nothing", "an empty folder"])
def test_an_unmounted_drive_loses_nothing(family, left_behind):
    face_edits.name(family.anna, "Anna")
    before, away = ids_and_names(), family.folder.with_name("away")
    family.folder.rename(away)
    if left_behind == "an empty folder":
        family.folder.mkdir()
    for result in (scan(), family.scan()):
        assert (result.photos, result.offline) == (6, 6)
        assert [one.path for one in result.skipped] == [str(family.folder)]
    assert not listings.status().folders[0].online
    assert ids_and_names() == before
    away.replace(family.folder)
    assert scan().offline == 0
    assert (family.analysed, ids_and_names()) == ([], before)


@pytest.mark.parametrize("scanned_between", [False, True])
def test_a_renamed_root_is_recognised(family, scanned_between):
    face_edits.name(family.anna, "Anna")
    before, renamed = ids_and_names(), family.folder.with_name("renamed")
    family.folder.rename(renamed)
    if scanned_between:
        scan()
    assert family.scan(renamed).recognised == 6
    assert (family.analysed, ids_and_names()) == ([], before)
    assert all(one.path.startswith(str(renamed)) and one.online and not one.paths for one in listings.photos())
    assert scan().skipped == []


def test_two_files_that_swap_names_keep_their_own_faces(family):
    anna, bert = family.face("anna1.jpg"), family.face("bert.jpg")
    for old, new in (("anna1.jpg", "x"), ("bert.jpg", "anna1.jpg"), ("x", "bert.jpg")):
        (family.folder / old).rename(family.folder / new)
    assert (family.scan().photos, family.analysed) == (6, [])
    assert (family.face("bert.jpg").id, family.face("anna1.jpg").id) == (anna.id, bert.id)
    assert not any(one.paths for one in listings.photos())


def test_scanning_one_folder_leaves_its_neighbours_online(album):
    album.add("a/1.jpg", "anna")
    album.add("a b/2.jpg", "anna")
    album.add("ab/3.jpg", "anna")
    album.add(".hidden/4.jpg", "anna")
    album.scan(album.folder, album.folder / ".hidden")
    assert [(one.photos, one.offline) for one in (album.scan(album.folder / "a"), album.scan())] == [(4, 0)] * 2


def test_tags_written_into_a_photo_leave_its_faces_their_ids_and_names(family):
    face_edits.name(family.anna, "Anna")
    photo_edits.add_face(family.folder / "both.jpg", (0.7, 0.7, 0.8, 0.8), person=family.cleo)
    photo_edits.add_face(family.folder / "trip/view.jpg", (0.7, 0.7, 0.8, 0.8), person=family.cleo)
    photo_edits.photo(family.folder / "both.jpg", date=1950)
    before, decisions = listings.faces(), family.decisions()
    family.change("both.jpg")
    family.change("trip/view.jpg")
    assert (family.scan().photos, family.analysed) == (6, ["both.jpg", "view.jpg"])
    assert (listings.faces(), family.decisions()) == (before, decisions)


def test_a_photo_that_is_turned_keeps_each_name_on_its_own_face(family):
    face_edits.name(family.anna, "Anna")
    anna, bert = family.faces("both.jpg")
    one, other = family.read("both.jpg")["faces"]
    family.change("both.jpg", faces=[other | {"box": one["box"]}, one | {"box": other["box"]}])
    family.scan()
    assert [(face.id, face.name) for face in family.faces("both.jpg")] == [(bert.id, None), (anna.id, "Anna")]


def test_when_one_of_two_copies_changes_it_inherits_the_decisions(family):
    face_edits.name(family.anna, "Anna")
    face_edits.ignore(family.face("both.jpg", 1).id)
    photo_edits.add_face(family.folder / "both.jpg", (0.7, 0.7, 0.8, 0.8), person=family.cleo)
    photo_edits.photo(family.folder / "both.jpg", date=1950)
    original = family.faces("both.jpg")
    shutil.copy(family.folder / "both.jpg", family.folder / "copy.jpg")
    family.scan()
    family.change("copy.jpg")
    assert family.scan().photos == 7
    assert family.faces("both.jpg") == original
    assert [(one.person, one.source) for one in family.faces("copy.jpg")] == [
        (family.anna, "user"),
        (family.cleo, "user"),
    ]
    assert len(listings.photos(since=1950, until=1950)) == 2

    family.change("both.jpg")  # the same tags, so they are copies again
    assert (family.scan().photos, family.scan().offline) == (6, 0)


def test_copies_tagged_alike_in_one_go_stay_one_photo(family):
    shutil.copy(family.folder / "both.jpg", family.folder / "copy.jpg")
    family.scan()
    before = ids_and_names()
    family.change("both.jpg")
    family.change("copy.jpg")
    assert (family.scan().photos, len(family.analysed), ids_and_names()) == (6, 1, before)


def test_another_picture_under_the_same_name_takes_no_name_and_loses_none(family):
    face_edits.name(family.anna, "Anna")
    old, content = family.face("anna1.jpg"), family.read("anna1.jpg")
    family.add("anna1.jpg", "dora")
    family.add("bert.jpg", "emil")
    family.scan()
    assert family.face("anna1.jpg").name is None
    assert [one.path for one in listings.photos() if not one.online] == [f"{old.photo} (replaced)"]
    family.write("found again.jpg", content)
    assert family.scan().offline == 0
    assert (family.face("found again.jpg").id, family.face("found again.jpg").name) == (old.id, "Anna")


def test_a_file_caught_half_written_keeps_its_names(family):
    face_edits.name(family.anna, "Anna")
    before, content = ids_and_names(), family.read("both.jpg")
    (family.folder / "both.jpg").write_text("{")
    family.scan()
    family.write("both.jpg", content | {"tags": "done"})
    assert (family.scan().offline, ids_and_names()) == (0, before)


def test_an_interrupted_scan_resumes_where_it_stopped(album):
    def interrupt(path):
        if len(album.analysed) == 7:
            raise KeyboardInterrupt

    for number in range(10):
        album.add(f"{number}.jpg", "anna")
    album.before_each = interrupt
    with pytest.raises(KeyboardInterrupt):
        album.scan()
    assert listings.status().grouping_owed
    album.before_each = lambda path: None
    result = scan()
    assert (result.analysed, result.photos, result.people, len(album.analysed)) == (3, 10, 1, 10)


def test_more_photos_than_fit_one_page(album, monkeypatch):
    monkeypatch.setattr("famtag.store.scanning.survey.PAGE", 4)
    monkeypatch.setattr("famtag.services.scanning.scan.BATCH_PHOTOS", 3)
    for number in range(11):
        shutil.copy(album.add(f"{number}.jpg", "anna"), album.folder / f"{number} copy.jpg")
    result = album.scan()
    assert (result.analysed, result.recognised, result.photos) == (11, 11, 11)


def test_a_second_scan_is_refused_while_edits_go_on(family):
    def meanwhile(path):
        with pytest.raises(FamtagError, match="Another scan"):
            scan()
        face_edits.name(family.anna, "Anna")
        photo_edits.photo(family.folder / "trip", date=1990)

    family.add("new.jpg", "anna")
    family.before_each = meanwhile
    family.scan()
    assert (family.face("new.jpg").name, family.face("new.jpg").source) == ("Anna", "suggested")


def test_a_killed_scan_leaves_no_lock(family):
    holder = (
        "from famtag.store.opening import *\nwith open_library() as lib, lib.scanning(): print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", holder], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        with pytest.raises(FamtagError, match="Another scan"):
            scan()
        process.kill()
    assert scan().photos == 6


def test_a_library_keeps_its_pack(family, famtag_cli):
    refused = famtag_cli("scan", "--models", "builtin")
    assert (refused.code, "famtag models use builtin" in refused.err) == (1, True)


def test_a_change_of_pack_keeps_offline_photos_and_missed_faces(family):
    before = ids_and_names()
    (family.folder / "anna1.jpg").rename(family.folder.parent / "away")
    family.scan()
    family.misses = {"cleo"}
    assert use_pack("builtin").analysed == 5
    assert ids_and_names() == before
    with open_library() as lib:
        assert family.sql("SELECT model, count(*) FROM embedding GROUP BY 1") == [(lib.model, 8)]
    (family.folder.parent / "away").rename(family.folder / "anna1.jpg")
    assert (scan().analysed, scan().models) == (0, "builtin")


def test_an_interrupted_change_of_pack_is_finished_by_the_next_scan(family):
    def interrupt(path):
        if len(family.analysed) == 2:
            raise KeyboardInterrupt

    before, family.before_each = ids_and_names(), interrupt
    with pytest.raises(KeyboardInterrupt):
        use_pack("builtin")
    family.before_each = lambda path: None
    family.change("trip/all.jpg")
    assert (scan().analysed, ids_and_names()) == (4, before)


@pytest.mark.parametrize(
    "arguments", [["no such folder"], [""], [], [".", "--models", "nope"], [".", "--device", "tpu"]]
)
def test_a_mistaken_scan_makes_no_library(famtag_cli, library, arguments):
    run = famtag_cli("scan", *arguments)
    assert (run.code, "Hint:" in run.err, library.exists()) == (1, True, False)


def test_a_file_dated_1601(album, monkeypatch):
    path = album.add("a.jpg", "anna")
    monkeypatch.setattr("famtag.services.scanning.scan.walk", lambda *_: [Found(path, 99, -11_644_473_600 * 10**9)])
    assert [album.scan().analysed for _ in range(2)] == [1, 0]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_file_name_that_is_not_text(album, famtag_cli):
    path = album.add(os.fsdecode(b"caf\xe9 \x1b[2J.jpg"), "anna")
    album.scan()
    assert famtag_cli("photos", "--json").json[0]["path"] == str(path)
    table = famtag_cli("faces", "--photo", path).out
    assert "caf" in table and "\x1b" not in table


@pytest.mark.parametrize("left_behind", ["nothing", "an empty folder"])
def test_a_copy_of_an_unplugged_photo_is_no_move(family, left_behind):
    face_edits.name(family.cleo, "Cleo")
    photo_edits.photo(family.folder / "trip/all.jpg", date=1950)
    before, away, copies = family.decisions(), family.folder.with_name("away"), family.folder.with_name("tmp")
    shutil.copytree(family.folder, copies)
    family.folder.rename(away)
    if left_behind == "an empty folder":
        family.folder.mkdir()
    family.scan(copies)
    assert all(one.path.startswith(str(copies)) for one in listings.photos())
    assert forget(copies).photos == 0
    away.replace(family.folder)
    assert (scan().offline, family.analysed, family.decisions()) == (0, [], before)


def test_a_file_that_moves_within_its_folder_keeps_no_old_path(family):
    (family.folder / "trip").rename(family.folder / "holiday")
    assert family.scan().recognised == 2
    assert not any(one.paths for one in listings.photos())


def test_a_missing_folder_whose_photos_are_all_elsewhere_says_how_to_drop_it(family):
    moved = shutil.copytree(family.folder, family.folder.with_name("other drive"))
    shutil.rmtree(family.folder)
    assert "kept until it returns" in family.scan().skipped[0].reason
    assert "if you moved it" in family.scan(family.folder, moved).skipped[0].reason


@pytest.fixture
def disk_that_ignores_case(monkeypatch):
    """As on macOS, where resolving a path leaves its letter case as it was typed."""

    def lenient(call):
        def wrapped(path, *more, **options):
            if isinstance(path, str | os.PathLike):
                path = os.fspath(path).replace("PHOTOS", "photos").replace("TRIP", "trip")
            return call(path, *more, **options)

        return wrapped

    for name in ("stat", "lstat", "listdir", "scandir"):
        monkeypatch.setattr(os, name, lenient(getattr(os, name)))
    monkeypatch.setattr(io, "open", lenient(io.open))


def test_a_folder_typed_in_another_case_is_the_same_folder(family, disk_that_ignores_case):
    typed = family.folder.with_name("PHOTOS")
    scan(typed)
    assert [one.path for one in listings.status().folders] == [str(family.folder)]
    assert [one.paths for one in listings.photos()] == [[]] * 6
    assert forget(typed / "TRIP").photos == 2


def test_a_folder_that_is_stored_in_another_case_stays_one(family, disk_that_ignores_case):
    for table in ("root", "file"):
        family.sql(f"UPDATE {table} SET path = CAST(replace(path, '/photos', '/PHOTOS') AS BLOB)")
    family.scan()
    assert [one.paths for one in listings.photos()] == [[]] * 6


def test_folders_that_differ_only_in_case_stay_apart(album):
    album.add("trip/a.jpg", "anna")
    if (album.folder / "TRIP").exists():
        pytest.skip("this disk ignores case")
    album.add("TRIP/b.jpg", "bert")
    album.scan(album.folder / "TRIP")
    assert album.analysed == ["b.jpg"]


def test_a_folder_that_is_renamed_only_in_letter_case_has_moved(family):
    old, new = family.folder / "trip", family.folder / "Trip"
    old.rename(new)
    if not old.exists():  # let this disk answer to both, as those of Windows and macOS do
        old.symlink_to(new)
    family.scan()
    assert [one.paths for one in listings.photos()] == [[]] * 6
    assert family.faces("Trip/all.jpg")[0].person == family.anna
