import shutil

import pytest

from famtag.errors import FamtagError
from famtag.services.editing import history
from famtag.services.people import listings
from famtag.services.people.face_edits import ignore, name
from famtag.services.scanning.scan import scan, use_pack
from famtag.services.upkeep.forget import forget
from famtag.store.opening import open_library


def on_disk(library):
    return b"".join(path.read_bytes() for path in library.rglob("*") if path.is_file())


def blobs_of(album, faces):
    query = "SELECT webp, vector FROM crop JOIN embedding USING (face_id) WHERE face_id = ?"
    return [blob for face in faces for blob in album.sql(query, face.id)[0]]


def test_a_forgotten_person_leaves_no_trace_on_disk(family, library):
    name(family.anna, "Annabel Earlier")
    name(family.anna, "Annabel Secret")
    name(family.bert, "Bertram")
    traces = [b"Annabel", *blobs_of(family, listings.faces(family.anna))]
    with open_library() as lib:  # held open, so that closing the last connection does not clear the log for us
        lib.backup_folder.mkdir()
        shutil.copy(library / "library.sqlite", lib.backup_folder)
        name(family.cleo, "Cleo")
        assert all(trace in on_disk(library) for trace in traces)
        assert forget("annabel secret").faces == 4
        assert [trace for trace in traces if trace in on_disk(library)] == []
    assert ([one.name for one in listings.people()], history()) == (["Bertram", "Cleo"], [])


def test_a_forgotten_person_does_not_return_from_the_same_photos(family):
    shutil.copy(family.folder / "both.jpg", family.folder / "copy.jpg")
    family.scan()
    forget(family.anna)
    family.change("anna1.jpg")
    family.change("trip/all.jpg")
    assert [step().faces for step in (scan, lambda: scan(again=True), lambda: use_pack("builtin"))] == [4] * 3
    family.change("copy.jpg")
    family.scan()
    assert [face.person for face in family.faces("copy.jpg")] == [family.bert]


def test_a_forgotten_folder_stays_out_until_it_is_scanned_by_name(family, library):
    trip = family.folder / "trip"
    traces = [b"/trip", *blobs_of(family, family.faces("trip/all.jpg"))]
    gone = forget(trip)
    assert (gone.photos, gone.faces, len(listings.people())) == (2, 3, 2)
    assert [trace for trace in traces if trace in on_disk(library)] == []
    for result in (scan(), family.scan()):
        assert (result.photos, [one.path for one in result.skipped]) == (4, [str(trip)])
    assert (family.scan(trip).photos, family.scan().skipped) == (6, [])


def test_a_photo_with_a_copy_elsewhere_outlives_the_folder(family):
    name(family.cleo, "Cleo")
    shutil.copy(family.folder / "trip/all.jpg", family.folder / "trip copy.jpg")
    family.scan()
    assert forget(family.folder / "trip").photos == 1
    assert [one.path for one in listings.photos("Cleo")] == [str(family.folder / "trip copy.jpg")]


def test_a_folder_that_is_gone_can_be_forgotten(family, famtag_cli):
    shutil.rmtree(family.folder)
    assert famtag_cli("forget", family.folder, "--json").json["photos"] == 6
    assert (listings.status().faces, listings.people(), listings.status().folders) == (0, [], [])


def test_forget_does_nothing_when_unsure(family, monkeypatch):
    monkeypatch.chdir(family.folder)
    name(family.anna, "Trip")
    for unclear in ("trip", "", "1", "nobody", "no/folder"):
        with pytest.raises(FamtagError):
            forget(unclear)
    assert forget("./trip", confirm=lambda planned: False) is None
    assert (listings.status().faces, len(history())) == (8, 1)


@pytest.mark.parametrize("has_copy", [False, True])
@pytest.mark.parametrize(("photo", "kept", "left"), [("both.jpg", 2, 1), ("both.jpg", 1, 0), ("anna1.jpg", 1, 0)])
def test_a_forgotten_person_does_not_return_from_a_cropped_photo(family, photo, kept, left, has_copy):
    if has_copy:
        shutil.copy(family.folder / photo, family.folder / "copy.jpg")
        family.scan()
    forget(family.anna)
    whole = family.read(photo)
    cropped = [face | {"box": [0.5 * at, 0.5, 0.5 * at + 0.4, 0.9]} for at, face in enumerate(whole["faces"][:kept])]
    family.change(photo, faces=cropped, width=2000)
    for again in (False, True):
        family.scan(again=again)
        assert [face.person for face in family.faces(photo)] == [family.bert] * left


def test_a_later_picture_under_the_name_of_a_forgotten_one_keeps_its_faces(family):
    forget(family.anna)
    family.add("anna1.jpg", "dora", taken="2001-01-01T00:00:00", width=2000)
    family.scan()
    assert len(family.faces("anna1.jpg")) == 1


def test_forgetting_someone_deletes_their_ignored_faces(family, library):
    name(family.anna, "Anna")
    traces = blobs_of(family, listings.faces("Anna"))
    ignore(["Anna", family.cleo])
    assert forget("Anna").faces == 4
    assert [trace for trace in traces if trace in on_disk(library)] == []
    assert (scan(again=True).faces, len(listings.faces(only="ignored"))) == (4, 1)


def test_a_forgotten_folder_stays_out_when_a_folder_above_it_is_renamed(family, library, monkeypatch):
    forget(family.folder / "trip")
    renamed = family.folder.rename(family.folder.with_name("renamed"))
    first = family.scan(renamed)
    with monkeypatch.context() as patch:
        patch.setattr("famtag.services.scanning.scan.digest_of_file", lambda _: pytest.fail("read again"))
        for result in (first, scan()):
            assert (result.photos, [one.path for one in result.skipped]) == (4, [str(renamed / "trip")])
    assert (family.analysed, b"/trip" in on_disk(library)) == ([], False)
    assert (family.scan(renamed / "trip").photos, scan().skipped) == (6, [])


def test_a_folder_that_was_only_skipped_can_be_forgotten(album, library):
    album.add("a.jpg", "anna")
    album.add("With Zebedee/b.jpg", "bert")
    album.scan(exclude="With *")
    assert b"Zebedee" in on_disk(library)
    assert forget(album.folder / "With Zebedee").photos == 0
    album.scan()
    assert b"Zebedee" not in on_disk(library)
