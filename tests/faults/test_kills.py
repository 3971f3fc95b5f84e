"""`kill -9` at seeded moments. FAULT_KILLS=100 makes that many in all; FAULT_SEED picks others."""

import math
import os
import random
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

import famtag
from famtag.store.opening import open_library
from tests.faults import children
from tests.faults.checks import assert_sound, decisions, files_in
from tests.faults.conftest import meet


def first_scan(request):
    album = request.getfixturevalue("decided")
    shutil.rmtree(album.library)
    return album, ["scan", album.folder]


def later_scan(request):
    album = request.getfixturevalue("decided")
    (album.folder / "moved").mkdir()
    (album.folder / "1.jpg").rename(album.folder / "moved/1.jpg")
    shutil.copy2(album.folder / "2.jpg", album.folder / "copy.jpg")
    (album.folder / "4.jpg").unlink()
    album.change("0.jpg")
    for number in range(6):
        meet(album, [album.add(f"new{number}.jpg", "berg/dad/m/41", f"kim/guest{number % 2}/f/30")])
    return album, ["scan"]


def change_of_pack(request):
    album = request.getfixturevalue("decided")
    (album.folder / "4.jpg").unlink()
    album.scan()
    return album, ["models", "use", "builtin"]


def regrouping(request):
    return request.getfixturevalue("decided"), ["regroup"]


def migration(request):
    request.getfixturevalue("old_library")
    return request.getfixturevalue("album"), ["status"]


def restoring(request):
    album = request.getfixturevalue("decided")
    backup = famtag.backup(album.folder.parent / "backup.sqlite")
    famtag.name("Uncle", "Cousin")
    return album, ["restore", backup.path]


def importing(request, kind, name):
    """Into a library with the same photos and no decisions."""
    album = request.getfixturevalue("decided")
    file = album.folder.parent / name
    assert request.getfixturevalue("famtag_cli")("export", kind, file).code == 0
    shutil.rmtree(album.library)
    album.scan()
    return album, ["import", file]


def exporting(request, *words):
    album = request.getfixturevalue("decided")
    return album, ["export", *(word.format(album.folder.parent) for word in words)]


JOBS = {job.__name__: job for job in (first_scan, later_scan, change_of_pack, regrouping, migration, restoring)} | {
    "import_tree": lambda request: importing(request, "gedcom", "tree.ged"),
    "import_decisions": lambda request: importing(request, "json", "all.json"),
    "export_tags": lambda request: exporting(request, "xmp"),
    "export_tree": lambda request: exporting(request, "gedcom", "{}/tree.ged"),
    "export_folders": lambda request: exporting(request, "folders", "{}/people", "--copy"),
}
KILLS = math.ceil(int(os.environ.get("FAULT_KILLS", len(JOBS))) / len(JOBS))


def result(album):
    """All that a user can see, and all the files outside the library."""
    listed = {name: getattr(famtag, name)() for name in ("photos", "faces", "people", "relations")}
    files = files_in(album.folder.parent)
    files = {str(path): re.sub(rb"_UID \w+", b"a random id", data) for path, data in files.items()}
    return {"edits": len(famtag.history())} | listed | decisions(album) | files


@pytest.mark.parametrize("job", JOBS)
def test_work_that_is_killed_loses_nothing_and_can_be_finished(job, request, library, tmp_path_factory):
    album, command = JOBS[job](request)
    folders = (library.parent, album.folder.parent)
    start = {one: shutil.copytree(one, tmp_path_factory.mktemp("start") / "it") for one in folders}

    def start_again():
        for folder, copy in start.items():
            shutil.rmtree(folder)
            shutil.copytree(copy, folder)

    def decided_so_far():
        with open_library(create=True):
            assert_sound(library)
            return decisions(album)

    before, at_first = decided_so_far(), result(album)
    start_again()
    undisturbed = children.run(album, command)
    assert undisturbed.code == 0, undisturbed.err
    after, expected = decisions(album), result(album)
    assert expected != at_first or job in ("change_of_pack", "regrouping", "migration")

    pick, killed = random.Random(f"{job} {os.environ.get('FAULT_SEED', 0)}"), 0
    while killed < KILLS:
        start_again()
        how = (children.die_at_step, pick.randint(1, undisturbed.steps), pick.random() / 200 * pick.randint(0, 1))
        cut_short = children.run(album, command, prepare=how)
        assert cut_short.code in (0, -signal.SIGKILL), (how, cut_short.err)
        killed += bool(cut_short.code)
        if pick.random() < 0.5:  # otherwise the command itself meets what was left
            for table, rows in decided_so_far().items():
                assert before[table] & after[table] <= rows <= before[table] | after[table], (how, table)
        finished = children.run(album, command)
        assert finished.code == 0, (how, finished.err)
        assert_sound(library)
        found = result(album)
        assert [key for key in found | expected if found.get(key) != expected.get(key)] == [], how


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
@pytest.mark.parametrize("how", ["kill -9", "Ctrl-C"])
def test_a_real_scan_that_is_stopped_leaves_no_process(how, tmp_path, portraits):
    portraits["hopper"].save(tmp_path / "0.jpg")
    for number in range(1, 200):
        (tmp_path / f"{number}.jpg").write_bytes((tmp_path / "0.jpg").read_bytes() + bytes(number))
    script = """
import sys
from famtag.cli import scan
from famtag.cli.main import main
from contextlib import nullcontext
def report(stage, done, total):
    if stage == "Analysing photos" and done:
        print(flush=True)
scan.progress_bar = lambda: nullcontext(report)
main()
"""
    command = [sys.executable, "-c", script, "scan", tmp_path, "--models", "builtin", "--workers", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as scan:
        assert scan.stdout.readline() == b"\n", scan.stderr.read()
        workers = psutil.Process(scan.pid).children(recursive=True)
        assert len(workers) >= 2
        try:
            os.killpg(scan.pid, signal.SIGINT) if how == "Ctrl-C" else scan.kill()
            _, said = scan.communicate(timeout=120)  # the pipes stay open while any of the workers lives
        except subprocess.TimeoutExpired:
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.kill()
            raise
    if how == "Ctrl-C":
        assert (scan.returncode, b"Traceback" in said, b"Warning" in said) == (130, False, False), said
        assert 0 < famtag.status().photos < 200
    assert_sound(famtag.settings.library_folder())
