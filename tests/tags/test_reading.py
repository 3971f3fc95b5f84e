import json
import shutil

import pytest

import famtag
from famtag.formats.frames import to_upright
from tests.tags.conftest import EMPTY_PLACE, PLACES, packet, picasa_face

ANNA, BERT, CLEO = (("Anna", "imported"), ("Bert", "imported"), ("Cleo", "imported"))
NOBODY = (None, "suggested")


def ini(name, *contacts, names=""):
    faces = ";".join(picasa_face(box, contact) for box, contact in zip(PLACES, contacts, strict=False))
    return f"[{name}]\r\nfaces={faces}\r\n[Contacts2]\r\n{names}\r\n"


@pytest.fixture
def tagged(album):
    album.add("a.jpg", "anna", "bert")
    album.add("b.jpg", "anna")
    album.write("a.jpg.xmp", packet("Anna", "Bert"))
    assert album.scan().imported == 2
    album.analysed.clear()
    return album


def test_a_region_joins_its_face_and_the_name_spreads_as_a_suggestion(tagged):
    assert tagged.names("a.jpg") == [ANNA, BERT]
    assert tagged.names("b.jpg") == [("Anna", "suggested")]
    assert [one.name for one in famtag.people()] == ["Anna", "Bert"]


def test_one_face_in_every_source_is_one_face(album):
    album.add("a.jpg", "anna", xmp=packet("Anna", ("Bert", EMPTY_PLACE)))
    for name in ("a.jpg.xmp", "a.XMP"):
        album.write(name, packet("Anna", ("Bert", EMPTY_PLACE), ("Bert", EMPTY_PLACE)))
    album.write(".picasa.ini", f"[a.jpg]\nfaces={picasa_face(EMPTY_PLACE, 'b')}\n[Contacts2]\nb=Bert;;")
    shutil.copytree(album.folder, album.folder.with_name("copy"))
    for again in (False, True):
        album.scan(album.folder.parent, again=again)
        assert album.names("a.jpg") == [ANNA, BERT]
    assert album.face("a.jpg", 1).box == pytest.approx(EMPTY_PLACE)
    assert album.sql("SELECT count(*) FROM embedding") == [(2,)]


def test_a_face_that_the_detector_finds_later_is_the_one_that_was_tagged(album):
    album.misses.add("anna")
    album.add("a.jpg", "anna", xmp=packet("Anna"))
    album.scan()
    album.misses.clear()
    album.scan(again=True)
    assert album.names("a.jpg") == [ANNA]


def test_a_region_with_no_usable_name_makes_neither_face_nor_person(album):
    album.add("a.jpg", xmp=packet("", "Unknown", "412"))
    result = album.scan()
    assert (result.faces, result.people) == (0, 0)
    assert ["412 would be read as an id" in one.reason for one in result.conflicts] == [True]


def test_after_a_crop_only_regions_on_detected_faces_hold(album):
    album.add("a.jpg", "anna", xmp=packet("Anna", ("Bert", EMPTY_PLACE), size=(900, 300)))
    album.scan()
    assert album.names("a.jpg") == [ANNA]
    assert album.listed("a.jpg").names == ["Anna", "Bert"]


def test_a_tag_goes_to_the_person_of_that_name_or_names_the_one_it_is_on(album):
    for name in ("a.jpg", "b.jpg"):
        album.add(name, "anna", "bert")
    album.scan()
    anna, bert = (face.person for face in album.faces("a.jpg"))
    famtag.name(anna, "ANNA")
    album.add("c.jpg", "anna as a child", xmp=packet("Anna"))
    album.write("b.xmp", packet("Anna", "Bert"))
    assert not album.scan().conflicts
    assert album.face("c.jpg").person == anna
    assert [(face.person, face.source) for face in album.faces("b.jpg")] == [(anna, "user"), (bert, "imported")]
    assert album.names("a.jpg")[1] == ("Bert", "suggested")


def test_a_name_that_two_people_have_is_reported_and_not_guessed(album):
    album.add("a.jpg", "elder", "younger")
    album.scan()
    for face in album.faces("a.jpg"):
        famtag.name(face.id, "John")
    album.add("b.jpg", "third", xmp=packet("John"))
    [conflict] = album.scan().conflicts
    assert "could be p1 or p2" in conflict.reason
    assert album.names("b.jpg") == [NOBODY]


