import random
import shutil

import pytest
from sqlalchemy import Column, LargeBinary

from famtag.errors import FamtagError
from famtag.services.editing import history, undo
from famtag.services.people import listings
from famtag.services.people.face_edits import accept, ignore, move, name, reject_face, split, unignore
from famtag.services.people.merging import merge
from famtag.services.people.person_edits import person
from famtag.services.people.photo_edits import add_face, photo
from famtag.store import tables
from famtag.store.opening import open_library


@pytest.mark.parametrize("into_named", [True, False])
def test_a_merge_keeps_the_name_either_way_and_undo_restores_both(family, into_named):
    stray = split(family.face("anna2.jpg").id).person
    name(family.anna, "Anna")
    person("Anna", twin=family.bert)
    person(stray, born=1940, different_from=family.cleo)
    before = family.decisions(), listings.people()
    kept = merge(*((stray, "Anna") if into_named else ("Anna", stray))).person
    merged = person(kept)
    assert (merged.name, merged.faces, merged.born) == ("Anna", 4, "1940")
    assert (merged.twins, merged.different) == ([family.bert], [family.cleo])
    undo()
    assert (family.decisions(), listings.people()) == before


@pytest.fixture
def later_table(family):
    """A table of decisions that the code for merging and undoing has never heard of."""
    columns = (tables.columns.of("person", "a"), tables.columns.of("person", "b"), Column("note", LargeBinary))
    table = tables.columns.table("decided", "bond", *columns, ids=True)
    with open_library() as lib, lib.write() as db:
        table.create(db)
    yield table
    tables.metadata.remove(table)


def test_a_table_added_later_follows_a_merge_and_its_undoing(family, later_table):
    anna, bert, cleo = (int(one[1:]) for one in (family.anna, family.bert, family.cleo))
    family.sql("INSERT INTO bond VALUES (1, ?, ?, ?)", bert, cleo, b"\x00\xff")
    merge(family.bert, family.anna)
    assert family.sql("SELECT a, b FROM bond") == [(anna, cleo)]
    undo()
    assert family.sql("SELECT a, b, note FROM bond") == [(bert, cleo, b"\x00\xff")]


@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_edits_is_undone_step_by_step_and_counts_stay_true(family, seed, monkeypatch):
    monkeypatch.setattr(
        "famtag.services.grouping.passes.group_new_faces", lambda *_: None
    )  # its suggestions are no edit
    pick = random.Random(seed)

    def face():
        return pick.randint(1, 9)

    def someone():
        return pick.choice(listings.people()).id

    edits = [
        lambda: name(face(), pick.choice("ABC")),
        lambda: accept(face()),
        lambda: move([face(), face()], someone()),
        lambda: split([face(), face()]),
        lambda: merge(someone(), someone()),
        lambda: ignore(face()),
        lambda: unignore(face()),
        lambda: reject_face(face()),
        lambda: person(someone(), born=pick.randint(1950, 1990), twin=someone()),
        lambda: person(one := face(), cover=one),
        lambda: photo(family.folder / "trip", date=pick.choice([1940, "unknown", "file"]), collage=pick.random() < 0.5),
        lambda: add_face(family.folder / "bert.jpg", (0.5, 0.5, 0.6, 0.6), person=someone()),
    ]

    def state():
        counted = family.sql(
            "SELECT person.id, count(face.id), count(DISTINCT photo_id), total(source = 'suggested') FROM person"
            " LEFT JOIN label ON person_id = person.id LEFT JOIN face ON face.id = face_id GROUP BY 1"
        )
        assert family.sql("SELECT person_id, faces, photos, suggested FROM tally") == counted
        return family.decisions(), family.sql("SELECT id FROM face")

    states = [state()]
    while len(states) < 16:
        try:
            pick.choice(edits)()
        except FamtagError:
            assert state() == states[-1]
        if len(history()) == len(states):
            states.append(state())
    for expected in reversed(states[:-1]):
        undo()
        assert state() == expected


def test_undo_after_a_scan_keeps_the_new_faces(family):
    new = split(family.face("bert.jpg").id, name="Other").person
    family.add("later.jpg", "bert")
    family.scan()
    undo()
    family.scan()
    assert {face.person for face in (family.face("bert.jpg"), family.face("later.jpg"))} == {family.bert}
    assert split(family.face("bert.jpg").id).person != new  # ids are never reused


def test_undo_brings_back_a_person_whom_grouping_has_since_removed(family):
    face = ignore(family.face("bert.jpg").id).faces[0]
    family.sql("DELETE FROM person WHERE id = ?", family.bert[1:])
    undo()
    assert [one.id for one in listings.faces(family.bert)] == [face]


def test_undo_never_puts_one_person_on_two_faces_of_a_photo(family):
    anna, bert = family.faces("both.jpg")
    ignore(anna.id)
    family.sql("UPDATE label SET person_id = ? WHERE face_id = ?", family.anna[1:], bert.id)
    undo()
    assert [face.person for face in family.faces("both.jpg")].count(family.anna) == 1


def test_undo_passes_over_a_face_that_is_gone(family):
    name(family.bert, "Bert")
    family.sql("DELETE FROM face WHERE id = ?", family.face("bert.jpg").id)
    undo()
    assert (person(family.bert).name, person(family.bert).faces) == (None, 2)


def test_undoing_an_unignore_takes_back_the_suggestion_made_since(family):
    face = ignore(family.face("anna1.jpg").id).faces[0]
    unignore(face)
    assert family.face("anna1.jpg").person == family.anna
    undo()
    assert [(one.id, one.person) for one in listings.faces(only="ignored")] == [(face, None)]


def test_the_journal_lists_only_edits_that_changed_something(family, famtag_cli):
    name(family.anna, "Anna")
    assert not name(family.anna, "Anna").changed
    ignore(family.cleo)
    assert [entry["summary"] for entry in famtag_cli("undo", "--list", "--json").json] == [
        "Ignored 1 face.",
        f"Named {family.anna} Anna, with 4 faces.",
    ]
    assert [famtag_cli("undo").code for _ in range(3)] == [0, 0, 1]


def test_undo_reaches_a_changed_copy_that_inherited_the_edit(family):
    def state(photo):
        return [(face.box, face.person, face.source) for face in family.faces(photo)]

    shutil.copy(family.folder / "both.jpg", family.folder / "copy.jpg")
    family.scan()
    states = []
    for edit in (
        lambda: photo(family.folder / "both.jpg", date=1950),
        lambda: move(family.face("both.jpg").id, family.cleo),
        lambda: merge(family.cleo, family.anna),
        lambda: ignore(family.face("both.jpg", 1).id),
        lambda: add_face(family.folder / "both.jpg", (0.7, 0.7, 0.8, 0.8), person=family.bert),
    ):
        states.append(state("both.jpg"))
        edit()
    family.change("copy.jpg")
    family.scan()
    for expected in reversed(states):
        undo()
        assert state("copy.jpg") == state("both.jpg") == expected
    assert listings.photos(since=1950, until=1950) == []
