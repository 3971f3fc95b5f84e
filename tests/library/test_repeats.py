"""A RAW file's JPEG, an edited copy and a burst are no further evidence."""

import pytest

from famtag.services.family.relations import relations
from famtag.services.people import face_edits, listings
from famtag.services.upkeep.forget import forget

COUPLE = ("berg/anna/f/34", "lund/bert/m/36")


def at(second):
    return f"2020-06-01T14:{second // 60:02}:{second % 60:02}"


def copy(album, name, new_name, **details):
    album.write(new_name, {"faces": album.read(name)["faces"], "name": new_name, **details})


def support(album):
    """How many faces each person's profile rests on."""
    return sorted(count for (count,) in album.sql("SELECT support FROM profile"))


def proposed():
    return [(one.a, one.b, one.kind, round(one.probability, 2), one.evidence) for one in relations()]


@pytest.mark.parametrize(
    ("kind", "settled_faces"), [("raw", 200), ("edited", 200), ("burst", 200), ("raw", 0), ("burst", 0)]
)
def test_repeats_join_their_people_and_add_no_evidence(album, monkeypatch, kind, settled_faces):
    monkeypatch.setattr("famtag.services.grouping.sorting.SETTLED_FACES", settled_faces)
    album.add("a.jpg", *COUPLE, taken=at(0))
    album.add("other day.jpg", *COUPLE, taken="2020-07-01T10:00:00")
    album.scan()
    before = proposed()
    assert before and support(album) == [2, 2]
    for number in range(1, 7):
        if kind == "burst":
            album.add(f"{number}.jpg", *COUPLE, taken=at(3 * number))
        else:
            copy(album, "a.jpg", f"{number}.dng", **{"taken": at(0)} if kind == "raw" else {})
    album.scan()
    assert ([one.faces for one in listings.people()], support(album), proposed()) == ([8, 8], [2, 2], before)


@pytest.mark.parametrize(
    "details",
    [
        [{"taken": at(0)}, {"taken": at(60)}],
        [{"taken": "2003-01-01T00:00:00"}] * 2,
        [{"taken": "1956-07-01T12:00:00"}] * 2,
        [{"taken": at(0), "scanned": True}, {"taken": at(1), "scanned": True}],
        [{}, {}],
    ],
    ids=["a minute apart", "typed day", "typed for prints", "sheet-fed scanner", "undated"],
)
def test_other_photos_count(album, details):
    for number, own in enumerate(details):
        album.add(f"{number}.jpg", *COUPLE, **own)
    album.scan()
    assert support(album) == [2, 2]


def test_a_stranger_photographed_in_the_same_second_is_no_repeat(album):
    for name in COUPLE:
        album.add(f"{name}.jpg", name, taken=at(0))
    assert (album.scan().people, support(album)) == (2, [1, 1])


def test_a_decision_about_a_repeat_stands(album):
    album.add("a.jpg", "anna", taken=at(0))
    copy(album, "a.jpg", "b.jpg", taken=at(0))
    album.scan()
    face_edits.split(album.face("b.jpg").id)
    copy(album, "a.jpg", "c.jpg", taken=at(0))
    album.scan()
    assert album.face("a.jpg").person != album.face("b.jpg").person
    assert support(album) == [1, 1]


def test_when_the_original_goes_one_of_its_repeats_takes_its_place(album):
    for number in range(3):
        album.add(f"{number}.jpg", "anna", taken=at(number))
    album.scan()
    forget(album.folder / "0.jpg")
    album.scan()
    assert ([one.faces for one in listings.people()], support(album)) == ([2], [1])


def test_someone_known_from_one_long_burst_has_a_profile(album, monkeypatch):
    monkeypatch.setattr("famtag.store.family.traits.SAMPLED", 0)
    for number in range(3):
        album.add(f"{number}.jpg", "anna", taken=at(number))
    album.scan()
    assert support(album) == [1]
