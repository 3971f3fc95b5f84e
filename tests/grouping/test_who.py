"""`famtag who`."""

import pytest

from famtag.services.grouping.identity import who
from famtag.services.people.face_edits import ignore, move, name, reject_face
from famtag.services.people.person_edits import person


@pytest.fixture
def ann(studio):
    """Ann and Bert, named."""
    ann = studio.sitter()
    shots = studio.series(3, ann, studio.sitter())
    studio.scan()
    name(studio.face(shots[0]).id, "Ann")
    name(studio.face(shots[0], 1).id, "Bert")
    return ann


def test_a_match_too_weak_to_be_grouped_is_ranked_first(studio, ann, famtag_cli):
    weak = studio.shoot(studio.sitter(ann, 0.3))
    studio.scan()
    face = studio.face(weak)
    assert face.name is None
    found = famtag_cli("who", face.id, "--json").json
    assert [list(one) for one in found] == [["person", "name", "probability"]] * 2
    assert [one["name"] for one in found] == ["Ann", "Bert"]  # and not the person that is only this face
    assert 0.5 > found[0]["probability"] > found[1]["probability"]
    assert "No close match" in famtag_cli("who", face.id).out


def test_an_image_is_ranked_without_being_added(studio, ann, famtag_cli):
    (best,) = who(studio.shoot(ann), limit=1)
    assert (best.name, round(best.probability, 1)) == ("Ann", 1)
    assert len(famtag_cli("photos", "--json").json) == 3


def test_twins_share_the_probability(studio):
    twin = studio.sitter()
    studio.series(8, twin, twin)
    studio.scan()
    assert [one.probability for one in who(studio.shoot(twin))] == pytest.approx([0.5, 0.5], abs=0.2)


def test_decisions_rule_people_out(studio, ann):
    person("Ann", born=1990)
    early, rejected = studio.shoot(ann, year=1960), studio.shoot(ann)
    studio.scan()
    reject_face(studio.face(rejected).id)
    beside = studio.shoot(ann, ann)
    studio.scan()
    move(studio.face(beside).id, "Ann")
    for face in (studio.face(early), studio.face(rejected), studio.face(beside, 1)):
        names = [one.name for one in who(face.id)]
        assert "Bert" in names
        assert "Ann" not in names
    assert [(one.name, one.probability) for one in who(studio.face(beside).id, limit=1)] == [("Ann", 1)]


def test_an_ignored_face_can_be_asked_about(studio, ann):
    shot = studio.shoot(ann)
    studio.scan()
    ignore(face := studio.face(shot).id)
    assert who(face)[0].name == "Ann"


def test_the_only_face_in_a_library_is_nobody_else(studio, famtag_cli):
    studio.shoot(studio.sitter())
    studio.scan()
    assert famtag_cli("who", 1, "--json").json == []


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (["999"], "no face 999"),
        (["ann"], "is a person"),
        (["gone.jpg"], "Cannot find"),
        (["1", "--limit=0"], "Cannot list"),
    ],
)
def test_bad_operands_are_explained(ann, famtag_cli, given, message):
    run = famtag_cli("who", *given)
    assert run.code == 1
    assert message in run.err
    assert "Hint" in run.err
