"""Confirming, rejecting and stating relations, and what other edits do to them."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest

from famtag import FamtagError
from famtag.services.editing import undo
from famtag.services.family.family_tree import tree
from famtag.services.family.relation_edits import confirm, reject, relate
from famtag.services.family.relations import next_question, propose, relations
from famtag.services.grouping.passes import regroup
from famtag.services.kinship.relatives import relatives
from famtag.services.people import listings
from famtag.services.people.face_edits import ignore, name, split, unignore
from famtag.services.people.merging import merge
from famtag.services.people.person_edits import person
from famtag.services.upkeep.forget import forget


def confirmed():
    return {(one.id, one.a, one.kind, one.b, one.nature) for one in relations() if one.status == "confirmed"}


def test_a_confirmation_keeps_its_id_and_undo_brings_the_proposals_back(bergs):
    before = relations()
    confirm(before[0].id)
    assert [one[0] for one in confirmed()] == [before[0].id]
    assert not confirm(before[0].id).changed
    undo()
    assert relations() == before


def test_a_rejected_proposal_never_returns_until_undone(bergs):
    first = relations()[0]
    reject(first.id)
    bergs.add("more.jpg", "berg/dad/m/41", "lund/mum/f/38", "berg+lund/girl/f/11", "berg+lund/boy/m/8")
    bergs.scan(again=True)
    regroup()
    assert (first.a, first.kind, first.b) not in [(one.a, one.kind, one.b) for one in propose()]
    undo()
    assert first.id in [one.id for one in relations()]


def test_a_decision_confirms_the_faces_that_it_is_about(album):
    album.add("1.jpg", "a/mum/f/30", "a/kid/f/4")
    album.scan()
    reject(relations()[0].id)
    assert [face.source for face in listings.faces()] == ["user", "user"]


def test_what_is_implied_is_no_longer_asked_and_cannot_be_rejected(bergs):
    [implied] = [one for one in relations("Boy") if one.a == bergs.ids["Mum"]]
    relate("Mum", "parent", "Girl")
    relate("Boy", "sibling", "Girl")
    assert implied.id not in [one.id for one in relations()]
    with pytest.raises(FamtagError, match="follows from"):
        reject(implied.id)
    assert next_question().settles > 1


def test_a_contradiction_is_refused_whole_with_names(bergs):
    relate("Dad", "parent", "Girl")
    relate("Girl", "child", "Mum")
    person("Girl", born=2010)
    before = bergs.decisions()
    for edit, reason in (
        (lambda: relate("Friend", "parent", "Girl"), r"Girl \(p\d\) would have more than two birth parents"),
        (lambda: relate("Girl", "parent", "Dad"), "Already, Dad"),
        (lambda: person("Dad", born=2008), "born too late"),
        (lambda: merge("Girl", "Dad"), "cannot be one person"),
        (lambda: relate("Dad", "partner", "Mum", nature="step"), "Only a parent"),
        (lambda: relate("Dad", "uncle", "Boy"), "not a kind"),
        (lambda: relate("Dad", "sibling", "Boy", remove=True), "No link"),
        (lambda: confirm([relations()[0].id, 10**30]), "no relation"),
    ):
        with pytest.raises(FamtagError, match=reason):
            edit()
    assert bergs.decisions() == before
    relate("Friend", "parent", "Girl", nature="step")
    assert "step" in [one[4] for one in confirmed()]


def test_a_merge_carries_relations_over_and_its_undo_restores_both(bergs):
    stray = split(bergs.face("3.jpg").id).person
    relate(stray, "partner", "Mum")
    relate(stray, "parent", "Boy")
    relate("Dad", "parent", "Boy", nature="foster")
    relate("Dad", "partner", "Mum")
    before = confirmed()
    merge(stray, "Dad")
    assert sorted(one[2] for one in confirmed()) == ["parent", "partner"]
    undo()
    assert confirmed() == before


def test_a_merge_that_would_close_a_cycle_is_refused(bergs):
    relate("Gran", "parent", "Mum")
    relate("Mum", "parent", "Girl")
    with pytest.raises(FamtagError, match="own ancestor"):
        merge("Girl", "Gran")
    assert person("Girl").faces == 5


def test_someone_who_loses_every_face_stays_in_the_tree(bergs):
    relate("Gran", "parent", "Mum")
    person("Gran", clear="name")
    ignore(bergs.ids["Gran"])
    assert [(one.person, one.role) for one in relatives(bergs.ids["Gran"])] == [(bergs.ids["Mum"], "child")]
    assert bergs.ids["Gran"] in [one.id for one in tree().people]


def test_forgetting_someone_leaves_no_trace_and_the_other_proposals(bergs):
    relate("Gran", "parent", "Mum")
    forget("Mum")
    number = bergs.ids["Mum"][1:]
    assert not bergs.sql("SELECT * FROM claim WHERE ? IN (a, b)", int(number))
    assert not bergs.sql("SELECT * FROM proposal WHERE evidence LIKE ?", f"%{{{number}}}%")
    assert not confirmed()
    assert relations("Dad")


def test_relatives_lists_the_known_apart_from_the_guesses(bergs):
    relate("Gran", "parent", "Mum")
    relate("Mum", "parent", "Boy")
    person("Gran", gender="f")
    person("Boy", gender="m")
    found = relatives("Boy")
    assert [(one.name, one.role, one.relation) for one in found if one.known] == [
        ("Mum", "parent", "parent"),
        ("Gran", "grandmother", "GMGS"),
    ]
    guesses = {one.name: one for one in found if not one.known}
    assert (guesses["Dad"].relation, guesses["Girl"].role, [*guesses][-1]) == ("FS", "sister", "Friend")


def test_a_large_tree_shows_the_neighbourhood(bergs):
    drawn = tree("Gran", limit=2)
    assert ({one.name for one in drawn.people} - {"Gran"} <= {"Mum", "Girl", "Boy"}, drawn.left_out) == (True, 3)


def test_the_picture_has_faces_dashes_and_names_as_text_and_overwrites_only_itself(bergs, tmp_path):
    name("Dad", '<&>"[red]')
    relate("Gran", "parent", "Mum")
    for _ in range(2):
        tree(svg=tmp_path / "tree.svg")
    svg = ElementTree.parse(tmp_path / "tree.svg")
    assert '<&>"[red]' in [one.text for one in svg.iterfind(".//{*}text")]
    assert len(svg.findall(".//{*}image")) == 5
    assert {"stroke-dasharray" in one.attrib for one in svg.iterfind(".//{*}path")} == {True, False}
    (tmp_path / "mine.svg").write_text("<svg/>")
    with pytest.raises(FamtagError, match="did not make it"):
        tree(svg=tmp_path / "mine.svg")


def test_the_commands(bergs, famtag_cli):
    first = famtag_cli("propose", "--json").json[0]
    assert {"id", "a", "b", "kind", "probability", "status"} <= first.keys()
    assert "Next, is this right?" in famtag_cli("confirm", first["id"]).out
    assert famtag_cli("relate", "Friend", "PARENT", "Boy", "--foster").code == 0
    assert "(foster)" in famtag_cli("tree", "Boy").out
    assert "Side by side" in famtag_cli("relations", "Mum", "--why").out
    assert len(famtag_cli("relations", "--next", "--json").json) == 1
    assert famtag_cli("relate", "Friend", "parent", "Boy", "--foster", "--step").code == 2
    assert famtag_cli("reject", "p1").code == 1


def test_reading_and_deciding_load_no_heavy_library(bergs):
    script = """if True:
        import sys
        from famtag.cli.main import app
        for command in ("relations", "tree", "relate Gran parent Mum"):
            app(command.split(), standalone_mode=False)
        assert not {"torch", "faiss", "cv2", "openvino", "onnxruntime", "alembic"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_rejecting_an_id_takes_away_the_link_that_was_confirmed_the_other_way_round(album):
    for number in range(4):
        album.add(f"young{number}.jpg", "berg/young/m/20")
        album.add(f"old{number}.jpg", "berg/old/m/60")
    album.scan()
    [link] = relations()
    confirm(link.id, elder=link.b)
    assert f"{link.b} is a parent of {link.a}" in reject(link.id).summary
    assert not confirmed()
    assert "parent" not in [one.kind for one in propose()]


def test_changing_the_nature_of_a_link_says_what_it_was(bergs):
    assert "in place of" not in relate("Dad", "parent", "Boy", nature="adoptive").summary
    assert "birth parent in place of adoptive" in relate("Dad", "parent", "Boy").summary


def test_a_merge_that_would_end_a_life_before_it_began_is_refused(bergs):
    person("Dad", born=1990)
    person("Friend", died=1950)
    before = bergs.decisions()
    with pytest.raises(FamtagError, match="born 1990, died 1950"):
        merge("Friend", "Dad")
    assert bergs.decisions() == before


@pytest.mark.parametrize(("mark", "said"), [("twin", "twins"), ("different_from", "different people")])
def test_a_merge_names_the_decisions_that_it_overrules(bergs, caplog, mark, said):
    relate("Friend", "parent", "Boy", nature="adoptive")
    relate("Dad", "parent", "Boy")
    person("Dad", **{mark: "Friend"})
    merge("Friend", "Dad")
    assert [one[4] for one in confirmed()] == ["birth"]
    assert f"marked as {said}" in caplog.text
    assert f"not that Friend ({bergs.ids['Friend']}) is an adoptive parent" in caplog.text


def evidence_for(album, elder, child):
    [link] = [one for one in relations(child) if (one.a, one.kind) == (album.ids[elder], "parent")]
    return " ".join(link.evidence)


@pytest.mark.parametrize("link", ["Mum grandparent Boy", "Mum sibling Dad"])
def test_evidence_names_no_second_parent_whom_the_tree_rules_out(bergs, monkeypatch, link):
    monkeypatch.setattr("famtag.family.evidence.RESEMBLANCE", [(-99, "clearly")] * 3)  # toy faces form no triads
    propose()

    def parents_named_together():
        links = [one for one in relations("Boy") if (one.kind, one.b) == ("parent", bergs.ids["Boy"])]
        assert {bergs.ids["Dad"], bergs.ids["Mum"]} & {one.a for one in links}
        said = [line for one in links for line in one.evidence if "a child of" in line]
        return any("Dad" in line and "Mum" in line for line in said)

    assert parents_named_together()
    relate(*link.split())
    assert not parents_named_together()


def test_evidence_gives_no_exact_year_for_a_range(bergs):
    person("Boy", born=1985)
    for born, said in (("1952-03", "born in 1952 and 1985"), ("1950s", "born around 1954 and 1985")):
        person("Dad", born=born)
        assert said in evidence_for(bergs, "Dad", "Boy")


def test_a_rejection_outlasts_ignoring_someone_and_bringing_them_back(album):
    album.add("1.jpg", "a/mum/f/30", "a/kid/f/4")
    album.scan()
    link, face = relations()[0], album.face("1.jpg")
    reject(link.id)
    ignore(face.id)
    assert (len(listings.people()), album.scan().people) == (1, 1)
    unignore(face.id)
    assert (album.face("1.jpg").person, album.face("1.jpg").source) == (face.person, "user")
    assert (link.a, link.kind, link.b) not in [(one.a, one.kind, one.b) for one in propose()]
