import os
import re
import shutil
import stat
from pathlib import Path

import pytest

import famtag
from famtag.formats import xmp
from famtag.formats.frames import to_upright
from famtag.formats.regions import mwg_entries
from tests.tags.conftest import EMPTY_PLACE, PLACES, packet

KEYWORDS = "<dc:subject><r:Bag><r:li>Holiday</r:li></r:Bag></dc:subject>"


def regions(tags):
    return [str(one.get("Name", "")) for one in tags["RegionInfo"].get("RegionList") or []]


@pytest.fixture
def named(album):
    """Anna and Bert are confirmed in a.jpg. Anna is suggested in b.jpg."""
    album.add("a.jpg", "anna", "bert")
    album.scan()
    for face, name in zip(album.faces("a.jpg"), ("Anna", "Bert"), strict=True):
        famtag.name(face.id, name)
    album.add("b.jpg", "anna")
    album.scan()
    album.sidecar = album.folder / "a.jpg.xmp"
    return album


def test_exiftool_reads_the_faces_in_every_orientation(album, exiftool):
    for orientation in range(1, 9):
        album.add(f"{orientation}.jpg", "anna", orientation=orientation)
    album.scan()
    famtag.name("p1", "Anna <&> a/b")
    photos = album.files()
    written = famtag.export_xmp().written
    assert len(written) == 8
    assert photos.items() <= album.files().items()
    for tags in exiftool(*written):
        assert "Warning" not in tags
        assert tags["RegionInfo"] == {
            "AppliedToDimensions": {"W": 400, "H": 300, "Unit": "pixel"},
            "RegionList": [
                {
                    "Name": "Anna <&> a/b",
                    "Type": "Face",
                    "Area": {"X": 0.175, "Y": 0.325, "W": 0.15, "H": 0.25, "Unit": "normalized"},
                }
            ],
        }
        assert tags["RegionInfoMP"]["Regions"][0]["Rectangle"] == "0.100000, 0.200000, 0.150000, 0.250000"
        assert [tags[key] for key in ("Subject", "HierarchicalSubject", "TagsList")] == [
            ["Anna <&> a/b"],
            ["People|Anna <&> a\\b"],
            ["People/Anna <&> a\\b"],
        ]


def test_a_dry_run_writes_nothing_and_neither_does_a_second_export(named, famtag_cli):
    before = named.files(), named.sql("SELECT * FROM tag")
    planned = famtag_cli("export", "xmp", "--dry-run", "--json").json
    assert (named.files(), named.sql("SELECT * FROM tag")) == before
    assert planned["written"] == [str(named.sidecar)]
    assert "Left out 1 suggested face" in famtag_cli("export", "xmp").out
    files, state = named.files(), named.state()
    for _ in range(2):
        assert (famtag.export_xmp().unchanged, named.files()) == (1, files)
        result = named.scan()
        assert (result.imported, result.conflicts, named.state()) == (0, [], state)


def test_only_the_given_folder_is_exported(named):
    assert famtag.export_xmp(named.folder / "b.jpg", suggested=True).written == [str(named.folder / "b.jpg.xmp")]
    with pytest.raises(famtag.FamtagError, match="has no photo"):
        famtag.export_xmp(named.folder / "elsewhere")


@pytest.mark.parametrize("rescan", [False, True])
def test_a_rename_and_a_removal_are_carried_out(named, exiftool, rescan):
    named.write("a.jpg.xmp", packet(("Dog", EMPTY_PLACE), more=KEYWORDS + "<other:Note>mine</other:Note>"))
    famtag.export_xmp()
    famtag.name("Anna", "Anne")
    famtag.reject_face(named.face("a.jpg", 1).id)
    if rescan:
        assert not named.scan().conflicts
    assert not famtag.export_xmp().conflicts
    [tags] = exiftool(named.sidecar)
    assert (regions(tags), tags["Note"]) == (["Dog", "Anne"], "mine")
    assert set(tags["TagsList"]) - {"People/Dog"} == {"Holiday", "People/Anne"}
    assert not re.search("Anna|Bert", named.sidecar.read_text())


def test_a_forgotten_person_leaves_the_sidecars(named):
    famtag.export_xmp()
    for name in ("Anna", "Bert"):
        famtag.forget(name)
        famtag.export_xmp()
        assert name not in named.sidecar.read_text()


