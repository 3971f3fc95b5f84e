"""Commands in processes of their own, which can be killed or hampered. They see the toy album in place of photos.

Each is forked from a server that has imported famtag once, so that it costs a fraction of a second.
"""

import ctypes
import gc
import io
import multiprocessing
import os
import signal
import sys
import threading
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pytest
from sqlalchemy import Engine, event

from famtag.cli.main import main
from famtag.media.embedded import Embedded
from famtag.vision.packs import pack_named
from tests.library.conftest import Album, ToyWorkers

SERVICES = (
    "scanning.scan",
    "grouping.sorting",
    "kinship.profiles",
    "family.relation_edits",
    "kinship.relatives",
    "upkeep.backup",
    "tagging.xmp_export",
    "exchange.import_file",
)
PRELOADED = [
    __name__,
    *(f"famtag.services.{name}" for name in SERVICES),
    "famtag.family.measuring",
    "famtag.store.migrate",
    "openvino",  # after famtag.vision, which turns its telemetry off
    "filelock",
    "psutil",
]


@dataclass
class Outcome:
    code: int
    out: str = ""
    err: str = ""
    steps: int = 0


class Child:
    """Runs commands in order until one fails. `prepare` is a function and its arguments, to be called first."""

    def __init__(self, album, *commands, prepare=()):
        if sys.platform == "win32":
            pytest.skip("needs fork")
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(PRELOADED)
        self._answers, sender = context.Pipe(duplex=False)
        commands = [[str(word) for word in command] for command in commands]
        arguments = (sender, dict(os.environ), album.folder, album.sitters, commands, prepare)
        self.process = context.Process(target=_run, args=arguments, daemon=True)
        self.process.start()
        sender.close()

    def is_done(self):
        return self._answers.poll()

    def wait(self):
        try:
            outcome = self._answers.recv()
        except EOFError:
            outcome = None
        self._answers.close()
        self.process.join()
        return outcome or Outcome(self.process.exitcode)


def run(album, *commands, prepare=()):
    return Child(album, *commands, prepare=prepare).wait()


class _Steps:
    """Counts SQL statements, commits and file operations."""

    done = 0
    fatal = None
    seconds = 0

    @classmethod
    def take(cls, *_):
        cls.done += 1
        if cls.done == cls.fatal:
            threading.Timer(cls.seconds, _die).start() if cls.seconds else _die()

    @classmethod
    def audit(cls, name, arguments):
        writes = name == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if writes or name in ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.link", "os.symlink"):
            cls.take()


def _die():
    os.kill(os.getpid(), signal.SIGKILL)


def _run(sender, environment, folder, sitters, commands, prepare):
    gc.freeze()  # or each collection would copy the server's memory
    os.environ.clear()
    os.environ.update(environment)
    album, patch = Album(folder, Path(environment["FAMTAG_LIBRARY"])), pytest.MonkeyPatch()
    album.sitters = sitters
    for module in ("famtag.services.scanning.scan", "famtag.vision.workers"):
        patch.setattr(f"{module}.Workers", lambda pack, **_: ToyWorkers(album, pack))
    for module in ("famtag.services.scanning.scan", "famtag.services.packs"):
        patch.setattr(f"{module}.choose_pack", lambda name, _: pack_named(name or "arcface"))
    patch.setattr("famtag.services.tagging.xmp_export.read_embedded", lambda _: Embedded(size=(4000, 3000)))
    for name in ("before_cursor_execute", "commit"):
        event.listen(Engine, name, _Steps.take)
    sys.addaudithook(_Steps.audit)
    if prepare:
        prepare[0](*prepare[1:])
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        for command in commands:
            sys.argv = ["famtag", *command]
            with pytest.raises(SystemExit) as stop:
                main()
            if stop.value.code:
                break
    sender.send(Outcome(stop.value.code, out.getvalue(), err.getvalue(), _Steps.done))


# Ways to prepare a child


def die_at_step(step, seconds_later):
    """A delay lets the kill fall within a statement, a commit or a computation."""
    _Steps.fatal, _Steps.seconds = step, seconds_later


def limit_files_to(size):
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def obey_permissions():
    """Root gives up its capabilities, and is then bound like any other owner of a file."""
    if os.geteuid() == 0:
        version_3, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(version_3, none) == 0


def start_with(barrier):
    barrier.wait()
