"""Proposals where the library, or an imported tree, is too large to go through after each change."""

import random

import pytest

from famtag.family import measuring as measured
from famtag.services.family import measuring, proposing
from famtag.services.family.relation_edits import confirm
from famtag.services.family.relations import next_question, propose, relations
from famtag.services.family.trees import confirmed_tree, tree_around
from famtag.services.people.merging import merge
from famtag.services.people.photo_edits import photo
from famtag.store.family import kin
from famtag.store.opening import open_library

FAMILIES = 12


def household(number):
    roles = ("dad/m/41", "mum/f/38", "girl/f/11", "boy/m/8")
    return [
        f"{looks}/{number}{role}"
        for looks, role in zip((f"a{number}", f"b{number}", *[f"a{number}+b{number}"] * 2), roles, strict=True)
    ]


@pytest.fixture
def village(album, monkeypatch):
    """`village.compared` holds how many pairs each measuring compared."""
    for number in range(FAMILIES):
        dad, mum, girl, boy = household(number)
        for at, sitters in enumerate([(dad, mum, girl, boy), (dad, mum), (mum, girl, boy), (dad, boy)]):
            album.add(f"{number}-{at}.jpg", *sitters)
    album.compared, real = [], measured._resemblance
    monkeypatch.setattr(
        measured, "_resemblance", lambda keys, *rest: album.compared.append(len(keys)) or real(keys, *rest)
    )
    monkeypatch.setattr(measuring, "FEW_FACES", 0)
    monkeypatch.setattr(proposing, "FEW_PAIRS", 0)
    monkeypatch.setattr(proposing, "NEAR", 8)
    album.scan()
    return album


def assert_as_from_scratch(village):
    assert max(village.compared[1:]) < village.compared[0] / 3
    stepwise, anew = ({one.id: one for one in found} for found in (relations(), propose()))
    likely = {number for found in (stepwise, anew) for number, one in found.items() if one.probability >= 0.5}
    assert len(likely) > 4 * FAMILIES
    for number in likely:
        assert stepwise[number].probability == pytest.approx(anew[number].probability, abs=0.05)
        assert stepwise[number].evidence[:-1] == anew[number].evidence[:-1]  # the last quotes probabilities


def test_a_newcomer_is_proposed_as_from_scratch(village):
    dad, mum, *_ = household(3)
    for at in range(2):
        village.add(f"baby{at}.jpg", "a3+b3/baby/f/2", mum, dad)
    village.scan()
    assert [one.kind for one in relations(village.face("baby0.jpg").person)[:4]].count("parent") == 2
    assert_as_from_scratch(village)


def test_a_merge_is_followed_as_from_scratch(village):
    village.add("later.jpg", "a5+b5/5girl/f/16", household(5)[1])
    village.scan()
    merge(village.face("later.jpg").person, village.face("5-0.jpg", 2).person)
    village.scan()
    assert_as_from_scratch(village)


def test_a_date_is_followed_as_from_scratch(village):
    photo(village.folder / "2-0.jpg", date="1980")
    village.scan()
    assert "1939" in " ".join(relations(village.face("2-0.jpg").person)[0].evidence)
    assert_as_from_scratch(village)


def imported(album, people, links):
    """Faceless people from id 1000 on, as an import leaves them: whatever the links break."""
    album.sql(
        "WITH RECURSIVE n(id) AS (SELECT 1000 UNION ALL SELECT id + 1 FROM n WHERE id < ?)"
        " INSERT INTO person (id, name, born_earliest, born_latest) SELECT id, 'X', '1900-01-01', '1900-12-31' FROM n",
        1000 + people,
    )
    rows = ", ".join(map(repr, links))
    album.sql(f"INSERT OR IGNORE INTO relation SELECT *, iif(column3 = 'parent', 'birth', NULL) FROM (VALUES {rows})")


def test_a_tree_read_on_demand_is_the_whole_tree(bergs):
    pick = random.Random(0)
    links = [
        (*pick.sample(range(1000, 1060), 2), pick.choice(["parent", "parent", "sibling", "partner"])) for _ in range(70)
    ]
    imported(bergs, 60, links)
    with open_library() as lib, lib.read() as db:
        whole = confirmed_tree(db)
        assert whole.problems(range(1000, 1060))
        for one in range(1000, 1060):
            assert tree_around(db).problems([one]) == whole.problems([one])
            assert tree_around(db).settled([one]) == whole.settled([one])


def test_a_vast_and_impossible_tree_is_hardly_read_and_stops_no_proposal(bergs, monkeypatch):
    dad, gran = (int(bergs.ids[one][1:]) for one in ("Dad", "Gran"))
    ancestors = [(1000 + one, 1000 + one // 2, "parent") for one in range(2, 4000)]
    ring = [(1001, dad, "parent"), (gran, 4999, "parent"), (4999, gran, "parent")]
    imported(bergs, 4000, [*ancestors[:-1], *ring, (1002, dad, "parent"), (1003, dad, "parent")])
    read, links_of = set(), kin.links_of
    monkeypatch.setattr(kin, "links_of", lambda db, ids: read.update(ids) or links_of(db, ids))
    assert (bergs.ids["Dad"], bergs.ids["Girl"], "parent") in [(one.a, one.b, one.kind) for one in propose()]
    confirm(next_question("Boy").id)
    assert len(read) < 200
