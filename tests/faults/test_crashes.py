"""How the command ends when something happens that it did not plan for."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import famtag
from famtag.store.opening import open_library
from famtag.vision.pool import Pool

NAME = "Zenobia Quist"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and devices")


def in_a_query(**_):
    with open_library() as lib, lib.write() as db:
        db.exec_driver_sql("INSERT INTO person (id, name) VALUES (1, ?)", (NAME,))


def in_a_worker(**_):
    with Pool(1) as child:
        child.call(int, NAME)


def while_handling_another(**_):
    try:
        Path(f"/{NAME}/wedding.jpg").read_bytes()
    except OSError as error:
        error.add_note(NAME)
        raise KeyError(NAME) from error


@pytest.mark.parametrize("bug", [in_a_query, in_a_worker, while_handling_another])
def test_a_bug_gives_one_message_and_a_log_without_names(family, famtag_cli, monkeypatch, bug):
    monkeypatch.setattr("famtag.services.people.listings.people", bug)
    run = famtag_cli("people")
    assert (run.code, run.out, len(run.err.splitlines())) == (1, "", 2)
    log = Path(re.search(r"report it with (.+), which", run.err)[1]).read_text()
    assert all(part in log for part in ("famtag 0.", "Python 3.", "sqlalchemy", '"famtag/cli/main.py"', bug.__name__))
    assert ("_process_worker" in log) == (bug is in_a_worker)
    assert not re.search(r'Zenobia|wedding|File "(/|\w:)', log)


def test_with_nowhere_to_put_the_log_it_is_printed(family, famtag_cli, monkeypatch):
    monkeypatch.setattr("platformdirs.user_log_path", lambda *_, **__: family.folder / "bert.jpg")
    monkeypatch.setattr("famtag.services.people.listings.people", while_handling_another)
    assert "in while_handling_another" in famtag_cli("people").err


def start(*arguments, **streams):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    return subprocess.Popen([sys.executable, *arguments], stderr=subprocess.PIPE, env=environment, **streams)


@posix
@pytest.mark.parametrize("command", ["people", "people --json"])
def test_a_closed_pipe_is_quiet(family, command):
    reader, writer = os.pipe()
    os.close(reader)
    with start("-m", "famtag", *command.split(), stdout=writer) as process:
        os.close(writer)
        assert process.stderr.read() == b""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_to_a_full_disk_is_an_error(family):
    with Path("/dev/full").open("wb") as full, start("-m", "famtag", "people", "--json", stdout=full) as process:
        said = process.stderr.read().decode().splitlines()
    assert (process.returncode, len(said), "Free some space" in said[-1]) == (1, 2, True), said


@posix
def test_ctrl_c_during_the_imports_is_quiet():
    script = """
import signal, sys
from famtag.__main__ import run
sys.addaudithook(lambda event, details: (event, details[:1]) == ("import", ("typer",)) and signal.raise_signal(2))
run()
"""
    with start("-c", script) as process:
        assert (process.stderr.read(), process.wait()) == (b"", 130)


@posix
def test_ctrl_c_ends_the_wait_for_another_writer(family):
    with open_library() as lib, lib.write(), start("-m", "famtag", "name", family.anna, "Anna") as process:
        assert b"Waiting" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read().strip(), process.wait()) == (b"", 130)
    assert famtag.history() == []
