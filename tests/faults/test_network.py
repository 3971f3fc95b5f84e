"""With its models at hand, famtag speaks to nothing beyond loopback. strace sees native code and workers too."""

import ipaddress
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from typer.main import get_command

from famtag.cli.main import app
from tests.faults.every_command import COMMANDS
from tests.library.test_real_photos import side_by_side
from tests.methods.conftest import write_families

NAMESPACE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
ADDRESS = re.compile(r'htons\((\d+)\),[^"}]*"([^"]+)"')
DNS = "53"  # a resolver on loopback passes the question on


@pytest.fixture(scope="module")
def has_namespace():
    return bool(shutil.which("unshare")) and not subprocess.run([*NAMESPACE, "true"], capture_output=True).returncode


@pytest.fixture
def watched(has_namespace, tmp_path_factory):
    """Runs a program with no route out, an empty home and no opt-out. Returns each address and port that it used."""
    if not shutil.which("strace") or subprocess.run(["strace", "true"], capture_output=True).returncode:
        pytest.skip("needs strace")
    home, trace = tmp_path_factory.mktemp("empty"), tmp_path_factory.mktemp("trace") / "calls"
    strace = ["strace", "-f", "--seccomp-bpf", "-o", trace, "--trace=bind,connect,sendto,sendmsg,sendmmsg"]
    prefix = [*NAMESPACE, *strace] if has_namespace else [*strace, "--inject=connect:error=ENETUNREACH"]
    environment = {"HOME": str(home), "PATH": "/usr/bin:/usr/sbin:/bin:/sbin", "FAMTAG_MODELS": "builtin"}

    def run(*command):
        done = subprocess.run([*prefix, *command], env=environment, stdin=subprocess.DEVNULL, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()[-2000:]
        return {(address, port) for port, address in ADDRESS.findall(trace.read_text())}

    return run


def beyond_loopback(used):
    return {(address, port) for address, port in used if port == DNS or not ipaddress.ip_address(address).is_loopback}


def names_of(command, path=()):
    inner = getattr(command, "commands", {})
    return [" ".join(path)] if not inner else [n for name in inner for n in names_of(inner[name], (*path, name))]


def test_no_command_is_left_out():
    listed = names_of(get_command(app))
    assert [name for name in listed if not any(f"{line} ".startswith(f"{name} ") for line in COMMANDS)] == []


def test_no_command_reaches_beyond_loopback(watched, tmp_path, portraits):
    (photos := tmp_path / "photos").mkdir()
    side_by_side(portraits["collins"], portraits["hopper"]).save(photos / "a.jpg")
    portraits["hopper"].save(photos / "b.jpg")
    portraits["collins"].save(photos / "c.jpg")
    embeddings = write_families(tmp_path / "families", 0, 20)
    np.savez(tmp_path / "embeddings.npz", paths=list(embeddings), embeddings=list(embeddings.values()))
    used = watched(sys.executable, Path(__file__).with_name("every_command.py"), tmp_path)
    assert any(address == "127.0.0.1" and port != "0" for address, port in used)  # the visit to the review page
    assert beyond_loopback(used) == set()


def test_the_watch_sees_a_child_process_that_connects_elsewhere(watched, has_namespace):
    """To a listener of its own, at an address that exists only in its namespace."""
    if not has_namespace:
        pytest.skip("cannot make a network namespace here")
    script = """
import socket, subprocess, sys
subprocess.run(["ip", "address", "add", "192.0.2.1/32", "dev", "lo"], check=True)
with socket.create_server(("192.0.2.1", 0)) as listener:
    client = f"import socket; socket.create_connection({listener.getsockname()})"
    subprocess.run([sys.executable, "-c", client], check=True)
"""
    seen = beyond_loopback(watched(sys.executable, "-c", script))
    assert [address for address, port in seen if port != "0"] == ["192.0.2.1"]
