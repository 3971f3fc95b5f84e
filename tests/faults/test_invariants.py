"""Any run of scans, edits, undoing and forgetting keeps the library sound. FAULT_RUNS=200 tries more of them."""

import os
import shutil
from contextlib import suppress

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from hypothesis.stateful import run_state_machine_as_test as explore
from sqlalchemy import Engine, event

import famtag
from tests.faults.checks import assert_sound, decisions, files_in

RUNS = int(os.environ.get("FAULT_RUNS", 0))
any_one = st.integers(0, 30)
sitters = st.lists(st.sampled_from(["anna", "bert", "cleo", "dora", "emil"]), max_size=3, unique=True)


def test_any_history_keeps_the_library_sound(family, library, tmp_path, tmp_path_factory):
    start = {one: shutil.copytree(one, tmp_path_factory.mktemp("start") / "it") for one in (library, family.folder)}

    def ids(table):
        return [one for (one,) in family.sql(f"SELECT id FROM {table} ORDER BY id")]

    def face(number):
        return (known := ids("face") or [1])[number % len(known)]

    def someone(number):
        return f"p{(known := ids('person') or [1])[number % len(known)]}"

    def file(number):
        return (known := sorted(family.folder.rglob("*.jpg")))[number % len(known)]

    class Histories(RuleBasedStateMachine):
        @initialize()
        def begin(self):
            for folder, copy in start.items():
                shutil.rmtree(folder)
                shutil.copytree(copy, folder)
            self.undoable = []  # the decisions before each edit
            self.gone, self.seen, self.made = set(), set(), 0

        def new_name(self):
            self.made += 1
            return f"Unique{self.made}x"

        def edit(self, service, *arguments, **options):
            before = decisions(family)
            try:
                changed = service(*arguments, **options).changed
            except famtag.FamtagError:
                changed = False
            if changed:
                self.undoable.append(before)
            else:
                assert decisions(family) == before

        def scan(self, **options):
            before = decisions(family)
            family.scan(**options)
            assert decisions(family) == before

        @rule(people=sitters)
        def scan_a_new_photo(self, people):
            family.add(f"{self.new_name().lower()}.jpg", *people)
            self.scan()

        @rule(which=any_one, what=st.sampled_from(["move", "again", "unplug"]))
        def scan_after_a_change(self, which, what):
            if what == "move":
                file(which).rename(family.folder / f"{self.new_name().lower()}.jpg")
            elif what == "unplug":
                away = family.folder.rename(tmp_path / "away")
                with suppress(famtag.FamtagError):  # once all its photos are forgotten
                    self.scan()
                away.rename(family.folder)
            self.scan(again=what == "again")

        @rule(which=any_one)
        def name(self, which):
            self.edit(famtag.name, face(which), self.new_name())

        @rule(a=any_one, b=any_one)
        def merge(self, a, b):
            self.edit(famtag.merge, someone(a), someone(b))

        @rule(which=st.lists(any_one, min_size=1, max_size=2))
        def split(self, which):
            self.edit(famtag.split, [face(one) for one in which])

        @rule(which=any_one, to=any_one)
        def move(self, which, to):
            self.edit(famtag.move, face(which), someone(to))

        @rule(which=any_one, service=st.sampled_from(["ignore", "unignore", "reject_face"]))
        def set_aside(self, which, service):
            self.edit(getattr(famtag, service), face(which))

        @rule(a=any_one, kind=st.sampled_from(["parent", "grandparent", "sibling", "partner"]), b=any_one)
        def relate(self, a, kind, b):
            self.edit(famtag.relate, someone(a), kind, someone(b))

        @precondition(lambda self: self.undoable)
        @rule()
        def undo(self):
            famtag.undo()
            assert decisions(family) == self.undoable.pop()

        @precondition(lambda self: ids("person"))
        @rule(which=any_one)
        def forget_someone(self, which):
            who = famtag.person(someone(which))
            others = {face.id: face for face in famtag.faces() if face.source == "user" and face.person != who.id}
            famtag.forget(who.id)
            self.undoable.clear()
            assert {face.id: face for face in famtag.faces() if face.id in others} == others
            assert not who.name or not any(who.name.encode() in data for data in files_in(library).values())

        @rule(which=any_one)
        def forget_a_photo(self, which):
            with suppress(famtag.FamtagError):  # it was forgotten before
                famtag.forget(file(which))
                self.undoable.clear()
            assert str(file(which)) not in {one.path for one in famtag.photos()}

        @invariant()
        def is_sound(self):
            assert_sound(library)
            assert len(famtag.history()) == len(self.undoable)

        @invariant()
        def no_face_returns_and_no_id_is_used_again(self):
            now = set(ids("face"))
            assert not now & self.gone
            self.gone |= self.seen - now
            self.seen = now

    explore(
        Histories,
        settings=settings(
            max_examples=RUNS or 3,
            stateful_step_count=40 if RUNS else 20,
            derandomize=not RUNS,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )


def test_undoing_an_edit_of_many_people_takes_no_more_statements_than_one_of_few(album):
    def statements_to_undo(people):
        before, statements = decisions(album), []
        famtag.ignore(people)
        event.listen(Engine, "before_cursor_execute", count := lambda *_: statements.append(1))
        famtag.undo()
        event.remove(Engine, "before_cursor_execute", count)
        assert decisions(album) == before
        return len(statements)

    for number in range(12):
        album.add(f"{number}.jpg", f"stranger{number}")
    album.scan()
    strangers = [one.id for one in famtag.people()]
    assert statements_to_undo(strangers) == statements_to_undo(strangers[:2])
    assert [one.id for one in famtag.people()] == strangers
