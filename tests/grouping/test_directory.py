"""Finding people through the directory, in a library too large to read everybody."""

import sqlite3
from contextlib import closing

import pytest

from famtag.services.grouping import directory
from famtag.services.grouping.identity import who
from famtag.services.people.face_edits import move, reject_face
from famtag.store.grouping import likenesses

PEOPLE = 300


@pytest.fixture
def town(studio):
    studio.sitters = [studio.sitter() for _ in range(PEOPLE)]
    studio.shots = [studio.series(2, *studio.sitters[at : at + 20]) for at in range(0, PEOPLE, 20)]
    studio.scan()
    return studio


@pytest.fixture
def read(monkeypatch):
    """Whose stored likeness was read."""
    people, stored = set(), likenesses.stored
    monkeypatch.setattr(likenesses, "stored", lambda db, ids: people.update(ids) or stored(db, ids))
    return people


def sql(library, statement):
    with closing(sqlite3.connect(library / "library.sqlite")) as db, db:
        return db.execute(statement).fetchall()


def test_who_answers_as_if_it_had_read_everybody(town, read, monkeypatch):
    face = town.face(town.shots[3][0]).id
    shortlisted = who(face)
    assert len(read) < PEOPLE / 2
    monkeypatch.setattr(directory, "SPARE", PEOPLE)
    assert who(face) == shortlisted
    assert len(read) == PEOPLE - 1


def test_new_faces_and_edits_read_few_people(town, read):
    new = town.shoot(town.sitters[0])
    town.scan()
    assert town.people_in(new) == town.people_in(*town.shots[0])
    reject_face(town.face(new).id)
    assert len(read) < PEOPLE / 4


def test_an_edit_counts_before_the_directory_is_written_again(town):
    first, second = (town.face(shot).id for shot in town.shots[3])
    other = town.face(town.shots[0][0]).person
    move(first, other)
    assert who(second)[1].person == other  # after its own, for whom the move has confirmed it


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM directory",
        "UPDATE directory SET entries = zeroblob(length(entries))",
        "UPDATE directory SET entries = substr(entries, 7) WHERE person_id % 2",
        "UPDATE directory SET entries = substr(entries, 1, 100) || zeroblob(length(entries) - 100)",
        "UPDATE directory SET entries = 'text'",
    ],
)
def test_a_damaged_directory_is_made_again(town, library, damage):
    everything = "SELECT * FROM directory WHERE person_id != " + town.face(town.shots[0][0]).person[1:]
    face = town.face(town.shots[3][0]).id
    before = who(face), sql(library, everything)
    sql(library, damage)
    assert who(face) == before[0]
    new = town.shoot(town.sitters[0])
    town.scan()
    assert town.people_in(new) == town.people_in(*town.shots[0])
    assert sql(library, everything) == before[1]