def test_a_face_whose_adding_was_undone_does_not_return_from_the_sidecar(named):
    famtag.add_face(named.folder / "b.jpg", EMPTY_PLACE, person="Bert")
    famtag.export_xmp()
    famtag.undo()
    named.scan()
    assert len(named.faces("b.jpg")) == 1
    famtag.export_xmp()
    assert "Bert" not in (named.folder / "b.jpg.xmp").read_text()


OUTSIDE_EDITS = {
    "rename": lambda text: text.replace("<mwg-rs:Name>Anna", "<mwg-rs:Name>Annie"),
    "rename everywhere": lambda text: text.replace("Anna", "Annie"),
    "swap": lambda text: re.sub("(?<=Name>)(Anna|Bert)", lambda name: {"Anna": "Bert", "Bert": "Anna"}[name[0]], text),
    "remove": lambda text: re.sub(r"<rdf:li [^>]*>\s*<mwg-rs:Name>Anna.*?</rdf:li>", "", text, flags=re.DOTALL),
    "write anew": lambda _: packet(("Bert", PLACES[1])).decode(),
}


@pytest.mark.parametrize("edit", OUTSIDE_EDITS)
def test_a_newer_outside_edit_is_never_reverted(named, edit):
    famtag.export_xmp()
    named.write("a.jpg.xmp", OUTSIDE_EDITS[edit](named.sidecar.read_text()))
    before = re.findall(r":Name>(\w+)", named.sidecar.read_text())
    assert before != ["Anna", "Bert"]
    for step in (famtag.export_xmp, named.scan, famtag.export_xmp):
        assert step().conflicts
        assert re.findall(r":Name>(\w+)", named.sidecar.read_text()) == before
    assert named.names("a.jpg") == [("Anna", "user"), ("Bert", "user")]


def test_a_keyword_that_was_removed_outside_stays_out(named, exiftool):
    famtag.export_xmp()
    exiftool("-xmp-dc:subject-=Anna", named.sidecar)
    assert not famtag.export_xmp().written


def test_another_programs_tag_is_reported_and_left(album):
    album.add("a.jpg", "anna")
    sidecar = album.write("a.xmp", packet("Anna"))
    album.scan()
    famtag.name("Anna", "Anne")
    [conflict] = famtag.export_xmp().conflicts
    assert (conflict.tag, conflict.name, sidecar.read_bytes()) == ("Anna", "Anne", packet("Anna"))


def test_a_new_sidecar_starts_from_the_photo_and_changes_nothing_here(album, exiftool, tmp_path):
    more = "<xmp:Rating>4</xmp:Rating><tiff:Orientation>8</tiff:Orientation><xmp:CreateDate>2020</xmp:CreateDate>"
    inside = packet("Anna", "Bert", "", ("", EMPTY_PLACE), more=KEYWORDS + more)
    path = album.add("a.jpg", "anna", "bert", "cleo", xmp=inside, taken="1999:01:01 00:00:00")
    exiftool("-iptc:keywords=Sea", path)
    album.scan()
    famtag.name("Anna", "Anne")
    famtag.reject_face(album.face("a.jpg", 1).id)
    famtag.name(album.face("a.jpg", 2).id, "Cleo")
    [tags] = exiftool(*famtag.export_xmp().written)
    assert (sorted(regions(tags)[:-1]), regions(tags)[-1], tags["Rating"]) == (["Anne", "Cleo"], "", 4)
    assert tags["TagsList"] == ["Holiday", "Sea", "People/Anne", "People/Cleo"]
    state = album.state()
    assert (album.scan().conflicts, album.state(), famtag.export_xmp().written) == ([], state, [])
    album.scan(library=tmp_path / "fresh")
    assert [face.name for face in famtag.faces(library=tmp_path / "fresh")] == ["Anne", None, "Cleo"]


def test_our_sidecar_does_not_hide_later_work_inside_the_photo(album, exiftool):
    album.add("a.jpg", "anna", "bert", xmp=packet("Anna"))
    album.scan()
    famtag.export_xmp()
    album.change("a.jpg", xmp=packet("Anne", "Bert"))
    assert "changed since the last scan" in famtag.export_xmp().skipped[0].reason
    album.scan()
    assert album.names("a.jpg") == [("Anne", "imported"), ("Bert", "imported")]
    assert regions(*exiftool(*famtag.export_xmp().written)) == ["Anne", "Bert"]


