"""What every command costs in a generated library of a million faces, beside one a tenth its size.

    python benchmarks/scale.py [--keep FOLDER] [--only grouping|commands] [--sizes tenth family full] [--fraction 0.1]

Each figure is the wall-clock time of a whole process whose output goes to a file; a quick command that changes nothing
gets the best of three. Rows are printed as they are measured, the smaller library's first. The full size needs 13 GB of
disk, and POSIX. `verify` uses `arcface` if FAMTAG_MODELS_DIR is set, and else `builtin`.

`grouping` is grouping and proposing from nothing, and `commands` is all the rest. With --keep a library is generated
only once, and `commands` starts from a copy of what `grouping` last left.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from scale_steps import BATCHES

# This process imports nothing large, since a child's peak memory counts its parent's.
STEPS = Path(__file__).with_name("scale_steps.py")
# Faces, photos and people.
SIZES = {"tenth": (100_000, 30_000, 2_000), "family": (50_000, 15_000, 5_000), "full": (1_000_000, 300_000, 20_000)}
QUICK_SECONDS, PATIENCE_SECONDS, LONG_PATIENCE_SECONDS = 1.0, 180, 1800

# The command, its limit, and the same from Python. The names in braces are those of `choose` in scale_steps.py.
READING = [
    ("status", "0.5 s", "status()"),
    ("people", "0.5 s", "people()"),
    ("people --json", "0.5 s", "people()"),
    ("photos {usual}", "0.5 s", "photos('{usual}')"),
    ("photos {top}", "0.5 s", "photos('{top}')"),
    ("faces {usual}", "", "faces('{usual}')"),
    ("faces {top}", "", "faces('{top}')"),
    ("relatives {usual}", "1.5 s", "relatives('{usual}')"),
    ("verify a.jpg b.jpg", "2 s", "verify('a.jpg', 'b.jpg')"),
    ("who {face}", "", "who({face})"),
    ("questions", "", "questions()"),
    ("relations {usual}", "", "relations('{usual}')"),
    ("relations", "", "relations()"),
    ("relations --next", "", "next_question()"),
    ("tree {top}", "", "tree('{top}')"),
    ("show {top} --out shown.png", "", "show('{top}', out='shown.png')"),
    ("models", "", "models()"),
]
EDITS = [
    ("confirm {proposal}", "", "confirm({proposal})"),
    ("reject {proposal}", "", "reject({proposal})"),
    ("relate {usual} parent {other}", "", "relate('{usual}', 'parent', '{other}')"),
    ("name {usual} Anna", "", "name('{usual}', 'Anna')"),
    ("name {top} Anna", "", "name('{top}', 'Anna')"),
    ("person {usual} --born 1970", "", "person('{usual}', born=1970)"),
    ("merge {usual} {other}", "", "merge('{usual}', '{other}')"),
    ("move {face} {other}", "", "move({face}, '{other}')"),
    ("split {face}", "", "split({face})"),
    ("reject-face {face}", "", "reject_face({face})"),
    ("ignore {face}", "", "ignore({face})"),
]
SHOWN = {"usual": "PERSON", "other": "OTHER", "top": "TOP", "face": "FACE", "proposal": "ID"}


@dataclass(frozen=True)
class Run:
    seconds: float
    gigabytes: float
    printed: Path
    failed: bool

    def __str__(self):
        return f"{'FAILED after ' * self.failed}{self.seconds:.2f} s"

    def text(self):
        return self.printed.read_text().strip()


class Bench:
    """One generated library, and the processes that work on it."""

    def __init__(self, folder, sizes):
        self.folder, self.sizes = folder, sizes
        folder.mkdir(parents=True, exist_ok=True)
        self.environment = os.environ | {
            "FAMTAG_LIBRARY": str(folder / "library"),
            "HF_HUB_OFFLINE": "1",
            # Compiled once, as in an installed package.
            "PYTHONPYCACHEPREFIX": str(folder / "compiled"),
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONUNBUFFERED": "",
        }

    def python(self, *arguments, patience=PATIENCE_SECONDS, **variables):
        printed, errors = self.folder / "stdout", self.folder / "stderr"
        command, start = [sys.executable, *map(str, arguments)], time.perf_counter()
        with printed.open("wb") as out, errors.open("wb") as err:
            child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                cwd=self.folder,
                env=self.environment | variables,
            )
        watch = threading.Timer(patience, child.kill)
        watch.start()
        try:
            _, child.returncode, usage = os.wait4(child.pid, 0)
        finally:
            watch.cancel()
        seconds = time.perf_counter() - start
        if child.returncode:
            print(f"{' '.join(command)} failed: {errors.read_text()[-1000:]}", file=sys.stderr)
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Run(seconds, peak / 1e9, printed, failed=bool(child.returncode))

    def cli(self, command):
        return self.python("-m", "famtag", *command.split())

    def at_terminal(self, command):
        """Where a listing stops after a screenful."""
        return self.python("-m", "famtag", *command.split(), TTY_COMPATIBLE="1")

    def api(self, call):
        return self.python("-c", f"import famtag; famtag.{call}")

    def step(self, name, *sizes, patience=PATIENCE_SECONDS):
        return self.python(STEPS, name, self.folder, *sizes, patience=patience)

    def copy(self, source, target):
        shutil.rmtree(self.folder / target, ignore_errors=True)
        shutil.copytree(self.folder / source, self.folder / target)
        os.sync()  # or the first command that writes would wait for the whole copy

    def grouping(self):
        """Generate, group and propose. Yields rows, as `commands` does."""
        if not (self.folder / "generated").exists():
            yield (
                "Generating the library",
                "",
                self.step("generate", *self.sizes, patience=LONG_PATIENCE_SECONDS),
                "",
            )
            (self.folder / "library").rename(self.folder / "generated")
        self.copy("generated", "library")
        run = self.step("group", patience=LONG_PATIENCE_SECONDS)
        yield "Grouping from nothing", "15 min", run, ""
        yield "Its peak memory", "4 GB", f"{run.gigabytes:.2f} GB", ""
        if (file := self.folder / "neighbours.json").exists():
            shares = json.loads(file.read_text())
            yield "Exact neighbours found, of those alike enough to link", "98%", f"{shares['linked']:.1%}", ""
            yield "Of each face's 8 nearest, however unlike", "", f"{shares['all']:.1%}", ""
        yield "Its B-cubed precision and recall", "", self.step("read_traits", *self.sizes).text(), ""
        yield "`propose`, the first time", "", (run := self.cli("propose")), ""
        yield "Its peak memory, proposing", "", f"{run.gigabytes:.2f} GB", ""
        if not run.failed:
            self.copy("library", "ready")

    def commands(self):
        """Yields each row's title and limit, and its figures from the command line and from Python."""
        yield "A bare interpreter", "", best(self.python, "-cpass"), ""
        self.copy("ready", "library")
        chosen = json.loads(self.step("choose").text())
        yield "People found", "", f"{chosen['people']:,}", ""
        yield "Photos of TOP, the most photographed", "", f"{chosen['most']:,}", ""
        size = sum(file.stat().st_size for file in (self.folder / "library").iterdir())
        yield "Library on disk, for each face", "5 KB", f"{size / self.sizes[0] / 1000:.2f} KB", ""
        self.cli("verify a.jpg b.jpg")  # converts the models, which is done once on a machine
        for command in ("people", "photos {top}"):
            figure = best(self.at_terminal, command.format(**chosen))
            yield f"`{command.format(**SHOWN)}` at a terminal", "0.5 s", figure, ""
        for command, limit, call in READING:
            figures = best(self.cli, command.format(**chosen)), best(self.api, call.format(**chosen))
            yield f"`{command.format(**SHOWN)}`", limit, *figures
        yield "Rescan with nothing changed", "15 s", self.cli("scan"), self.api("scan()")
        yield "The same with 5 ms added to each file operation", "", self.step("nas"), ""
        added = [self.step("add", batch) for batch in range(BATCHES)]
        yield f"Adding 100 photos, beyond their analysis, {BATCHES} times", "5 s", "; ".join(map(str, added)), ""
        undone = []
        for command, limit, call in EDITS:
            by_command, undo = self.cli(command.format(**chosen)), self.cli("undo")
            yield f"`{command.format(**SHOWN)}`", limit, by_command, self.api(call.format(**chosen))
            undone.append((undo, self.api("undo()")))
        slowest = (max(runs, key=lambda run: (run.failed, run.seconds)) for runs in zip(*undone, strict=True))
        yield "`undo`, the slowest of those", "", *slowest
        yield "`propose` again", "", self.cli("propose"), ""
        yield "`doctor`", "", self.python("-m", "famtag", "doctor", patience=LONG_PATIENCE_SECONDS), ""


