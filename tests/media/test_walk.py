import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from famtag.media.walk import CLOUD_ONLY, Found, Skipped, walk

posix_only = pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes and names of any bytes")


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"data")


def listed(root, kind):
    return {one.path.relative_to(root).as_posix(): one for one in walk(root) if isinstance(one, kind)}


def test_finds_photos_at_any_depth_in_any_letter_case(tmp_path):
    make(tmp_path, "a.JPG", "1990/summer/b.heic", "folder.jpg/c.tiff", "notes.txt", "a.JPG.xmp")
    found = listed(tmp_path, Found)
    assert set(found) == {"a.JPG", "1990/summer/b.heic", "folder.jpg/c.tiff"}
    assert (found["a.JPG"].size, found["a.JPG"].mtime_ns) == (4, (tmp_path / "a.JPG").stat().st_mtime_ns)
    assert not listed(tmp_path, Skipped)


def test_leaves_out_thumbnails_and_bins(tmp_path):
    folders = ("@eaDir", "#recycle", "$RECYCLE.BIN", ".picasaoriginals", ".zfs", "Catalog Previews.lrdata")
    make(tmp_path, "a.jpg", "._a.jpg", *(f"{folder}/a.jpg" for folder in folders))
    assert [one.path.name for one in walk(tmp_path)] == ["a.jpg"]
    assert len(list(walk(tmp_path / ".picasaoriginals"))) == 1  # unless asked for by name


def test_reports_videos_and_takes_raw_files(tmp_path):
    make(tmp_path, "clip.MOV", "shot.cr3")
    skipped = listed(tmp_path, Skipped)
    assert "video" in skipped["clip.MOV"].reason
    assert set(listed(tmp_path, Found)) == {"shot.cr3"}


def test_one_file_is_taken_whatever_its_name(tmp_path):
    make(tmp_path, "scan")
    assert [type(one) for one in walk(tmp_path / "scan")] == [Found]
    assert [type(one) for one in walk(tmp_path / "missing")] == [Skipped]


def test_reports_a_folder_that_cannot_be_read(tmp_path, monkeypatch):
    make(tmp_path, "locked/a.jpg", "open/b.jpg")
    scandir = os.scandir

    def refuse(folder):
        if folder.name == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(folder)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        assert set(listed(tmp_path, Found)) == {"open/b.jpg"}
        assert "Permission denied" in listed(tmp_path, Skipped)["locked"].reason


@posix_only
def test_visits_each_folder_once_under_its_own_name(tmp_path):
    make(tmp_path, "real/a.jpg")
    (tmp_path / "alias").symlink_to("real")
    (tmp_path / "real/up").symlink_to(tmp_path)
    (tmp_path / "gone.jpg").symlink_to("nowhere")
    (tmp_path / "self").symlink_to("self")
    os.mkfifo(tmp_path / "pipe.jpg")
    assert set(listed(tmp_path, Found)) == {"real/a.jpg"}
    assert set(listed(tmp_path, Skipped)) == {"gone.jpg", "self", "pipe.jpg"}


@posix_only
def test_a_name_that_is_not_utf8(tmp_path):
    make(tmp_path, os.fsdecode(b"caf\xe9.jpg"))
    assert [one.path.read_bytes() for one in walk(tmp_path)] == [b"data"]


@pytest.mark.parametrize(
    ("marks", "in_cloud"),
    [
        ({"st_file_attributes": 0x400020}, True),
        ({"st_file_attributes": 0x1000}, True),
        ({"st_flags": 0x40000020}, True),
        ({"st_file_attributes": 0x80420}, False),  # OneDrive's "always keep on this device"
        ({"st_flags": 0x20}, False),  # compressed
    ],
)
def test_cloud_only_files_are_reported(tmp_path, monkeypatch, marks, in_cloud):
    make(tmp_path, "a.jpg", ".b.HEIC.icloud", ".notes.txt.icloud")
    real = Path.stat

    def marked(path, **options):
        status = real(path, **options)
        fields = {name: getattr(status, name) for name in dir(status) if name.startswith("st_")}
        return SimpleNamespace(**fields | marks) if path.name == "a.jpg" else status

    monkeypatch.setattr(Path, "stat", marked)
    reasons = {name: one.reason for name, one in listed(tmp_path, Skipped).items()}
    assert reasons == dict.fromkeys(["b.HEIC", "a.jpg"][: 1 + in_cloud], CLOUD_ONLY)
