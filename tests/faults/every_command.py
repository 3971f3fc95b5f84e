"""Runs every command on real pictures, in one process that test_network.py watches. Its argument is their folder."""

import _thread
import os
import sys
import threading
import urllib.request
from contextlib import redirect_stdout
from pathlib import Path
from shlex import split

# Faces 1 and 2 are in a.jpg, 3 is in b.jpg and 4 in c.jpg; 1 and 4 are one person, and so are 2 and 3.
COMMANDS = [
    "doctor",
    "scan photos --workers 1",
    "models",
    "models use builtin",
    "skipped",
    "excludes",
    "status",
    "people",
    "faces",
    "photos",
    "name 1 Eileen",
    "accept 2",
    "name 2 Grace",
    "show Grace --out grace.png",
    "who photos/b.jpg",
    "relatives Grace",
    "verify photos/b.jpg photos/c.jpg",
    "reject-face 3",
    "move 3 Grace",
    "split 3 --name Other",
    "merge Other Grace",
    "ignore 4",
    "unignore 4",
    "add-face photos/b.jpg 0.1 0.7 0.3 0.9",
    "undo",
    "person Grace --born 1906",
    "photo photos/a.jpg --collage",
    "regroup",
    "questions",
    "relate Grace parent Eileen",
    "reject 1",
    "confirm 1",
    "propose",
    "relations",
    "tree --out tree.svg",
    "export xmp",
    "export gedcom tree.ged",
    "export csv all.csv",
    "export json all.json",
    "export folders people",
    "import tree.ged",
    "import all.json",
    "review --no-browser",
    "backup copy.sqlite",
    "forget Eileen --yes",
    "restore copy.sqlite",
    "train families --out mine.kin --backbone embeddings.npz --set pairs=200 --set epochs=1 --set attention_steps=1",
    "eval families --kin-model mine.kin --embeddings embeddings.npz --plots plots",
]


class Visitor:
    """Stands in for the terminal of `review`: opens the link that is printed, then presses Ctrl-C."""

    def write(self, text):
        if text.startswith("http://127.0.0.1:"):
            threading.Thread(target=self.visit, args=(text,)).start()

    def flush(self):
        pass

    def visit(self, link):
        try:
            urllib.request.urlopen(link).close()
        finally:
            _thread.interrupt_main()


def run(command):
    from famtag.cli.main import main

    sys.argv = ["famtag", *split(command)]
    try:
        with redirect_stdout(Visitor() if command.startswith("review") else sys.stdout):
            main()
    except SystemExit as stop:
        assert not stop.code, command


if __name__ == "__main__":
    os.chdir(Path(sys.argv[1]))
    for command in COMMANDS:
        run(command)
