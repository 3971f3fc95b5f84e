"""What the shipped network proposes for toy albums."""

import random

import numpy as np
import pytest

from famtag import FamtagError
from famtag.family.network import Role
from famtag.family.pairs import both_ways, key, triangles
from famtag.family.tree import Link, Tree
from famtag.services.family import proposing
from famtag.services.family.relation_edits import confirm, reject, relate
from famtag.services.family.relations import propose, relations
from famtag.services.grouping.identity import questions
from famtag.services.people.person_edits import person


def chance(a, kind, b):
    """By names."""
    a, b = (person(one).id for one in (a, b))
    pairs = [(a, b), (b, a)] if kind in ("sibling", "partner") else [(a, b)]
    return max((one.probability for one in relations() if one.kind == kind and (one.a, one.b) in pairs), default=0)


def as_links(found):
    return [Link.of(int(one.a[1:]), int(one.b[1:]), one.kind) for one in found]


def test_a_scan_proposes_the_family_and_not_the_friend(bergs):
    for true in ("Dad parent Girl", "Mum parent Boy", "Girl sibling Boy", "Dad partner Mum", "Gran parent Mum"):
        assert chance(*true.split()) > 0.5, true
    assert all(one.probability < 0.3 for one in relations("Friend"))
    assert [one.id for one in bergs.result.proposals] == [one.id for one in relations()[:5]]


def test_evidence_is_in_words_and_follows_a_rename(bergs):
    [link] = [one for one in relations("Girl") if one.a == bergs.ids["Dad"]]
    dad, girl = (f"{one} ({bergs.ids[one]})" for one in ("Dad", "Girl"))
    assert f"Side by side, {dad} looks about 41 and {girl} about 11." in link.evidence
    assert any("together in 2 of the 5 photos" in sentence for sentence in link.evidence)


def test_partners_may_be_of_one_gender(album):
    for number in range(6):
        album.add(f"{number}.jpg", "a/ann/f/36", "b/bea/f/34", *["a/kid/m/5"][: number % 2])
    album.scan()
    couple = {face.person for face in album.faces("0.jpg")}
    assert [one.kind for one in relations() if {one.a, one.b} == couple] == ["partner"]


def test_a_team_photo_makes_no_siblings(album):
    players = [{"who": f"team/{at}/m/24", "shot": at, "box": [at / 20, 0.2, at / 20 + 0.04, 0.3]} for at in range(20)]
    album.write("team.jpg", {"faces": players})
    assert album.scan().people == 20
    assert all(one.probability < 0.5 for one in relations())


def test_ids_stay_the_same_through_new_photos_and_new_runs(bergs):
    before = {link: one.id for link, one in zip(as_links(relations()), relations(), strict=True)}
    bergs.add("new.jpg", "berg+lund/baby/f/1", "lund/mum/f/38")
    bergs.scan()
    after = propose()
    assert len(after) > len(before)
    assert all(before.get(link, one.id) == one.id for link, one in zip(as_links(after), after, strict=True))
    assert before.keys() & set(as_links(after))


def test_a_scan_with_nothing_new_measures_nothing(bergs, monkeypatch):
    monkeypatch.setattr("famtag.services.family.measuring.measure_library", None)
    assert bergs.scan().proposals == relations()[:5]


@pytest.fixture
def apart(album):
    """A man seen only at 20 and one seen only at 60, who look alike."""

    def scanned(young_in=None, old_in=None):
        for number in range(4):
            for who, year in (("berg/young/m/20", young_in), ("berg/old/m/60", old_in)):
                album.add(f"{who[5:8]}{number}.jpg", who, **({"taken": f"{year}-06-01T12:00:00"} if year else {}))
        album.scan()
        return album.face("you0.jpg").person, album.face("old0.jpg").person

    return scanned


def test_separate_undated_photos_leave_the_direction_open(apart):
    young, old = apart()
    [link] = relations()
    assert (link.kind, link.direction_open, link.probability <= 0.5) == ("parent", True, True)
    with pytest.raises(FamtagError, match="Nothing shows"):
        confirm(link.id)
    confirm(link.id, elder=young)
    assert [(one.a, one.b, one.status) for one in relations()] == [(young, old, "confirmed")]


