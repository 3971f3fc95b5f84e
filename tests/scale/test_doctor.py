import json
import sqlite3
from contextlib import closing

import pytest

from famtag.services.upkeep import doctor
from famtag.store.library import DATABASE
from famtag.store.opening import open_library


@pytest.fixture
def faults(famtag_cli, monkeypatch):
    """The failed checks by name, with the slow ones left out unless they are asked for."""

    def run(*arguments, slow=()):
        for name in {"_loaded", "_search"} - set(slow):
            monkeypatch.setattr(doctor, name, lambda *_: "not tried")
        result = famtag_cli("doctor", "--json", "--device", "cpu", *arguments)
        failed = {check["name"]: check for check in json.loads(result.out) if not check["ok"]}
        assert result.code == bool(failed)
        assert all(check["hint"] for check in failed.values())
        return failed

    return run


def run_sql(library, script):
    with open_library(library, create=True), closing(sqlite3.connect(library / DATABASE)) as db:
        db.executescript(script)


def test_a_fresh_machine_is_well_and_gets_no_library(famtag_cli, library):
    result = famtag_cli("doctor", "--device", "cpu")
    assert result.code == 0, result.out
    assert "builtin" in result.out
    assert "FAISS searches on the CPU" in result.out
    assert not library.exists()


def test_a_sound_library(faults, library):
    run_sql(library, "INSERT INTO person (name) VALUES ('Anna')")
    assert not faults()


def test_a_row_that_refers_to_nothing(faults, library):
    run_sql(library, "INSERT INTO ignored (face_id) VALUES (7)")
    assert "a row of ignored refers to a face" in faults()["library"]["found"]


@pytest.mark.parametrize("offset", [0, 5 * 16384])
def test_a_damaged_file_stops_no_other_check(faults, library, offset):
    run_sql(library, "")
    with (library / DATABASE).open("r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * 200)
    assert set(faults()) == {"library"}


def test_model_files_that_are_missing_or_wrong(faults, library, tmp_path):
    assert "no models folder" in faults("--models-dir", tmp_path / "nowhere")["models"]["found"]
    run_sql(library, "INSERT INTO setting VALUES ('pack', 'arcface-r50')")
    assert "arcface-r50 are not on this machine" in faults()["models"]["found"]
    (tmp_path / "det_10g.onnx").write_bytes(b"half a download")
    assert "SHA-256" in faults("--models-dir", tmp_path)["models"]["found"]


def test_both_faiss_packages(faults, tmp_path, monkeypatch):
    for name in ("faiss-cpu", "faiss-gpu"):
        (folder := tmp_path / f"{name.replace('-', '_')}-1.15.1.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Metadata-Version: 2.4\nName: {name}\nVersion: 1.15.1\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "pip uninstall faiss-cpu faiss-gpu" in faults()["faiss"]["hint"]


def test_a_faiss_that_kills_its_process(faults, tmp_path, monkeypatch):
    (tmp_path / "faiss.py").write_text("import os, sys; print('CUDA error 209', file=sys.stderr); os._exit(134)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "CUDA error 209" in faults(slow=["_search"])["search"]["found"]