def test_an_unchanged_rescan_opens_neither_sidecar_nor_photo(tagged, monkeypatch):
    tagged.write(".picasa.ini", ini("b.jpg", "1", names="1=Anna;;"))
    tagged.write("b.jpg.json", "{")
    tagged.scan()
    for name in ("tagging.sources.read_file", "tagging.reading.read_embedded"):
        monkeypatch.setattr(f"famtag.services.{name}", lambda path: pytest.fail(f"opened {path}"))
    tagged.add("untagged/c.jpg", "cleo")
    assert [one.reason for one in tagged.scan().skipped] == ["tags not read: not valid JSON at line 1"]
    assert tagged.analysed == ["c.jpg"]


def test_photos_from_before_tags_were_read_get_them_without_analysis(album):
    album.add("a.jpg", "anna", xmp=packet("Anna"))
    album.scan()
    for statement in ("DELETE FROM reading", "DELETE FROM tag", "DELETE FROM person"):
        album.sql(statement)
    assert album.scan().analysed == 0
    assert album.names("a.jpg") == [ANNA]


def test_a_scan_that_is_stopped_before_the_tags_reads_them_next_time(album):
    def stop(stage, *_):
        if stage == "Analysing photos" and album.analysed:
            raise KeyboardInterrupt

    album.add("a.jpg", "anna", xmp=packet("Anna"))
    with pytest.raises(KeyboardInterrupt):
        album.scan(progress=stop)
    assert album.scan().analysed == 0
    assert album.names("a.jpg") == [ANNA]


# Changes at the source


def test_someone_renamed_at_the_source_keeps_their_id_and_relations(tagged):
    anna = tagged.face("a.jpg").person
    famtag.person(anna, born=1920)
    tagged.edit("a.jpg.xmp", "Anna", "Anne")
    result = tagged.scan()
    assert (result.conflicts, result.analysed) == ([], 0)
    assert [(one.id, one.born) for one in famtag.people() if one.name.startswith("Ann")] == [(anna, "1920")]
    assert tagged.names("b.jpg") == [("Anne", "suggested")]


def test_a_rename_across_many_batches_is_one_rename(album, monkeypatch):
    monkeypatch.setattr("famtag.services.tagging.reading.BATCH_FILES", 2)
    for number in range(5):
        album.add(f"{number}.jpg", "anna")
    faces = "".join(f"[{number}.jpg]\nfaces={picasa_face(PLACES[0], 'a')}\n" for number in range(5))
    for name in ("anna", "Anna", "Anne"):
        album.write(".picasa.ini", f"{faces}[Contacts2]\na={name};;")
        album.scan()
        assert [(one.id, one.name, one.faces, one.suggested) for one in famtag.people()] == [("p1", name, 5, 0)]


def test_one_corrected_tag_moves_only_its_face(tagged):
    tagged.write("b.jpg.xmp", packet("Anna"))
    tagged.scan()
    tagged.write("a.jpg.xmp", packet("Bert", "Cleo"))
    tagged.scan()
    assert (tagged.names("a.jpg"), tagged.names("b.jpg")) == ([BERT, CLEO], [ANNA])


@pytest.mark.parametrize("copies", [1, 2])
def test_a_correction_inside_the_photo_follows(album, copies):
    path = album.add("a.jpg", "anna", xmp=packet("Anna"))
    if copies > 1:
        shutil.copy(path, path.with_name("copy.jpg"))
    album.scan()
    album.change("a.jpg", xmp=packet("Anne"))
    assert not album.scan().conflicts
    assert album.names("a.jpg") == [("Anne", "imported")]


def test_a_removed_tag_takes_its_name_and_its_own_face_along(album):
    album.add("a.jpg", "anna", "bert")
    album.write("a.jpg.xmp", packet("Anna", "Bert", ("Cleo", EMPTY_PLACE)))
    album.scan()
    album.write("a.jpg.xmp", packet("Anna"))
    album.scan()
    assert album.names("a.jpg") == [ANNA, NOBODY]
    assert {one.name for one in famtag.people()} == {"Anna", None}


@pytest.mark.parametrize("damage", [None, b"<x:xmpmeta"])
def test_names_stay_while_a_sidecar_is_missing_or_damaged(tagged, damage):
    if damage is None:
        (tagged.folder / "a.jpg.xmp").unlink()
    else:
        tagged.write("a.jpg.xmp", damage)
    assert len(tagged.scan().skipped) == (damage is not None)
    assert tagged.names("a.jpg") == [ANNA, BERT]
    tagged.write("a.jpg.xmp", packet("Anna", "Cleo"))
    assert not tagged.scan().skipped
    assert tagged.names("a.jpg") == [ANNA, CLEO]


def test_names_stay_when_a_program_strips_the_photo(album):
    album.add("a.jpg", "anna", xmp=packet("Anna"))
    album.scan()
    album.change("a.jpg")
    album.scan()
    assert album.names("a.jpg") == [ANNA]


