"""Damaged data, models and downloads: each mends itself, or is explained."""

import json

import numpy as np
import pytest

import famtag
from famtag import settings
from famtag.services.upkeep import doctor
from famtag.store.library import DATABASE
from famtag.vision.crops import from_webp
from famtag.vision.models import downloads, weights
from famtag.vision.models.cache import model_cache
from famtag.vision.packs import IDENTITY_WEIGHTS, PACKS
from famtag.vision.runtimes.runtime import load_network
from tests.faults.checks import assert_sound, decisions, files_in
from tests.library.conftest import ToyWorkers
from tests.vision.test_packs import Handler, hub  # noqa: F401

ROT = {
    "crop": "UPDATE crop SET webp = substr(webp, 1, 20) WHERE face_id = 1",
    "embedding cut short": "UPDATE embedding SET vector = substr(vector, 1, 10) WHERE face_id = 1",
    "embedding of no numbers": f"UPDATE embedding SET vector = x'{'ff' * 1024}' WHERE face_id = 1",
    "trait": "UPDATE trait SET vector = x'01' WHERE face_id = 1",
    "profile": "UPDATE profile SET identity = x'' WHERE person_id = (SELECT person_id FROM label WHERE face_id = 1)",
    "clues": "UPDATE clues SET arrays = substr(arrays, 1, 999)",
}


@pytest.fixture
def check_library(famtag_cli, monkeypatch):
    for slow in ("_models", "_search", "_faiss"):
        monkeypatch.setattr(doctor, slow, lambda *_: "not tried")
    return lambda *options: json.loads(famtag_cli("doctor", "--json", "--device", "cpu", *options).out)[0]


@pytest.mark.parametrize("rot", ROT)
def test_damaged_derived_data_is_explained_found_and_made_again(decided, famtag_cli, check_library, monkeypatch, rot):
    def encode(self, encoder, crops, progress=None, toy=ToyWorkers.encode):
        assert all(from_webp(crop).size for crop in crops)  # as real workers do first
        return toy(self, encoder, crops, progress)

    def stored():
        return [decided.sql(f"SELECT * FROM {table} WHERE face_id = 1") for table in ("crop", "embedding", "trait")]

    monkeypatch.setattr(ToyWorkers, "encode", encode)
    decided.scan()
    before = decisions(decided), stored()
    decided.sql(ROT[rot])
    for command in ("show Dad", "relatives Dad", "who 1", "relate Dad partner Mum", "undo", "regroup"):
        run = famtag_cli(*command.split())
        assert run.code == 0 or ("doctor --repair" in run.err and "unexpected" not in run.err), (command, run.err)
    decided.sql(ROT[rot])
    assert "doctor --repair" in check_library()["hint"]
    assert check_library("--repair")["ok"]
    assert famtag_cli("show", "Dad").code == 0
    decided.scan()
    assert (decisions(decided), stored(), check_library()["ok"]) == (*before, True)
    assert_sound(decided.library)


def test_an_offline_face_gets_its_embedding_from_its_crop_and_its_crop_when_it_returns(family, check_library):
    face = family.face("bert.jpg")
    stored = [family.sql(f"SELECT * FROM {table} WHERE face_id = ?", face.id) for table in ("embedding", "crop")]
    away = (family.folder / "bert.jpg").rename(family.folder.parent / "bert.jpg")
    family.scan()
    family.sql("UPDATE embedding SET vector = x'00' WHERE face_id = ?", face.id)
    check_library("--repair")
    family.scan()
    assert family.sql("SELECT * FROM embedding WHERE face_id = ?", face.id) == stored[0]
    family.sql("UPDATE crop SET webp = x'00' WHERE face_id = ?", face.id)
    check_library("--repair")
    family.scan()
    away.rename(family.folder / "bert.jpg")
    family.scan()
    assert (family.sql("SELECT * FROM crop WHERE face_id = ?", face.id), family.face("bert.jpg")) == (stored[1], face)


@pytest.mark.parametrize("table", ["sqlite_master", "person", "face", "embedding", "half of the file"])
def test_a_damaged_database_is_explained_and_not_taken_for_a_backup(decided, library, famtag_cli, check_library, table):
    [(page,)] = decided.sql("SELECT rootpage FROM sqlite_master WHERE name = ?", table) or [(1,)]
    with (library / DATABASE).open("r+b") as file:
        if table == "half of the file":
            file.truncate(20 * 16384)
        else:
            file.seek((page - 1) * 16384 + 100 * (page == 1))
            file.write(b"\xa5" * 999)
    runs = [famtag_cli(*command.split()) for command in ("backup", "people", "faces", "regroup", "scan --again")]
    assert all(run.code == 0 or "famtag restore" in run.err for run in runs), runs
    assert (runs[0].code, list(library.glob("backups/*"))) == (1, [])
    assert "famtag restore" in check_library()["hint"]


def flip_a_byte(file):
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 0x7F
    file.write_bytes(data)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(settings, "cache_folder", lambda: tmp_path / "cache")


def test_a_converted_model_with_one_changed_weight_is_made_again(cache, monkeypatch):
    made = []
    monkeypatch.setattr(weights, "_exported", lambda family: made.append(family) or [b"weights" * 9] * 3)
    files = weights.detector_files(PACKS["builtin"])
    assert (weights.detector_files(PACKS["builtin"]), made) == (files, ["mtcnn"])
    flip_a_byte(files[1])
    assert [file.read_bytes() for file in weights.detector_files(PACKS["builtin"])] == [b"weights" * 9] * 3


def test_a_compiled_model_with_one_changed_weight_is_made_again(cache):
    pytest.importorskip("openvino")
    onnx, pixels = IDENTITY_WEIGHTS.read_bytes(), np.full((1, 112, 112, 3), 99, np.uint8)
    expected = load_network(onnx, full_precision=True, threads=1)(pixels)[0]
    [file] = model_cache().glob("compiled-*.blob")
    flip_a_byte(file)
    damaged = file.read_bytes()
    np.testing.assert_array_equal(load_network(onnx, full_precision=True, threads=1)(pixels)[0], expected)
    assert file.read_bytes() != damaged


def test_a_cache_that_cannot_be_written_is_explained(cache, family, tmp_path, famtag_cli, monkeypatch):
    monkeypatch.setattr(settings, "cache_folder", lambda: family.folder / "bert.jpg")
    family.add("new.jpg", "dora")
    assert "keeps its models there" in famtag_cli("scan").err


@pytest.mark.parametrize("length", ["promised", "not given"])
def test_a_download_that_is_cut_short_leaves_nothing_and_can_be_tried_again(hub, tmp_path, monkeypatch, length):  # noqa: F811
    def half(self):
        self.send_response(200)
        if length == "promised":
            self.send_header("Content-Length", len(b"detector"))
        self.end_headers()
        self.wfile.write(b"dete")

    with monkeypatch.context() as patch:
        patch.setattr(Handler, "do_GET", half)
        with pytest.raises(famtag.FamtagError, match=r"broke off|SHA-256") as caught:
            downloads.choose_pack("arcface")
    assert ("Try again" in caught.value.hint, files_in(tmp_path)) == (True, {})
    assert downloads.choose_pack("arcface").name == "arcface"