def best(run, argument):
    runs = [run(argument)]
    while len(runs) < 3 and runs[-1].seconds < QUICK_SECONDS and not runs[-1].failed:
        runs.append(run(argument))
    return min(runs, key=lambda one: (not one.failed, one.seconds))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--keep", type=Path, help="where to make the libraries, and to find them next time")
    parser.add_argument("--only", choices=("grouping", "commands"))
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--fraction", type=float, default=1, help="of those sizes, from 0.02")
    options = parser.parse_args()
    os.environ["FAMTAG_MODELS"] = "arcface" if os.environ.get("FAMTAG_MODELS_DIR") else ""
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.sizes:
            sizes = [round(count * options.fraction) for count in SIZES[name]]
            folder = (options.keep or Path(scratch)) / (name if options.fraction == 1 else f"{name}-{options.fraction}")
            bench = Bench(folder.resolve(), sizes)
            print("\n{:,} faces, {:,} photos, {:,} people\n".format(*sizes))
            row("", "At most", "Command", "Python")
            row(*["---"] * 4)
            if options.only != "commands" or not (folder / "ready").exists():
                for cells in bench.grouping():
                    row(*cells)
            if options.only != "grouping":
                for cells in bench.commands():
                    row(*cells)


if __name__ == "__main__":
    main()
