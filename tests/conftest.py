"""Fixtures for every test: a home of its own, public-domain portraits, and the command line."""

import json
import logging
import os
import signal
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from PIL import Image


@pytest.fixture(scope="session", autouse=True)
def _isolated_session(tmp_path_factory):
    """No test sees the real home, cache or hub. Models are converted once, into one cache for the session."""
    # A shell starts a background job with Ctrl-C ignored, which the commands that tests interrupt would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("FAMTAG_", "HF_", "XDG_")) or name in ("FORCE_COLOR", "TORCH_HOME"):
                patch.delenv(name)
        for name in ("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            patch.setenv(name, str(home))
        patch.setenv("HF_HOME", str(home / "hub"))
        for name in (
            "HF_HUB_OFFLINE",
            "HF_HUB_DISABLE_TELEMETRY",
            "OPENVINO_TELEMETRY_OPTOUT",
            "ORT_DISABLE_TELEMETRY",
        ):
            patch.setenv(name, "1")
        yield


@pytest.fixture(autouse=True)
def library(tmp_path_factory, monkeypatch):
    """The test's default library folder, which does not exist yet."""
    folder = tmp_path_factory.mktemp("data") / "library"
    monkeypatch.setenv("FAMTAG_LIBRARY", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared():
    """Test models and samples that cannot be committed, in `shared` beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("there is no folder `shared` beside the checkout")
    return folder


@pytest.fixture(scope="session")
def portraits():
    """Two public-domain portraits that packages ship: Eileen Collins (NASA) and Grace Hopper (US Navy)."""
    from matplotlib.cbook import get_sample_data
    from skimage.data import astronaut

    return {
        "collins": Image.fromarray(astronaut()),
        "hopper": Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)).convert("RGB"),
    }


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def famtag_cli(capsys):
    """Runs the command line in this process: `famtag_cli("people", "--json").json`."""
    from famtag.cli.main import main

    def run(*arguments):
        logger, environment = logging.getLogger("famtag"), dict(os.environ)
        capsys.readouterr()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "argv", ["famtag", *map(str, arguments)])
            for name in ("handlers", "propagate"):  # `main` sets these
                patch.setattr(logger, name, getattr(logger, name))
            with pytest.raises(SystemExit) as stop:
                main()
        os.environ.clear()  # options before the command become variables
        os.environ.update(environment)
        return Run(stop.value.code, *capsys.readouterr())

    return run
