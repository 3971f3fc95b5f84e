import unicodedata

import pytest

from famtag.errors import FamtagError
from famtag.services.editing import history
from famtag.services.grouping.passes import regroup
from famtag.services.people import listings
from famtag.services.people.face_edits import accept, ignore, move, name, reject_face, split, unignore
from famtag.services.people.merging import merge
from famtag.services.people.person_edits import person
from famtag.services.people.photo_edits import add_face, photo
from famtag.services.scanning.scan import scan, use_pack


def test_naming_confirms_the_present_faces_and_later_ones_are_suggestions(family):
    name(family.face("anna1.jpg").id, "Anna")
    family.add("later.jpg", "anna")
    family.scan()
    assert [face.source for face in listings.faces("Anna")] == ["user"] * 4 + ["suggested"]
    assert accept("anna").faces == [family.face("later.jpg").id]
    assert listings.people()[0].suggested == 0


def test_naming_a_suggested_face_corrects_only_that_face(family):
    name(family.anna, "Anna")
    family.add("later.jpg", "anna")
    family.scan()
    name(family.face("later.jpg").id, "Her Twin")
    assert (len(listings.faces("Anna")), len(listings.faces("Her Twin"))) == (4, 1)


@pytest.mark.parametrize(
    ("given", "typed"),
    [
        ("Zoë Groß", unicodedata.normalize("NFD", "ZOË  GROSS")),
        ("O\N{RIGHT SINGLE QUOTATION MARK}Neil", " o'neil "),
        ("İpek", "ipek"),
        ("[bold]=1+1 %_'\"", "[BOLD]=1+1 %_'\""),
    ],
)
def test_names_match_whatever_their_case_or_form(family, famtag_cli, given, typed):
    name(family.anna, given)
    assert person(typed).id == family.anna
    assert given in famtag_cli("people").out


@pytest.mark.parametrize("bad", ["", "  ", "412", "P7", "a\x1b[2Jb", "\udce9", "x" * 201])
def test_what_cannot_be_a_name_is_refused(family, bad):
    with pytest.raises(FamtagError):
        name(family.anna, bad)
    assert history() == []


def test_two_people_may_share_a_name_which_then_lists_their_ids(family, famtag_cli):
    name(family.anna, "Kim")
    assert f"famtag merge {family.bert} {family.anna}" in famtag_cli("name", family.bert, "kim").err
    refused = famtag_cli("photos", "Kim")
    assert (refused.code, family.anna in refused.err, family.bert in refused.err) == (1, True, True)


def test_a_near_miss_suggests_the_name(family, famtag_cli):
    name(family.anna, "Anna Berg")
    assert "'Anna Berg'" in famtag_cli("faces", "anna").err


def test_one_name_never_lands_on_two_faces_of_a_photo_unless_the_user_says_so(family, caplog):
    name(family.anna, "Anna")
    family.add("later.jpg", "anna", "dora")
    family.scan()
    suggested, other = family.faces("later.jpg")
    assert suggested.name == "Anna"
    move(other.id, "Anna")
    for _ in range(2):
        assert [face.name for face in family.faces("later.jpg")] == [None, "Anna"]
        scan(again=True)
    move(suggested.id, "Anna")
    scan(again=True)
    assert [face.name for face in family.faces("later.jpg")] == ["Anna", "Anna"]
    assert "more than one face in 1 photo" in caplog.text


def test_on_a_collage_a_suggestion_may_stand_beside_the_same_person(family):
    name(family.anna, "Anna")
    photo(family.scan(family.add("page.jpg", "anna", "dora")) and family.folder / "page.jpg", collage=True)
    move(family.face("page.jpg", 1).id, "Anna")
    assert [face.source for face in family.faces("page.jpg") if face.name == "Anna"] == ["suggested", "user"]


@pytest.mark.parametrize(
    "upheaval",
    [scan, lambda: scan(again=True), regroup, lambda: use_pack("builtin")],
    ids=["rescan", "again", "regroup", "pack"],
)
def test_every_decision_survives(family, upheaval):
    name(family.anna, "Anna")
    split(family.face("anna2.jpg").id, name="Her Twin")
    person("Anna", born=1880, twin="Her Twin", cover=family.face("anna1.jpg").id)
    ignore(family.face("bert.jpg").id)
    reject_face(family.face("both.jpg", 1).id)
    add_face(family.folder / "trip/view.jpg", (0.1, 0.1, 0.3, 0.3), person="Anna")
    photo(family.folder / "trip", date="1950s", collage=True)

    def decided():
        confirmed = [face for face in listings.faces() if face.source == "user"]
        tables = {table: rows for table, rows in family.decisions().items() if table not in ("label", "person")}
        return confirmed, listings.faces(only="ignored"), person("Anna"), tables

    before = decided()
    upheaval()
    assert decided() == before
    assert family.face("both.jpg", 1).person != family.bert