def test_both_sidecar_names_and_all_copies_are_kept_current(named):
    shutil.copy(named.folder / "a.jpg", named.folder / "copy.jpg")
    for name in ("a.XMP", "a.jpg.xmp"):
        named.write(name, packet())
    named.scan()
    assert [Path(one).name for one in famtag.export_xmp().written] == ["a.jpg.xmp", "a.XMP", "copy.jpg.xmp"]
    famtag.name("Anna", "Anne")
    famtag.export_xmp()
    assert all("Anna" not in path.read_text() for path in named.folder.glob("*.[xX][mM][pP]"))


def test_a_deleted_sidecar_is_made_again(named):
    famtag.export_xmp()
    written = named.sidecar.read_bytes()
    named.sidecar.unlink()
    famtag.export_xmp()
    assert named.sidecar.read_bytes() == written


MARKS = {
    "both marks": "$^",
    "the record alone": "<mwg-rs:Description>.*?</mwg-rs:Description>",
    "the description alone": "<famtag:SuggestedFaces.*</famtag:SuggestedFaces>",
}


@pytest.mark.parametrize("marks", MARKS)
def test_suggestions_never_come_back_as_confirmed(named, marks, tmp_path):
    assert famtag.export_xmp(suggested=True).faces == 3
    sidecar = named.folder / "b.jpg.xmp"
    named.write(sidecar.name, re.sub(MARKS[marks], "", sidecar.read_text(), flags=re.DOTALL))
    for library, source in ((None, "user"), (tmp_path / "fresh", "imported")):
        named.scan(library=library)
        faces = [(face.name, face.source) for face in famtag.faces(library=library)]
        assert faces == [("Anna", source), ("Bert", source), ("Anna", "suggested")]


def test_a_suggestion_is_taken_out_again_or_confirmed(named, tmp_path):
    sidecar = named.folder / "b.jpg.xmp"
    famtag.export_xmp(suggested=True)
    assert not famtag.export_xmp(suggested=True).written
    famtag.export_xmp()
    assert "Anna" not in sidecar.read_text()
    famtag.export_xmp(suggested=True)
    famtag.accept("Anna")
    famtag.export_xmp()
    named.scan(library=tmp_path / "fresh")
    assert {face.source for face in famtag.faces(library=tmp_path / "fresh")} == {"imported"}


def test_the_command_for_lightroom_puts_the_faces_inside(named, exiftool, tmp_path):
    famtag.export_xmp(suggested=True)
    command = re.search(
        r"^exiftool (.*?) ~/Photos", (Path(__file__).parents[2] / "docs/tags.md").read_text(), re.M | re.S
    )
    exiftool(*command[1].replace("\\\n", "").split(), named.folder)
    for sidecar in named.folder.glob("*.xmp"):
        sidecar.unlink()
    named.scan(library=tmp_path / "fresh")
    faces = [(face.name, face.source) for face in famtag.faces(library=tmp_path / "fresh")]
    assert faces == [("Anna", "imported"), ("Bert", "imported"), ("Anna", "suggested")]


def test_a_turned_photo_is_written_in_the_stored_frame(album, tmp_path):
    album.add("a.jpg", "anna")
    album.write("a.xmp", packet(more="<tiff:Orientation>8</tiff:Orientation>"))
    album.scan()
    famtag.name("p1", "Anna")
    famtag.export_xmp()
    album.misses.add("anna")
    album.scan(library=tmp_path / "fresh")
    assert famtag.faces("Anna", library=tmp_path / "fresh")[0].box == pytest.approx(to_upright(PLACES[0], 8))


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b"<x:xmpmeta", "not well-formed"), (b"<html/>", "not XMP"), (packet("Cleo", size=(900, 300)), "cropped")],
)
def test_a_sidecar_that_cannot_be_merged_is_reported_and_left(named, content, reason):
    named.write("a.jpg.xmp", content)
    before = named.files()
    [skipped] = famtag.export_xmp().skipped
    assert (skipped.path, reason in skipped.reason, named.files()) == (str(named.sidecar), True, before)