def test_a_correction_follows_after_a_move(tagged):
    moved = tagged.folder / "moved"
    moved.mkdir()
    for name in ("a.jpg", "a.jpg.xmp"):
        (tagged.folder / name).rename(moved / name)
    tagged.edit("moved/a.jpg.xmp", "Bert", "Cleo")
    assert not tagged.scan().conflicts
    assert tagged.names("moved/a.jpg") == [ANNA, CLEO]


def test_a_sidecar_replaces_the_regions_inside_unless_it_has_none(album):
    for name in ("a.jpg", "b.jpg"):
        album.add(name, name, xmp=packet("Anna", ("Bert", EMPTY_PLACE)))
    album.write("a.jpg.xmp", packet("Cleo"))
    album.write("b.jpg.xmp", packet(more="<xmp:Rating>3</xmp:Rating>"))
    album.scan()
    assert (album.names("a.jpg"), album.names("b.jpg")) == ([CLEO], [ANNA, BERT])


# What was decided here


EDITS = {
    "rename": lambda face: famtag.name(face, "Anna Berg"),
    "merge": lambda face: famtag.merge(face, "Bert"),
    "move": lambda face: famtag.move(face, "Bert"),
    "split": lambda face: famtag.split(face),
    "ignore": lambda face: famtag.ignore(face),
    "clear": lambda face: famtag.person(face, clear="name"),
    "reject": lambda face: famtag.reject_face(face),
    "forget": lambda _: famtag.forget("Anna"),
    "undo": lambda face: (famtag.move(face, "Bert"), famtag.undo()),
}


@pytest.mark.parametrize("edit", EDITS)
def test_no_scan_reverts_an_edit(tagged, edit):
    face = tagged.face("a.jpg").id
    EDITS[edit](face)
    famtag.regroup()
    before = tagged.state()
    tagged.edit("a.jpg.xmp", "<r:Bag>", "<r:Bag> ")
    assert not tagged.scan().conflicts
    assert not tagged.scan(again=True).conflicts
    assert tagged.state() == before


@pytest.mark.parametrize("edit", ["rename", "move", "ignore"])
def test_famtag_wins_over_a_correction_and_says_so(tagged, edit, famtag_cli):
    face = tagged.face("a.jpg").id
    EDITS[edit](face)
    before = tagged.names("a.jpg")
    tagged.edit("a.jpg.xmp", "Anna", "Cleo")
    assert f"a.jpg, face {face}: Its tag says Cleo, but" in famtag_cli("scan").out
    assert tagged.names("a.jpg") == before
    assert "Cleo" not in [one.name for one in famtag.people()]


@pytest.mark.parametrize("edit", ["rename", "merge"])
def test_a_new_photo_with_the_old_name_goes_to_the_same_person(tagged, edit):
    EDITS[edit](tagged.face("a.jpg").id)
    tagged.add("c.jpg", "anna as a child", xmp=packet("Anna"))
    tagged.scan()
    assert tagged.face("c.jpg").person == tagged.face("a.jpg").person


def test_a_forgotten_name_is_not_kept_and_does_not_return(tagged):
    tagged.write("b.jpg.json", json.dumps({"people": [{"name": "anna"}]}))
    tagged.scan()
    famtag.forget("Anna")
    tagged.add("c.jpg", "anna", xmp=packet("Anna"))
    tagged.scan(again=True)
    assert tagged.names("c.jpg") == [NOBODY]
    assert all(b"anna" not in path.read_bytes().lower() for path in tagged.library.glob("library.sqlite*"))


def test_a_name_that_is_on_no_face_can_be_forgotten(tagged):
    tagged.write("b.jpg.json", json.dumps({"people": [{"name": "Zebedee"}]}))
    tagged.scan()
    assert "Zebedee" in tagged.listed("b.jpg").names
    assert famtag.forget("zebedee").person == "Zebedee"
    tagged.scan(again=True)
    assert all(b"zebedee" not in path.read_bytes().lower() for path in tagged.library.glob("library.sqlite*"))


# Orientation and dates


def test_a_sidecar_turns_the_photo_until_it_goes_and_faces_keep_their_names(album):
    album.add("a.jpg", "anna")
    album.scan()
    face = album.face("a.jpg").id
    famtag.name(face, "Anna")
    sidecar = album.write("a.jpg.xmp", packet(more="<tiff:Orientation>6</tiff:Orientation>"))
    for box, width in (((0.55, 0.1, 0.8, 0.25), 300), (PLACES[0], 400)):
        assert (album.scan().analysed, album.scan().analysed) == (1, 0)
        assert [(one.id, one.name, one.box) for one in album.faces("a.jpg")] == [(face, "Anna", pytest.approx(box))]
        assert album.listed("a.jpg").width == famtag.show(face).photo.width == width
        sidecar.unlink(missing_ok=True)


