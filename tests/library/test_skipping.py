import shutil

import pytest

from famtag.services.people import face_edits, listings, photo_edits
from famtag.services.scanning.scan import scan
from famtag.services.scanning.skipping import excludes, skipped
from famtag.services.upkeep.forget import forget


def test_a_pattern_is_remembered_until_it_is_dropped(album, famtag_cli):
    album.add("a.jpg", "anna")
    album.add("Screenshots/b.png", "bert")
    first = famtag_cli("scan", album.folder, "--exclude", "screenshots/", "--json").json
    assert first["skipped"] == [{"path": str(album.folder / "Screenshots"), "reason": "excluded by screenshots/"}]
    album.add("2020/Screenshots/c.png", "bert")
    assert (scan(exclude="SCREENSHOTS/").photos, album.analysed) == (1, ["a.jpg"])
    assert famtag_cli("excludes").out == "screenshots/\n"
    assert famtag_cli("excludes", "--drop", "other").code == 1
    assert famtag_cli("excludes", "--drop", "Screenshots", "--json").json == []
    assert (scan().photos, skipped()) == (3, [])


def test_a_new_pattern_takes_out_only_photos_without_decisions(family):
    face_edits.name(family.anna, "Anna")
    family.add("trip/stranger.jpg", "dora")
    family.add("trip/drawn.jpg")
    shutil.copy(family.folder / "bert.jpg", family.folder / "trip/copy.jpg")
    family.scan()
    photo_edits.photo(family.folder / "trip/view.jpg", date=1950)
    photo_edits.add_face(family.folder / "trip/drawn.jpg", (0.7, 0.7, 0.8, 0.8))
    before = family.faces("trip/all.jpg")

    result = scan(exclude="trip")
    assert (result.photos, result.offline) == (7, 3)
    assert not any("stranger" in one.path or one.paths for one in listings.photos())

    excludes(drop="trip")
    family.analysed.clear()
    assert (scan().offline, family.analysed, family.faces("trip/all.jpg")) == (0, ["stranger.jpg"], before)
    assert len(listings.photos(since=1950, until=1950)) == 1


def test_someone_forgotten_does_not_return_with_a_dropped_pattern(family):
    forget(family.cleo)
    scan(exclude="trip")
    excludes(drop="trip")
    scan()
    assert len(family.faces("trip/all.jpg")) == 2


def test_a_folder_that_was_scanned_by_name_can_be_excluded(family):
    family.scan(family.folder / "trip")
    result = scan(exclude=family.folder / "trip")
    assert (result.photos, [one.path for one in result.skipped]) == (4, [str(family.folder / "trip")])


def test_a_pattern_that_matches_nothing_is_pointed_out(family, famtag_cli):
    assert "excluded nothing" in famtag_cli("scan", "--exclude", "tirp").err
    assert "excluded nothing" not in famtag_cli("scan", "--exclude", "trip").err


@pytest.mark.parametrize("pattern", ["", "*", "**/*", "/"])
def test_a_pattern_for_everything_or_nothing_is_refused(family, famtag_cli, pattern):
    assert (famtag_cli("scan", "--exclude", pattern).code, listings.status().photos, excludes()) == (1, 6, [])


def test_skipped_files_can_be_listed_after_the_scan(family, famtag_cli):
    for name in ("clip.MOV", "trip/broken.jpg", "trip/clip.mp4"):
        (family.folder / name).write_text("data")
    assert "Skipped 2: videos" in famtag_cli("scan").out
    assert "not a readable image" in famtag_cli("skipped").out
    (family.folder / "trip/clip.mp4").unlink()
    family.scan(family.folder / "trip")
    assert famtag_cli("skipped", "--json").json == [
        {"path": str(family.folder / "clip.MOV"), "reason": "videos are not scanned"},
        {"path": str(family.folder / "trip/broken.jpg"), "reason": "not a readable image"},
    ]


def test_no_name_of_a_forgotten_folder_is_listed(family):
    (family.folder / "trip/clip.mp4").write_text("data")
    family.scan()
    forget(family.folder / "trip")
    assert skipped() == []
    family.scan()
    assert skipped() == []