@pytest.mark.skipif(os.name == "nt", reason="has no such permissions")
def test_what_is_read_only_is_reported_and_left_and_permissions_are_kept(named):
    named.write("a.jpg.xmp", packet())
    before = named.files()
    for path, mode in ((named.folder, 0o755), (named.sidecar, 0o664)):
        path.chmod(0o555)
        assert ["read-only" in one.reason for one in famtag.export_xmp().skipped] == [True]
        path.chmod(mode)
    assert named.files() == before
    assert famtag.export_xmp().written
    assert stat.S_IMODE(named.sidecar.stat().st_mode) == 0o664


@pytest.mark.parametrize("newcomer", ["a.jpeg", "a.dng"])
def test_a_sidecar_stays_its_photos_when_another_of_that_stem_arrives(named, newcomer, tmp_path):
    sidecar, fresh = named.write("a.xmp", packet()), tmp_path / "fresh"
    famtag.export_xmp()
    named.scan(library=fresh)
    named.add(newcomer, "cleo")
    assert not named.scan().conflicts
    named.scan(library=fresh)
    assert [face.name for face in famtag.faces(library=fresh) if face.source == "imported"] == ["Anna", "Bert"]
    famtag.name(named.face(newcomer).id, "Cleo")
    famtag.name("Anna", "Anne")
    famtag.export_xmp()
    assert sorted(re.findall(r":Name>(\w+)", sidecar.read_text())) == ["Anne", "Bert"]
    assert "Cleo" in (named.folder / f"{newcomer}.xmp").read_text()


def test_a_date_that_we_copied_does_not_hide_a_later_correction(album):
    dated = packet("Anna", more="<exif:DateTimeOriginal>2020-01-01T10:00:00</exif:DateTimeOriginal>")
    for name in ("a.jpg", "b.jpg"):
        album.add(name, "anna", xmp=dated)
    album.scan()
    famtag.export_xmp()
    album.change("a.jpg", xmp=packet("Anna"), taken="1970:01:01 10:00:00")
    album.edit("b.jpg.xmp", "Original>2020", "Original>1980")
    album.scan()
    assert [one.taken[:4] for one in famtag.photos()] == ["1970", "1980"]
    [sidecar] = famtag.export_xmp().written
    assert "2020-" not in Path(sidecar).read_text()


def test_a_region_that_was_removed_outside_does_not_return_from_inside_the_photo(album):
    album.add("a.jpg", "anna", "bert", xmp=packet("Anna", "Bert"))
    album.scan()
    [sidecar] = map(Path, famtag.export_xmp().written)
    edited = xmp.parse(sidecar.read_bytes())
    xmp.remove(next(node for node, region in mwg_entries(edited) if region.name == "Anna"))
    album.write(sidecar.name, xmp.to_bytes(edited))
    for _ in range(2):
        album.scan()
        famtag.export_xmp()
        assert [face.name for face in album.faces("a.jpg")] == [None, "Bert"]
        assert re.findall(r":Name>(\w+)", sidecar.read_text()) == ["Bert"]


def test_what_an_emptied_list_replaced_stays_replaced_when_we_add_to_it(album):
    album.add("a.jpg", "anna", "bert", xmp=packet("Anna"))
    album.write("a.xmp", re.sub(b"<r:li>.*</r:li>", b"", packet("Anna")))
    album.scan()
    famtag.name(album.face("a.jpg", 1).id, "Bert")
    famtag.export_xmp()
    album.scan()
    assert [face.name for face in album.faces("a.jpg")] == [None, "Bert"]


def test_a_list_that_was_removed_outside_is_not_copied_from_the_photo_again(album):
    album.add("a.jpg", "anna", xmp=packet("Anna"))
    album.scan()
    [sidecar] = map(Path, famtag.export_xmp().written)
    edited = xmp.parse(sidecar.read_bytes())
    for key in ("mwg-rs:Regions", "MP:RegionInfo"):
        xmp.delete(edited, key)
    album.write(sidecar.name, xmp.to_bytes(edited))
    result = famtag.export_xmp()
    assert (result.written, len(result.conflicts)) == ([], 1)
