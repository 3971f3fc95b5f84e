"""Disks that are full, read-only or far away."""

import shutil
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from sqlalchemy import Engine, event

import famtag
from famtag.store.library import DATABASE
from tests.faults import children
from tests.faults.checks import assert_sound, decisions, files_in

READING = [
    ["status"],
    ["people"],
    ["faces"],
    ["photos", "Dad"],
    ["person", "Dad"],
    ["show", "Dad"],
    ["relations"],
    ["relations", "--next"],
    ["relatives", "Uncle"],
    ["relatives", "3"],
    ["verify", "Uncle", "Girl"],
    ["who", "3"],
    ["questions"],
    ["tree"],
    ["undo", "--list"],
    ["models"],
]


def assert_explained(outcome, words):
    assert (outcome.code, outcome.err.count("Error:"), "unexpected" in outcome.err) == (1, 1, False), outcome.err
    assert words in outcome.err.partition("Hint:")[2]


def test_a_scan_that_fills_the_disk_keeps_its_work_and_goes_on_later(decided, library, famtag_cli, monkeypatch):
    monkeypatch.setattr("famtag.services.scanning.scan.BATCH_PHOTOS", 8)
    for number in range(60):
        decided.add(f"new{number}.jpg", "berg/dad/m/41", "lund/mum/f/38")
    before, [(pages,)] = decisions(decided), decided.sql("PRAGMA page_count")

    def fill(connection, _):
        connection.execute(f"PRAGMA max_page_count = {pages + 4}")

    event.listen(Engine, "connect", fill)
    try:
        assert_explained(famtag_cli("scan"), "Free some space")
    finally:
        event.remove(Engine, "connect", fill)
    assert_sound(library)
    saved = famtag.status().photos
    assert (11 < saved < 71, decided.scan().analysed, decisions(decided)) == (True, 71 - saved, before)


def test_a_command_that_cannot_write_changes_nothing(decided, library, tmp_path):
    before, file = decisions(decided), famtag.backup(tmp_path).path
    for command in (["merge", "Uncle", "Dad"], ["undo"], ["forget", "Dad"], ["backup", tmp_path], ["restore", file]):
        outside = files_in(tmp_path)
        assert_explained(children.run(decided, command, prepare=(children.limit_files_to, 40_000)), "disk")
        assert (decisions(decided), files_in(tmp_path)) == (before, outside)
    assert_sound(library)


def test_forgetting_needs_no_room_for_a_second_copy(decided, library):
    room = (library / DATABASE).stat().st_size  # too little for a log that holds every page
    outcome = children.run(decided, ["forget", "Uncle"], prepare=(children.limit_files_to, room))
    assert (outcome.code, "no room to rewrite" in outcome.err) == (0, True), outcome.err
    assert not any(b"Uncle" in data for data in files_in(library).values())


def test_no_migration_without_room_for_its_backup(album, old_library):
    before = (old_library / DATABASE).read_bytes()
    assert_explained(children.run(album, ["people"], prepare=(children.limit_files_to, 40_000)), "MB free")
    assert ((old_library / DATABASE).read_bytes(), files_in(old_library / "backups")) == (before, {})
    assert famtag.person("Änna").faces == 4


def test_a_library_on_a_disk_with_no_byte_left_can_be_read_and_backed_up(decided, library, tmp_path):
    (small := tmp_path / "small").mkdir()
    mount = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if not shutil.which("unshare") or subprocess.call([*mount, 'mount -t tmpfs tmpfs "$0"', small]):
        pytest.skip("cannot mount a small disk here")
    script = """mount -t tmpfs -o size=4m tmpfs "$0" && cp -r "$FAMTAG_LIBRARY" "$0" && cd "$0" || exit
        cat /dev/zero > filler; export FAMTAG_LIBRARY="$0/library"
        "$1" -m famtag people; "$1" -m famtag backup ../copy.sqlite; "$1" -m famtag name Dad Father"""
    run = subprocess.run([*mount, script, small, sys.executable], capture_output=True, text=True)
    assert ("Uncle" in run.stdout, (tmp_path / "copy.sqlite").exists()) == (True, True), run.stderr
    assert_explained(children.Outcome(run.returncode, err=run.stderr), "space")


@pytest.fixture
def make_read_only(library):
    def make(what):
        (library if what == "folder" else library / DATABASE).chmod(0o500)

    yield make
    library.chmod(0o700)


@pytest.mark.parametrize("what", ["folder", "file"])
def test_a_read_only_library_is_read_and_never_changed(decided, library, tmp_path, make_read_only, what):
    copy = shutil.copytree(library, tmp_path / "writable")
    expected = children.run(decided, *(["--library", copy, *command] for command in READING[1:])).out
    make_read_only(what)
    before = files_in(library)
    read = children.run(decided, *READING, ["backup", tmp_path], prepare=(children.obey_permissions,))
    assert (read.code, expected in read.out) == (0, True), read.err
    for command in (["name", "Dad", "Father"], ["scan"], ["forget", "Dad"]):
        assert_explained(children.run(decided, command, prepare=(children.obey_permissions,)), "writable")
    assert files_in(library) == before


def test_a_read_only_library_in_an_older_format(album, old_library, make_read_only):
    make_read_only("folder")
    assert_explained(children.run(album, ["people"], prepare=(children.obey_permissions,)), "copy the folder")


def test_a_library_that_may_not_be_read_is_not_taken_for_a_missing_one(family, library, make_read_only):
    library.chmod(0)
    assert_explained(children.run(family, ["people"], prepare=(children.obey_permissions,)), "permission")


@pytest.mark.skipif(sys.platform == "win32", reason="shares are known by their path there")
@pytest.mark.parametrize("kind", ["nfs4", "fuse.sshfs"])
def test_a_library_on_a_network_drive_is_refused_untouched(family, library, tmp_path, famtag_cli, monkeypatch, kind):
    share = library.parent.resolve()
    mounts = {"/": "ext4", str(share): kind, str(share / "local"): "ext4", str(family.folder): kind}
    listed = [SimpleNamespace(mountpoint=place, fstype=kind) for place, kind in mounts.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: listed)
    (link := tmp_path / "link").symlink_to(library)
    before = files_in(share)
    for place in (library, link, share / "new"):
        assert_explained(famtag_cli("scan", family.folder, "--library", place), "this machine's own disk")
    assert (files_in(share), (share / "new").exists()) == (before, False)
    assert family.scan(library=share / "local").photos == 6
    famtag.restore(famtag.backup(share, library=share / "local").path, library=share / "local")
