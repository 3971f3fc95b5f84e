"""Whole scans of real files, with the networks that ship."""

import pytest

from famtag.services.people import listings
from famtag.services.scanning.scan import scan


@pytest.fixture
def folder(tmp_path, portraits):
    (folder := tmp_path.resolve() / "drive").mkdir()
    for name, portrait in portraits.items():
        portrait.save(folder / f"{name}.jpg")
    return folder


def scanned(folder, once_listed=lambda: None):
    def progress(stage, done, _total):
        if (stage, done) == ("Analysing photos", 0):
            once_listed()

    return scan(folder, models="builtin", workers=1, progress=progress)


def test_a_drive_that_disappears_during_a_scan_leaves_nothing_marked_as_broken(folder):
    away = folder.with_name("away")
    result = scanned(folder, lambda: folder.rename(away))
    assert (result.photos, len(result.skipped), listings.status().unreadable) == (0, 2, 0)
    away.rename(folder)
    result = scanned(folder)
    assert (result.photos, result.faces, result.skipped) == (2, 2, [])


def test_files_that_are_being_written_during_a_scan_are_right_after_the_next(folder, portraits):
    def write():
        (folder / "collins.jpg").write_bytes(b"\xff\xd8")
        portraits["hopper"].resize((256, 300)).save(folder / "hopper.jpg")

    assert len(scanned(folder, write).skipped) == 1
    for name, portrait in portraits.items():
        portrait.resize((400, 400)).save(folder / f"{name}.jpg")
    result = scanned(folder)
    assert (result.photos, result.offline, result.faces, result.skipped) == (2, 0, 2, [])
    assert [one.width for one in listings.photos()] == [400, 400]


def test_a_raw_file_is_analysed_upright(folder, dng, portraits):
    sideways = portraits["hopper"].rotate(90, expand=True)
    tags = {"Orientation": 6, "DateTimeOriginal": "2019:06:06 07:29:51"}
    (folder / "hopper.dng").write_bytes(dng(sideways, sideways.reduce(8), **tags))
    scanned(folder)
    [raw], [jpeg] = (listings.faces(photo=folder / name) for name in ("hopper.dng", "hopper.jpg"))
    assert (raw.person, raw.box) == (jpeg.person, pytest.approx(jpeg.box, abs=0.04))
    assert [(one.width, one.taken) for one in listings.photos(since=2019)] == [(512, "2019-06-06T07:29:51")]
