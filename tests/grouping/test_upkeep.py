"""Grouping over time: new photos, ids, interruptions, and edits made meanwhile."""

import sqlite3
import subprocess
import sys
from collections import defaultdict
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from famtag.grouping import index
from famtag.grouping.thresholds import THRESHOLDS
from famtag.services.grouping import directory, sorting
from famtag.services.grouping.passes import regroup
from famtag.services.people.face_edits import ignore, name
from famtag.services.people.listings import faces, people
from famtag.services.people.merging import merge
from famtag.vision.packs import PACKS


def partition(**where):
    groups = defaultdict(set)
    for face in faces(**where):
        groups[face.person].add((face.photo, tuple(face.box)))
    return {frozenset(group) for group in groups.values()}


def test_the_order_of_scans_does_not_matter(studio, tmp_path_factory):
    mother = studio.sitter()
    family = [mother, *(studio.sitter(mother, 0.75) for _ in range(3))]
    shots = [studio.shoot(*(family[n] for n in studio.random.permutation(4)[: 1 + n % 3])) for n in range(24)]
    studio.scan()
    assert len(partition()) == 4
    for _ in range(2):
        other = tmp_path_factory.mktemp("other")
        for part in np.array_split(studio.random.permutation(shots), 6):
            studio.scan(list(part), library=other)
        assert partition(library=other) == partition()


def test_people_keep_their_ids_and_no_id_is_used_again(studio, famtag_cli):
    sitters = [studio.sitter() for _ in range(3)]
    shots = [studio.shoot(sitter) for sitter in sitters]
    studio.scan()
    before = [studio.face(shot).person for shot in shots]
    ignore(before[2])
    studio.series(5, sitters[1])
    stranger = studio.shoot(studio.sitter())
    studio.scan()
    assert famtag_cli("regroup", "--json").json == {"people": 3, "moved": 0}
    assert [studio.face(shot).person for shot in shots[:2]] == before[:2]
    assert studio.face(stranger).person not in before


def test_a_face_that_a_later_analysis_misses_keeps_its_person_whole(studio):
    shots = studio.series(4, studio.sitter())
    studio.scan()
    studio.photos[shots[0]] = replace(studio.photos[shots[0]], faces=())
    studio.scan(again=True)
    regroup()
    assert [(one.id, one.faces) for one in people()] == [("p1", 4)]


@pytest.fixture
def grouped_sizes(monkeypatch):
    """How many faces each pass was given."""
    sizes, real = [], sorting.group_originals
    monkeypatch.setattr(sorting, "group_originals", lambda faces, *rest: sizes.append(len(faces)) or real(faces, *rest))
    return sizes


def test_new_photos_join_a_settled_person_without_their_faces_being_read(studio, grouped_sizes):
    ann = studio.sitter()
    old = studio.series(sorting.SETTLED_FACES + 1, ann)
    studio.series(5, studio.sitter())
    studio.scan()
    new, doubled = studio.shoot(ann), studio.shoot(ann, ann)
    studio.scan()
    assert grouped_sizes[-1] == 3
    assert studio.people_in(new) == studio.people_in(old[0])
    assert [face.person for face in faces(photo=doubled)].count(studio.face(new).person) == 1


def test_someone_who_takes_in_a_small_settled_person_keeps_their_id(studio, monkeypatch):
    ann = studio.sitter()
    old, odd = studio.series(6, ann), studio.shoot(ann)
    studio.scan([odd])
    with monkeypatch.context() as patch:
        patch.setattr(sorting.Directory, "matches", lambda *_: iter(()))  # so that the two do not find each other
        studio.scan(old)
    (large,), (small,) = studio.people_in(*old), studio.people_in(odd)
    assert large != small
    monkeypatch.setattr(sorting, "_to_reopen", lambda *_: {int(large[1:])})
    new = studio.shoot(ann)
    studio.scan()
    assert studio.people_in(*old, odd, new) == {large}


def test_settled_twins_are_still_asked_about(studio, monkeypatch):
    monkeypatch.setattr(sorting, "SETTLED_FACES", 2)
    twin = studio.sitter()
    studio.series(8, twin, twin)
    studio.scan()
    alone = studio.shoot(twin)
    studio.scan()
    assert studio.people_in(alone) == {None}


def test_a_damaged_likeness_is_made_again(studio, library, monkeypatch):
    monkeypatch.setattr(sorting, "SETTLED_FACES", 2)
    ann = studio.sitter()
    old = studio.series(4, ann)
    studio.scan()
    with closing(sqlite3.connect(library / "library.sqlite")) as db, db:
        assert db.execute("UPDATE likeness SET looks = zeroblob(77)").rowcount == 1
    new = studio.shoot(ann)
    studio.scan()
    assert studio.people_in(new) == studio.people_in(*old)


@pytest.mark.parametrize(
    ("module", "step"), [(sorting, "group_originals"), (sorting.groups, "ask"), (directory, "likely_merges")]
)
def test_an_interrupted_grouping_is_finished_by_the_next_scan(studio, famtag_cli, monkeypatch, module, step):
    young = studio.sitter()
    studio.series(5, young)
    studio.series(3, studio.sitter(young, 0.42))

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(module, step, interrupt)
        studio.scan()
    assert studio.scan().analysed == 0
    assert [(one.id, one.faces) for one in people()] == [("p1", 5), ("p2", 3)]
    assert len(famtag_cli("questions", "--json").json["merges"]) == 1


def test_edits_made_while_grouping_runs_are_kept_and_followed(studio, monkeypatch):
    ann, bert, cleo = (studio.sitter() for _ in range(3))
    old = [studio.shoot(sitter) for sitter in (ann, bert, cleo)]
    studio.scan()
    new = [studio.shoot(sitter) for sitter in (ann, bert, cleo)]
    real = sorting.group_originals

    def edit_meanwhile(*given):
        monkeypatch.setattr(sorting, "group_originals", real)
        name(studio.face(old[0]).id, "Ann")
        merge(studio.face(old[1]).person, "Ann")
        ignore(studio.face(new[2]).id)
        return real(*given)

    monkeypatch.setattr(sorting, "group_originals", edit_meanwhile)
    studio.scan()
    assert [studio.face(shot).name for shot in (*old[:2], *new[:2])] == ["Ann"] * 4
    assert [face.photo for face in faces(only="ignored")] == [str(new[2])]
    assert [one.faces for one in people()] == [4, 1]
    assert regroup().moved == 0


def test_nothing_heavy_is_imported_when_nothing_is_owed(studio):
    studio.shoot(studio.sitter())
    studio.scan()
    code = (
        "import sys, famtag.services.grouping.identity as i; i.questions(); print({'faiss', 'cv2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_every_pack_has_thresholds():
    assert THRESHOLDS.keys() == PACKS.keys()
    assert all(0 < limits.lowest < limits.least < limits.tight < 1 for limits in THRESHOLDS.values())


def test_nearest_pads_what_is_missing():
    scores, rows = index.nearest(np.eye(2, dtype=np.float16), np.array([[0.6, 0.8]]), 3)
    assert rows.tolist() == [[1, 0, -1]]
    assert scores[0].tolist() == pytest.approx([0.8, 0.6, -np.inf])
