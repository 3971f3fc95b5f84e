"""How many keys it takes to name ten people and complete their tree in `famtag review`, and in a terminal.

    python benchmarks/review_keys.py ALBUM [--models arcface]

ALBUM is one of those of family.py. Headless Chromium is driven by keyboard alone, as by someone who knows the family:
they name the ten most photographed of it, answer each question down to a chance of 50%, and add the links that are
still missing. This is done twice, without and with the page's short cuts. A capital or a chord counts as one key.
"""

import argparse
import json
import shutil
import tempfile
import threading
from collections import Counter
from pathlib import Path

import grouping
from family import WORTH_ANSWERING, Trial, claim
from playwright.sync_api import sync_playwright

import famtag
from famtag.family.tree import Link
from famtag.services.family.trees import confirmed_tree
from famtag.store.opening import open_library
from famtag.web.context import Options
from famtag.web.server import listen

NAMES, SURNAME = ["Anna", "Bertil", "Clara", "David", "Elsa", "Frans", "Greta", "Hugo", "Ingrid", "Johan"], "Lindberg"
KIND_KEYS = {"sibling": "s", "parent": "", "partner": "part", "grandparent": "g"}  # in the order of entering them


class User:
    def __init__(self, page, library, names, links, short_cuts):
        self.page, self.library, self.names, self.links, self.short_cuts = page, library, names, links, short_cuts
        self.keys, self.commands, self.stage = Counter(), Counter(), ""

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.keys[self.stage] += len(keys)
        self.page.locator("body:not([aria-busy])").wait_for()

    def follow(self, key):
        with self.page.expect_event("load"):
            self.page.keyboard.press(key)
        self.keys[self.stage] += 1

    def instead(self, command):
        self.commands[self.stage] += len(f"famtag {command}\n")

    def name_them(self):
        self.stage = "Names"
        self.press("n")
        for done, (person, name) in enumerate(self.names.items()):
            while self.page.evaluate("document.activeElement.id") != f"name-{person}":
                self.press("Enter")  # past someone else
            self.press(*f"{name} ", *(["ArrowDown"] if done and self.short_cuts else SURNAME), "Enter")
            self.instead(f'name {person} "{name} {SURNAME}"')
        self.press("Escape")

    def answer(self):
        self.stage = "Questions"
        self.follow("r")
        self.instead("relations --next")
        while (asked := famtag.next_question(library=self.library)) and asked.probability >= WORTH_ANSWERING:
            self.page.locator(f"#r{asked.id}").wait_for()
            is_right = claim(asked.kind, asked.a, asked.b) in self.links
            self.press("n" if not is_right else "1" if asked.direction_open else "y")
            self.instead(f"{'confirm' if is_right else 'reject'} {asked.id}")

    def add_missing_links(self):
        self.stage, centre = "Missing links", None
        for kind, a, b in sorted(self.links, key=lambda one: (list(KIND_KEYS).index(one[0]), one[2], one[1])):
            if a in self.names and b in self.names and not self.is_settled(kind, a, b):
                if b != centre:
                    self.go_to(centre := b)
                self.press("i", *KIND_KEYS[kind], "Tab", *self.names[a][:2], "Enter")
                self.instead(f"relate {a} {kind} {b}")
                assert self.is_settled(kind, a, b), self.page.locator("#toasts").inner_text()

    def go_to(self, person):
        if self.short_cuts:
            if "/tree" not in self.page.url:
                self.follow("t")
            self.press("/", *self.names[person][:2], "Enter")
            self.page.locator(f"#{person} .centre").wait_for()
        else:
            self.follow("p")
            self.press("/", *self.names[person][:2])
            self.page.locator(f"#{person}:only-child").wait_for()
            self.press("Enter")
            self.follow("Enter")

    def is_settled(self, kind, a, b):
        link = Link.of(int(a[1:]), int(b[1:]), kind)
        with open_library(self.library) as lib, lib.read() as db:
            return link in confirmed_tree(db).settled(link[:2])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("album", type=Path)
    parser.add_argument("--models")
    given = parser.parse_args()
    truth = json.loads((given.album / "truth.json").read_text(encoding="utf-8"))["relations"]
    with tempfile.TemporaryDirectory() as work, sync_playwright() as playwright:
        albums = zip(
            sorted(given.album.parent.glob("*/truth.json")), grouping.albums(given.album.parent, work), strict=True
        )
        photos = next(photos for file, photos in albums if file.parent == given.album)
        group = (trial := Trial(photos, Path(work, "scanned"), given.models)).largest_group
        links = {claim(kind, group[a], group[b]) for kind, a, b in truth if a in group and b in group}
        members = [one.id for one in famtag.people(library=trial.home) if any(one.id in link for link in links)]
        names = dict(zip(members[: len(NAMES)], NAMES, strict=True))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        print(f"{len(members)} members, {len(links)} links")
        for short_cuts in (False, True):
            library = shutil.copytree(trial.home, Path(work, f"with short cuts {short_cuts}"))
            server, guard = listen(0, Options(library))
            threading.Thread(target=server.run, daemon=True).start()
            user = User(browser.new_page(), library, names, links, short_cuts)
            user.page.goto(guard.link)
            user.name_them()
            user.answer()
            user.add_missing_links()
            assert all(famtag.person(one, library=library).name == f"{name} {SURNAME}" for one, name in names.items())
            print(f"The page, with{'' if short_cuts else 'out'} short cuts: {user.keys.total()}", dict(user.keys))
        print(f"Commands: {user.commands.total()}", dict(user.commands))


if __name__ == "__main__":
    main()
