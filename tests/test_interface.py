"""What holds for every command."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

import famtag
from famtag.cli.main import app
from famtag.store.library import open_library

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = sorted(get_command(app).commands)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_is_in_the_manual_and_in_python(command):
    assert any(re.search(rf"(`|famtag ){command}\b", page.read_text(encoding="utf-8")) for page in PAGES)
    other_names = {
        "eval": ["evaluate"],
        "import": ["import_file"],
        "export": [f"export_{kind}" for kind in get_command(app).commands["export"].commands],
    }
    assert all(callable(getattr(famtag, name)) for name in other_names.get(command, [command.replace("-", "_")]))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manual_links_to_what_exists(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / target if target else page).read_text(encoding="utf-8")
        anchors = [re.sub(r"[^\w -]", "", line).strip().lower().replace(" ", "-") for line in re.findall("#+ .*", text)]
        assert not heading or heading in anchors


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
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
