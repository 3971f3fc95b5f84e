"""What holds for every command."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig

import pytest
from typer.main import get_command

import famtag
from famtag.cli.help import PANELS
from famtag.cli.main import app
from famtag.store.opening import open_library
from tests.docs.reference import commands
from tests.library.conftest import album  # noqa: F401

COMMANDS = dict(commands())
NAMES = ("Anna Berg", "Anna Brandt", "Seán O'Brien (jr)", "Sean $(reboot)", "Иван Петров")


@pytest.fixture
def _named(album):  # noqa: F811
    album.add("a.jpg", "anna", "bert", "cleo", "dora", "emil")
    album.scan()
    for face, name in zip(famtag.faces(), NAMES, strict=True):
        famtag.name(face.id, name)


def test_each_command_is_in_one_panel():
    assert sorted(name for names in PANELS.values() for name in names) == sorted(get_command(app).commands)


@pytest.mark.parametrize("command", sorted(COMMANDS.keys() - {"famtag export"}))
def test_each_command_is_a_function(command):
    name = re.sub("[ -]", "_", command.removeprefix("famtag "))
    assert callable(
        getattr(famtag, {"eval": "evaluate", "import": "import_file", "models_use": "use_pack"}.get(name, name))
    )


@pytest.mark.parametrize("command", ["famtag", *COMMANDS])
def test_help_has_an_example_and_fits_a_narrow_terminal(command, famtag_cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    run = famtag_cli(*command.split()[1:], "--help")
    (example,) = (line for line in run.out.splitlines() if line.startswith("Example: "))
    assert example.startswith(f"Example: {command}")
    assert max(len(line) for line in run.out.splitlines() if line != example) <= 40
    assert run.out.isascii() and "\x1b" not in run.out and "None" not in run.out
    for parameter in COMMANDS.get(command, get_command(app)).params:
        assert "".join(parameter.help.split()) in "".join(run.out.split())


def test_a_scan_leads_on_to_the_review_page(album, famtag_cli):  # noqa: F811
    album.add("a.jpg", "anna", "bert")
    steps = famtag_cli("scan", album.folder).out.partition("Next:\n")[2].splitlines()
    assert steps[0].split()[:2] == ["famtag", "review"]
    assert len(steps) <= 3


@pytest.mark.usefixtures("_named")
def test_a_pipe_gets_every_name_whatever_the_code_page():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "TERM": "xterm-256color"}
    run = subprocess.run([sys.executable, "-m", "famtag", "people"], env=environment, capture_output=True, check=True)
    assert all(name in run.stdout.decode() for name in NAMES)
    assert b"\x1b" not in run.stdout


@pytest.mark.usefixtures("_named")
@pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    ("words", "offered"),
    [
        (["rev"], ["review"]),
        (["person", "an"], [r"Anna\ Berg", r"Anna\ Brandt"]),
        (["person", r"Anna\ Be"], [r"Anna\ Berg"]),
        (["move", "412", '"Anna Be'], ["Anna Berg"]),
        (["merge", "p1", "Se"], [r"Seán\ O\'Brien\ \(jr\)"]),
        (["--library", "elsewhere", "person", "An"], []),
        (["show", "Ив"], [r"Иван\ Петров"]),
        (["show", "An"], []),  # bash then offers Anniversary.jpg
        (["verify", "--rel", "gf"], ["GFGD", "GFGS"]),
        (["models", "use", "b"], ["builtin"]),
    ],
    ids=str,
)
def test_completion_in_bash(words, offered, tmp_path):
    (tmp_path / "Anniversary.jpg").touch()
    script = """
eval "$(_FAMTAG_COMPLETE=source_bash famtag)"
COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _famtag_completion famtag
for word in "${COMPREPLY[@]}"; do echo "$word"; done"""
    environment = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    run = subprocess.run(
        ["bash", "-c", script, "bash", "famtag", *words], env=environment, cwd=tmp_path, capture_output=True, check=True
    )
    assert run.stdout.decode().splitlines() == offered
    assert b"Error" not in run.stderr


def test_reading_a_library_loads_nothing_heavy():
    with open_library(create=True):
        pass
    script = """
import sys
from famtag.cli.main import app
for command in ("people", "faces", "photos", "status"):
    app([command], standalone_mode=False)
sys.exit(", ".join({"torch", "faiss", "alembic", "cv2", "openvino", "onnxruntime"} & set(sys.modules)) or 0)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert run.returncode == 0, run.stderr