def test_a_box_that_the_user_drew_is_not_doubled_when_the_detector_finds_it(album):
    album.misses = {"anna"}
    album.scan(album.add("a.jpg", "anna"))
    drawn = add_face(album.folder / "a.jpg", (0.03, 0.15, 0.3, 0.5))
    album.misses = set()
    scan(again=True)
    album.scan(album.change("a.jpg"))
    assert [(face.id, face.box) for face in listings.faces()] == [(drawn.faces[0], (0.03, 0.15, 0.3, 0.5))]


@pytest.mark.parametrize(
    ("box", "complaint"),
    [
        ((400, 300, 500, 400), "not a box"),
        ((0.5, 0.5, 0.4, 0.6), "not a box"),
        ((0.5, 0.5, float("nan"), 0.6), "not a box"),
        ((0.5, 0.5, 0.5001, 0.6), "pixels"),
        ((0.05, 0.2, 0.21, 0.4), "there already"),
    ],
)
def test_a_bad_box_is_refused(family, box, complaint):
    with pytest.raises(FamtagError, match=complaint):
        add_face(family.folder / "bert.jpg", box)


def test_no_face_is_added_from_a_file_that_has_changed(family):
    with pytest.raises(FamtagError, match="changed"):
        add_face(family.change("bert.jpg"), (0.5, 0.5, 0.6, 0.6))


def test_merge_obeys_with_a_notice_when_the_two_share_a_photo(family, famtag_cli):
    run = famtag_cli("merge", family.bert, family.anna)
    assert (run.code, "in 2 photos" in run.err) == (0, True)
    scan(again=True)
    assert [(one.faces, one.photos) for one in listings.people()] == [(7, 5), (1, 1)]


def test_merge_overrules_an_earlier_split(family):
    other = split(family.face("anna2.jpg").id).person
    merge(other, family.anna)
    assert (family.decisions()["rejection"], family.decisions()["different"]) == (set(), set())


def test_ignored_faces_leave_the_listings_and_come_back(family):
    faces = ignore(family.bert).faces
    assert family.bert not in [one.id for one in listings.people()]
    assert (len(listings.faces()), [face.id for face in listings.faces(only="ignored")]) == (5, faces)
    unignore(faces)
    assert [one.faces for one in listings.people()] == [4, 3, 1]


def test_a_named_person_stays_with_no_face(family):
    name(family.cleo, "Cleo")
    ignore("Cleo")
    scan(again=True)
    assert (listings.people()[-1].name, listings.people()[-1].faces) == ("Cleo", 0)


def test_an_edit_with_one_bad_id_changes_nothing(family, famtag_cli):
    before = family.decisions()
    for bad in ("999", "9" * 25, "p1", "-1.5"):
        assert famtag_cli("move", "--", family.face("bert.jpg").id, bad, family.anna).code == 1
    assert family.decisions() == before


@pytest.mark.parametrize("life_known_first", [True, False])
@pytest.mark.parametrize(
    ("scanned", "date", "expected"),
    [(False, None, None), (True, None, "Anna"), (False, "unknown", "Anna"), (True, 1879, None), (False, 1985, "Anna")],
)
def test_nobody_is_suggested_outside_their_life_but_a_scanner_date_is_no_evidence(
    family, life_known_first, scanned, date, expected
):
    name(family.anna, "Anna")
    if life_known_first:
        person("Anna", born=1880, died="1985-06")
    family.scan(path := family.add("new.jpg", "anna", taken="2015-01-01T00:00:00", scanned=scanned))
    if date:
        photo(path, date=date)
    person("Anna", born=1880, died="1985-06")
    assert family.face("new.jpg").name == expected


def test_a_birth_date_takes_earlier_photos_from_a_person_with_no_name(family):
    assert person(family.anna, born=1970).faces == 3
    assert family.face("anna1.jpg").person != family.anna


def test_a_confirmed_face_stays_whatever_the_dates(family, caplog):
    name(family.anna, "Anna")
    assert person("Anna", born=1970).faces == 4
    assert "1 photo dated outside" in caplog.text


def test_person_sets_prints_and_clears_details(family, famtag_cli):
    options = ("--born", "1880", "--died", "1990s", "--gender", "F", "--twin", family.bert, "--not", family.cleo)
    details = famtag_cli("person", family.anna, *options, "--json").json
    assert [details[key] for key in ("born", "died", "gender", "twins", "different")] == [
        "1880",
        "1990..1999",
        "female",
        [family.bert],
        [family.cleo],
    ]
    assert person(family.bert).twins == [family.anna]
    assert "1880" not in famtag_cli("person", family.anna, "--clear", "born").out


@pytest.mark.parametrize(
    "details",
    [{"born": 1990, "died": 1980}, {"born": 2980}, {"gender": "7"}, {"clear": "id"}, {"twin": 1}, {"cover": 3}],
)
def test_impossible_details_are_refused(family, details):
    with pytest.raises(FamtagError):
        person(family.face("anna1.jpg").id, **details)
    assert history() == []
