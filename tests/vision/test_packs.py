import hashlib
import pickle
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch
from facenet_pytorch import InceptionResnetV1
from huggingface_hub import constants, hf_hub_url

from famtag import settings
from famtag.errors import FamtagError
from famtag.vision.models import downloads
from famtag.vision.models.checkpoints import load_checkpoint
from famtag.vision.models.downloads import choose_pack
from famtag.vision.models.weights import FACENET_CHECKPOINT, is_present
from famtag.vision.packs import PACKS
from famtag.vision.workers import Workers


def stand_in(monkeypatch, name, detector, embedder):
    """Makes a pack expect these bytes."""

    def expecting(model, data):
        return replace(model, source=replace(model.source, sha256=hashlib.sha256(data).hexdigest()))

    pack = PACKS[name]
    pack = replace(pack, detector=expecting(pack.detector, detector), embedder=expecting(pack.embedder, embedder))
    monkeypatch.setitem(PACKS, name, pack)
    return {
        f"/{s.repository}/resolve/main/{s.path}": data
        for s, data in zip(pack.sources, (detector, embedder), strict=True)
    }


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        hub = self.server
        hub.requests.append(self.headers)
        if self.command in hub.silent_on:
            hub.closing.wait()
            return
        data = hub.files.get(self.path.removeprefix("/cdn"))
        moved = data and not self.path.startswith("/cdn")
        self.send_response(302 if moved else 200 if data else 403)
        self.send_header("Location", f"/cdn{self.path}")
        self.send_header("Content-Length", 0 if moved else len(data or b""))
        self.end_headers()
        if data and not moved and self.command == "GET":
            self.wfile.write(data)

    do_HEAD = do_GET = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A hub on loopback that serves a stand-in arcface, and an empty cache."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.silent_on, server.closing = [], (), threading.Event()
    server.files = stand_in(monkeypatch, "arcface", b"detector", b"embedder")
    address = f"http://127.0.0.1:{server.server_port}"
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", address)
    assert hf_hub_url("a/b", "c").startswith(address)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(settings, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()


def test_the_default_is_downloaded_once_and_without_a_token(hub):
    assert not is_present(PACKS["arcface"])
    assert choose_pack(None).name == "arcface"
    assert hub.requests
    assert not any("hf_made_up" in str(headers) for headers in hub.requests)
    hub.requests.clear()
    assert choose_pack(None).name == "arcface"
    assert is_present(PACKS["arcface"])
    assert not hub.requests


def test_a_damaged_download_is_fetched_again(hub):
    file = downloads.fetch(PACKS["arcface"].detector.source, None)
    file.write_bytes(b"rot")
    choose_pack("arcface")
    assert file.read_bytes() == b"detector"


@pytest.mark.parametrize(
    ("fault", "cause"), [("HEAD", "reached"), ("GET", "reached"), ("refuses", "403"), ("tampers", "SHA-256")]
)
def test_only_the_default_falls_back(hub, monkeypatch, caplog, fault, cause):
    if fault in ("HEAD", "GET"):
        hub.silent_on = (fault,)
        monkeypatch.setattr(downloads, "PROBE_SECONDS" if fault == "HEAD" else "STALL_SECONDS", 0.3)
    else:
        hub.files = dict.fromkeys(hub.files, b"other" if fault == "tampers" else None)
    assert choose_pack(None).name == "builtin"
    assert cause in caplog.text
    assert "famtag models use arcface" in caplog.text
    monkeypatch.setenv("FAMTAG_MODELS", "ArcFace")
    with pytest.raises(FamtagError, match=cause):
        choose_pack(None)
    assert not is_present(PACKS["arcface"])


def test_the_models_folder_is_used_and_checked(hub, tmp_path):
    (tmp_path / "det_500m.onnx").write_bytes(b"detector")
    (tmp_path / "w600k_mbf.onnx").write_bytes(b"embedder")
    assert choose_pack(None, tmp_path).name == "arcface"
    (tmp_path / "w600k_mbf.onnx").write_bytes(b"another")
    with pytest.raises(FamtagError, match="SHA-256"):
        choose_pack("arcface", tmp_path)
    assert choose_pack("builtin").name == "builtin"
    assert not hub.requests


def test_an_unknown_pack_is_answered_with_the_known_ones():
    with pytest.raises(FamtagError) as caught:
        choose_pack("buffalo")
    assert all(name in caught.value.hint for name in PACKS)


def one_embedding(pack, tmp_path, portraits):
    portraits["hopper"].save(tmp_path / "a.jpg")
    [analysis] = Workers(pack, models_dir=tmp_path, device="cpu").portraits([tmp_path / "a.jpg"])
    [face] = analysis.faces
    return face.embedding


def test_arcface_r50_with_stand_in_weights(shared, hub, monkeypatch, tmp_path, portraits):
    files = [(shared / "test-models" / source.name).read_bytes() for source in PACKS["arcface"].sources]
    hub.files = stand_in(monkeypatch, "arcface-r50", *files)
    assert one_embedding(choose_pack("arcface-r50"), tmp_path, portraits).shape == (512,)


def test_facenet_with_stand_in_weights(tmp_path, portraits):
    torch.save(InceptionResnetV1(classify=True, num_classes=3).state_dict(), tmp_path / FACENET_CHECKPOINT)
    assert is_present(PACKS["facenet"], tmp_path)
    assert one_embedding(PACKS["facenet"], tmp_path, portraits).shape == (512,)


def test_the_models_command(famtag_cli, tmp_path):
    listed = {pack["name"]: pack for pack in famtag_cli("models", "--json").json}
    assert set(listed) == set(PACKS)
    assert (listed["builtin"]["present"], listed["arcface-r50"]["present"]) == (True, False)
    assert "non-commercial" in famtag_cli("models").out

    assert famtag_cli("models", "--library", tmp_path / "other", "use", "builtin").code == 0
    assert not any(pack["in_use"] for pack in famtag_cli("models", "--json").json)
    in_other = famtag_cli("models", "--library", tmp_path / "other", "--json").json
    assert [pack["name"] for pack in in_other if pack["in_use"]] == ["builtin"]
    refused = famtag_cli("models", "use", "arcface-r50")
    assert (refused.code, "--models-dir" in refused.err) == (1, True)


class Intruder:
    def __reduce__(self):
        return str, ("ran",)


def test_only_the_published_checkpoint_is_read_as_a_pickle(tmp_path):
    torch.save({"value": Intruder()}, file := tmp_path / "old.pt", _use_new_zipfile_serialization=False)
    assert load_checkpoint(file, hashlib.sha256(file.read_bytes()).hexdigest()) == {"value": "ran"}
    with pytest.raises(pickle.UnpicklingError):
        load_checkpoint(file, "0" * 64)
