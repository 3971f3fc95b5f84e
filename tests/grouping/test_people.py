"""Who becomes a person, and who stays apart."""

import pytest

from famtag.services.grouping.identity import questions
from famtag.services.grouping.passes import regroup
from famtag.services.people.face_edits import move, name, reject_face, split
from famtag.services.people.listings import faces, people
from famtag.services.people.person_edits import person
from famtag.services.people.photo_edits import photo


def sizes():
    return sorted((one.faces for one in people()), reverse=True)


@pytest.mark.parametrize("scan_between", [False, True])
def test_thirty_photos_of_a_child_and_five_of_a_sibling_are_two_people(studio, scan_between):
    child = studio.sitter()
    sibling = studio.sitter(child, 0.7)  # alike enough to be one person, but for the photos of both
    first = studio.series(30, child)
    if scan_between:
        studio.scan()
    second, both = studio.series(3, sibling), studio.series(2, child, sibling)
    studio.scan()
    assert sizes() == [32, 5]
    assert studio.people_in(*first, *both).isdisjoint(studio.people_in(*second) | studio.people_in(*both, at=1))
    assert not questions().merges


def test_a_later_photo_of_both_parts_siblings_who_were_taken_for_one(studio):
    child = studio.sitter()
    sibling = studio.sitter(child, 0.7)
    first, _ = studio.series(10, child), studio.series(4, sibling)
    studio.scan()
    assert sizes() == [14]
    before = studio.people_in(*first)
    studio.shoot(child, sibling)
    studio.scan()
    assert sizes() == [11, 5]
    assert studio.people_in(*first) == before


@pytest.mark.parametrize("photos", [1, 2, 3, 8, 30])
def test_twins_side_by_side_are_two_people(studio, photos):
    twin = studio.sitter()
    studio.series(photos, twin, twin)
    studio.scan()
    assert sizes() == [photos, photos]
    assert not questions().merges


def test_a_face_that_fits_both_twins_stays_open_until_it_is_answered(studio, famtag_cli):
    twin = studio.sitter()
    both = studio.series(4, twin, twin)
    studio.scan()
    name(studio.face(both[0]).id, "Ann")
    alone = studio.shoot(twin)
    studio.scan()
    assert studio.face(alone).person is None
    (question,) = famtag_cli("questions", "--json").json["faces"]
    assert question["face"] == studio.face(alone).id
    assert {question["a"], question["b"]} == {one.id for one in people()}
    assert question["is_b"] in famtag_cli("questions").out
    assert famtag_cli(*question["is_b"].split()[1:]).code == 0
    assert studio.face(alone).person == question["b"]
    assert not questions().faces


def test_marked_twins_are_asked_about_though_never_seen_together(studio):
    twin = studio.sitter()
    shots = studio.series(6, twin)
    studio.scan()
    name(studio.face(shots[0]).id, "Ann")
    other = split([studio.face(shot).id for shot in shots[3:]]).person
    person("Ann", twin=other)
    alone = studio.shoot(twin)
    studio.scan()
    assert [question.face for question in questions().faces] == [studio.face(alone).id]
    assert not questions().merges


@pytest.mark.parametrize("copies", [2, 3])
def test_one_name_never_lands_on_two_faces_of_a_photo(studio, copies):
    ann = studio.sitter()
    shots = studio.series(5, ann)
    studio.scan()
    name(studio.face(shots[0]).id, "Ann")
    repeated = studio.shoot(*[ann] * copies)
    for group in (studio.scan, regroup):
        group()
        assert [face.name for face in faces(photo=repeated)].count("Ann") == 1


def test_the_users_mark_lets_a_name_land_twice(studio):
    ann = studio.sitter()
    shots, page = studio.series(3, ann), studio.shoot(ann, ann)
    studio.scan()
    name(studio.face(shots[0]).id, "Ann")
    photo(page, collage=True)
    assert [face.name for face in faces(photo=page)] == ["Ann", "Ann"]


def test_an_evident_collage_invents_nobody(studio):
    ann, bert = studio.sitter(), studio.sitter()
    studio.series(3, ann, bert)
    studio.shoot(ann, bert, ann, bert)
    studio.scan()
    assert sizes() == [5, 5]


def test_a_mirror_does_not_split_someone_much_photographed(studio):
    ann = studio.sitter()
    studio.series(120, ann)
    mirror = studio.shoot(ann, ann)
    studio.scan()
    assert sizes()[0] == 121
    assert studio.people_in(mirror) != studio.people_in(mirror, at=1)


def test_poor_faces_join_a_person_but_never_bridge_two(studio):
    ann = studio.sitter()
    bert = studio.sitter(ann, 0.4)
    between = (ann + bert) / 2.8**0.5
    clear = studio.series(3, ann) + studio.series(3, bert)
    blurred = studio.shoot(ann, quality=0.2)
    studio.series(12, between, quality=0.2)
    studio.scan()
    assert len(studio.people_in(*clear)) == 2
    assert studio.people_in(blurred) == studio.people_in(clear[0])