def test_a_sidecar_that_two_photos_share_turns_neither(album):
    album.add("a.jpg", "anna")
    album.add("a.jpeg", "bert")
    album.write("a.xmp", packet(more="<tiff:Orientation>6</tiff:Orientation>"))
    album.scan()
    assert [one.width for one in famtag.photos()] == [400, 400]


def test_the_date_is_the_sidecars_then_the_photos_then_takeouts(album):
    takeout = json.dumps({"photoTakenTime": {"timestamp": "-86400"}, "people": [{"name": "Anna"}, {"name": "Cleo"}]})
    for name, taken in (("a.jpg", "2001:01:01 10:00:00"), ("b.jpg", "2002:02:02 10:00:00"), ("c.jpg", None)):
        album.add(name, "anna", taken=taken)
        album.write(f"{name}.json", takeout)
    sidecar = album.write(
        "a.xmp", packet(more="<exif:DateTimeOriginal>1950-05-05T05:05:05+02:00</exif:DateTimeOriginal>")
    )
    for again in (False, True):
        album.scan(again=again)
        assert [one.taken[:10] for one in famtag.photos()] == ["1950-05-05", "2002-02-02", "1969-12-31"]
    assert (album.listed("c.jpg").names, album.names("c.jpg")) == (["Anna", "Cleo"], [NOBODY])
    sidecar.unlink()
    album.scan()
    assert album.listed("a.jpg").taken == "2001-01-01T10:00:00"


def test_the_day_of_an_upload_is_no_evidence(album):
    album.add("a.jpg")
    album.write("a.jpg.json", json.dumps({key: {"timestamp": "86400"} for key in ("photoTakenTime", "creationTime")}))
    album.scan()
    assert (album.listed("a.jpg").taken, album.listed("a.jpg").date) == ("1970-01-02T00:00:00", None)


# Picasa


def test_picasa_names_come_from_the_folder_those_above_and_contacts_xml(album):
    album.add("trip/A.JPG", "anna", "bert", "cleo", orientation=3)
    album.write("trip/.picasa.ini", ini("a.jpg", "0a", "b", "c", names="a=Anna;;\r\nc=Old;;"))
    album.write("Picasa.ini", "[Contacts2]\nb=Bert;;")
    contacts = album.write("contacts.xml", '<contacts><contact id="000000000000000c" name="Cleo"/></contacts>')
    album.scan()
    assert album.names("trip/A.JPG") == [CLEO, BERT, ANNA]
    (album.folder / "Picasa.ini").unlink()
    album.write(contacts.name, contacts.read_text().replace("Cleo", "Clea"))
    album.scan()
    assert album.names("trip/A.JPG") == [("Clea", "imported"), BERT, ANNA]


def test_an_emptied_picasa_file_takes_no_name_back_but_a_removed_face_does(album):
    album.add("a.jpg", "anna")
    whole = ini("a.jpg", "a", names="a=Anna;;")
    for content, expected in ((whole, ANNA), ("", ANNA), (whole, ANNA), ("[Contacts2]\na=Anna;;", NOBODY)):
        album.write(".picasa.ini", content)
        album.scan()
        assert album.names("a.jpg") == [expected]


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_face_that_no_detector_finds_turns_with_the_photo(album, orientation):
    tags = packet("Anna", ("Dog", EMPTY_PLACE))
    album.add("a.jpg", "anna", xmp=tags)
    album.scan()
    dog = famtag.faces("Dog")[0].id
    album.change("a.jpg", xmp=tags, orientation=orientation)
    assert album.scan().photos == 1
    assert [(one.id, one.box) for one in famtag.faces("Dog")] == [
        (dog, pytest.approx(to_upright(EMPTY_PLACE, orientation)))
    ]


def test_a_takeout_file_with_a_cut_name_is_not_lent_to_another_photo(album):
    start = "x" * 50
    for end in ("1", "1-edited", "2"):
        album.add(f"{start}{end}.jpg")
    album.write(f"{start[:46]}.json", json.dumps({"title": f"{start}1.jpg", "people": [{"name": "Anna"}]}))
    album.scan()
    assert [album.listed(f"{start}{end}.jpg").names for end in ("1", "1-edited", "2")] == [["Anna"], ["Anna"], []]
