"""Runs what the manual shows. The help's examples are among that, in commands.md."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from waitress.server import BaseWSGIServer

from tests.docs.pages import PAGES, blocks
from tests.docs.reference import commands

# What an example takes for granted, beyond the world.
BEFORE = {
    "famtag unignore 412": "famtag ignore 412",
    "famtag restore family.sqlite": "famtag backup family.sqlite",
    "famtag export gedcom family.ged": "rm family.ged",
}
STAND_INS = {"arcface": "builtin", "8765": "0"}  # no download, and no port that may be taken


def shell_examples():
    for page in PAGES:
        for block in blocks(page, "sh|powershell"):
            steps = [step.strip() for step in re.split(r"\n|&&", block.replace("\\\n", " "))]
            if ours := [step for step in steps if step.startswith(("famtag ", "mv "))]:
                yield pytest.param(ours, id=f"{page.stem}: {ours[0].partition('  ')[0][:50]}")


@pytest.fixture(autouse=True)
def _review_is_stopped_at_once(monkeypatch):
    def interrupt(_server):
        raise KeyboardInterrupt

    monkeypatch.setattr(BaseWSGIServer, "run", interrupt)
    monkeypatch.setattr("webbrowser.open", lambda _link: True)


@pytest.fixture
def run(world, famtag_cli):
    def run(line):
        swaps = world.ids | STAND_INS
        words = [swaps.get(word, word) for word in shlex.split(line.partition("  #")[0])]
        program, *arguments = (str(Path(word).expanduser()) if word.startswith("~") else word for word in words)
        if program != "famtag":
            {"mv": shutil.move, "rm": lambda file: Path(file).unlink()}[program](*arguments)
        elif arguments[0] in ("train", "eval") or "--kin-model" in arguments:  # tests/methods runs these
            dict(commands())[f"famtag {arguments[0]}"].make_context("famtag", arguments[1:])
        else:
            result = famtag_cli(*arguments)
            assert result.code == 0, f"{line}\n{result.err}{result.out}"
            return result
        return None

    return run


@pytest.mark.parametrize("lines", list(shell_examples()))
def test_commands(run, lines):
    if "--pairs" in lines[0]:
        (table,) = (block for page in PAGES for block in blocks(page, "csv"))
        Path("questions.csv").write_text(table, encoding="utf-8")
        assert [row.get("error") for row in run(lines[0]).json] == [None, None]
        return
    if lines[0] in BEFORE:
        run(BEFORE[lines[0]])
    for line in lines:
        run(line)


@pytest.mark.parametrize("code", [block for page in PAGES for block in blocks(page, "python")], ids=lambda _: "python")
def test_python(world, code, capsys):
    exec(code, {})
    printed = capsys.readouterr().out
    assert printed
    assert all(promised in printed for promised in re.findall(r"print\(.*  # (.*)", code))