def test_one_good_face_is_a_person_and_one_poor_face_is_not(studio):
    good, poor = studio.shoot(studio.sitter()), studio.shoot(studio.sitter(), quality=0.2)
    often_poor = studio.series(3, studio.sitter(), quality=0.2)
    studio.scan()
    assert sizes() == [3, 1]
    assert None not in studio.people_in(good, *often_poor)
    assert studio.people_in(poor) == {None}


def test_doubtful_detections_make_no_person_however_many(studio):
    dog = studio.sitter()
    studio.series(40, dog, confidence=0.55, quality=0.35)
    studio.shoot(dog, confidence=0.66, quality=0.6)  # now and then the detector is fairly sure
    studio.series(2, studio.sitter())
    studio.scan()
    assert sizes()[0] == 2


@pytest.mark.parametrize("dated", [True, False])
def test_a_child_is_linked_through_the_years_between(studio, dated):
    ages = studio.growing(studio.sitter(), 14)
    assert ages[0] @ ages[-1] < 0.2
    for year, child in enumerate(ages, 2000):
        studio.series(6, child, year=year if dated else None)
    studio.scan()
    assert sizes() == [84]


@pytest.mark.parametrize("dated", [True, False])
def test_only_dates_keep_apart_brothers_who_were_the_same_baby(studio, dated):
    baby = studio.sitter()
    elder, younger = studio.growing(baby, 9), studio.growing(baby, 3)
    first = [shot for age, boy in enumerate(elder) for shot in studio.series(5, boy, year=dated and 2000 + age)]
    second = [shot for age, boy in enumerate(younger) for shot in studio.series(5, boy, year=dated and 2006 + age)]
    studio.shoot(elder[8], younger[2], year=dated and 2008)
    studio.scan()
    assert studio.people_in(*first).isdisjoint(studio.people_in(*second)) == dated
    assert len(sizes()) == 2


def test_nobody_is_suggested_outside_their_life_unless_the_date_is_no_evidence(studio):
    ann = studio.sitter()
    shots = studio.series(4, ann, year=1900)
    studio.scan()
    name(studio.face(shots[0]).id, "Ann")
    person("Ann", born="1880", died="1950")
    unborn, dead = studio.shoot(ann, year=1879), studio.shoot(ann, year=1951)
    possible = [studio.shoot(ann, year=year) for year in (1880, 1950, None)]
    possible.append(studio.shoot(ann, year=2015, scanned=True))
    for group in (studio.scan, regroup):
        group()
        assert [studio.face(shot).name for shot in (unborn, dead)] == [None, None]
        assert [studio.face(shot).name for shot in possible] == ["Ann"] * 4
        assert all("Ann" not in (merge.a_name, merge.b_name) for merge in questions().merges)
    photo(dead, date="unknown")
    assert studio.face(dead).name == "Ann"


def test_any_confirmed_look_pulls(studio):
    baby, adult = studio.sitter(), studio.sitter()
    young, old = studio.shoot(baby), studio.series(30, adult)
    studio.scan()
    name(studio.face(old[0]).id, "Ann")
    move(studio.face(young).id, "Ann")
    another = studio.shoot(baby)
    studio.scan()
    assert studio.face(another).name == "Ann"


def test_a_rejection_pushes_the_face_and_its_likes_for_good(studio):
    ann = studio.sitter()
    sister = studio.sitter(ann, 0.7)
    shots = studio.series(8, ann)
    studio.scan()
    name(studio.face(shots[0]).id, "Ann")
    wrong = studio.series(3, sister)
    studio.scan()
    assert {studio.face(shot).name for shot in wrong} == {"Ann"}
    reject_face(studio.face(wrong[0]).id)
    later = studio.shoot(ann)
    for group in (studio.scan, regroup):
        group()
        assert {studio.face(shot).name for shot in wrong} == {None}
        assert studio.face(later).name == "Ann"


@pytest.mark.parametrize(("answer", "left"), [("yes", 1), ("no", 2)])
def test_a_doubtful_merge_is_suggested_and_not_made(studio, famtag_cli, answer, left):
    young = studio.sitter()
    studio.series(5, young)
    studio.series(3, studio.sitter(young, 0.42))
    studio.scan()
    assert sizes() == [5, 3]
    (question,) = famtag_cli("questions", "--json").json["merges"]
    assert 0.2 < question["probability"] < 0.95
    assert famtag_cli(*question[answer].split()[1:]).code == 0
    regroup()
    assert len(sizes()) == left
    assert not questions().merges


def test_babies_who_all_look_alike_need_a_better_match(studio):
    any_baby = studio.sitter()
    babies = [studio.sitter(any_baby, 0.72) for _ in range(12)]
    assert 0.7**0.5 * babies[0] @ babies[1] > 0.37
    for baby in babies:
        studio.series(4, baby)
    studio.scan()
    assert sizes() == [4] * 12