def test_rejecting_an_open_direction_rejects_both(apart):
    apart()
    reject(relations()[0].id)
    assert "parent" not in [one.kind for one in propose()]


def test_dates_show_that_the_one_who_looks_younger_is_the_father(apart):
    young, old = apart(young_in=1950, old_in=2020)
    assert [(one.a, one.b, one.kind, one.direction_open) for one in relations()] == [(young, old, "parent", False)]


def test_seeming_one_person_suggests_a_merge_unless_seen_together_or_said_to_differ(bergs, monkeypatch):
    def all_seem_the_same(clues, _told):
        found = np.zeros((len(clues.pairs.keys), len(Role)), np.float32)
        found[:, [Role.SAME, Role.SIBLING]] = 0.95, 0.05
        return found

    monkeypatch.setattr("famtag.family.proposing.chances", all_seem_the_same)
    person("Friend", different_from="Dad")
    propose()
    names = {one: name for name, one in bergs.ids.items()}
    assert {(names[one.a], names[one.b]) for one in questions().merges} == {
        ("Friend", other) for other in ("Mum", "Girl", "Boy", "Gran")
    } | {("Gran", "Dad")}
    assert chance("Friend", "sibling", "Mum") == 0


def test_a_likely_merge_competes_with_the_relations_of_the_two(bergs):
    for number in range(3):
        bergs.add(f"later{number}.jpg", "berg+lund/girl/f/16", "lund/mum/f/38")
    bergs.scan()
    later = bergs.face("later0.jpg").person
    assert chance(later, "sibling", "Girl") >= 0.1
    bergs.sql("INSERT OR REPLACE INTO merge_suggestion VALUES (?, ?, 0.9)", later[1:], bergs.ids["Girl"][1:])
    propose()
    assert chance(later, "sibling", "Girl") == 0


def test_a_birth_year_overrules_the_faces(bergs):
    person("Dad", born=1980)
    person("Girl", born=1975)
    assert chance("Dad", "parent", "Girl") == 0


def test_twins_are_proposed_as_siblings(bergs):
    person("Dad", twin="Friend")
    assert chance("Dad", "sibling", "Friend") == 0.99


@pytest.mark.parametrize("local", [False, True])
def test_proposals_and_decisions_always_make_a_possible_family(album, monkeypatch, local):
    pick = random.Random(1)
    sitters = [f"{'abc'[n % 3]}/{n}/{pick.choice('fm')}/{pick.choice([6, 10, 35, 40, 65])}" for n in range(21)]
    for number in range(30):
        album.add(f"{number}.jpg", *pick.sample(sitters[number % 3 :: 3], pick.randint(2, 4)))
    album.scan()
    if local:
        monkeypatch.setattr(proposing, "FEW_PAIRS", 0)
        monkeypatch.setattr(proposing, "NEAR", 1)
    for _ in range(8):
        found = relations()
        tree = Tree(as_links(found))
        assert not tree.problems({one for link in tree.links() for one in link[:2]})
        asked = pick.choice([one for one in found if one.status == "proposed"])
        if pick.random() < 0.7:
            confirm(asked.id, elder=asked.a)
        else:
            reject(asked.id)


def test_a_confirmed_relation_stands_however_unlike_the_faces(bergs):
    relate("Friend", "parent", "Girl")
    propose()
    assert chance("Friend", "parent", "Girl") == 1
    assert chance("Dad", "parent", "Girl") == 0


def test_triangles_are_all_the_paths_through_a_third_person():
    pick = np.random.default_rng(0)
    a, b = pick.integers(9, size=(2, 40))
    keys = np.unique(key(a[a != b], b[a != b]))
    edges = list(zip(*both_ways(keys), strict=True))
    wanted = [((a, b), (a, c), (c, b)) for a, b in edges for c in range(9) if {(a, c), (c, b)} <= set(edges)]
    assert sorted(tuple(edges[at] for at in places) for places in zip(*triangles(keys), strict=True)) == sorted(wanted)
