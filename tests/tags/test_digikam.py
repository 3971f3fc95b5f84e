import sqlite3
from contextlib import closing

import pytest

import famtag
from tests.tags.conftest import packet

SCHEMA = """
CREATE TABLE AlbumRoots (id INTEGER PRIMARY KEY, identifier TEXT, specificPath TEXT);
CREATE TABLE Albums (id INTEGER PRIMARY KEY, albumRoot INTEGER, relativePath TEXT);
CREATE TABLE Images (id INTEGER PRIMARY KEY, album INTEGER, name TEXT, status INTEGER, fileSize INTEGER);
CREATE TABLE ImageInformation (imageid INTEGER PRIMARY KEY, orientation INTEGER, width INTEGER, height INTEGER);
CREATE TABLE Tags (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE TagProperties (tagid INTEGER, property TEXT, value TEXT);
CREATE TABLE ImageTags (imageid INTEGER, tagid INTEGER);
CREATE TABLE ImageTagProperties (imageid INTEGER, tagid INTEGER, property TEXT, value TEXT);
INSERT INTO Tags VALUES (1, 'Anna'), (2, 'Bert'), (3, 'Cleo'), (4, 'Unbekannt'), (5, 'Holiday'), (6, 'Dora');
INSERT INTO TagProperties (tagid, property) VALUES
    (1, 'person'), (2, 'person'), (3, 'person'), (4, 'person'), (4, 'unknownPerson'), (6, 'person');
INSERT INTO Albums VALUES (1, 1, '/trip');
INSERT INTO ImageInformation VALUES (1, 6, 400, 300);
INSERT INTO ImageTags VALUES (1, 1), (1, 5), (1, 6);
INSERT INTO ImageTagProperties VALUES
    (1, 1, 'tagRegion', '<rect x="165" y="40" width="75" height="60"/>'),
    (1, 2, 'autodetectedFace', '<rect x="135" y="160" width="75" height="60"/>'),
    (1, 4, 'tagRegion', '<rect x="135" y="160" width="75" height="60"/>'),
    (1, 3, 'tagRegion', '<rect x="15" y="300" width="60" height="80"/>'),
    (2, 2, 'tagRegion', '<rect x="1" y="1" width="9" height="9"/>');
"""
IMPORTED = [("Cleo", "imported"), (None, "suggested"), ("Anna", "imported")]


@pytest.fixture
def digikam(album, tmp_path):
    """Held open, as digiKam would. Its collection is on a disk that is mounted elsewhere by now."""
    size = album.add("trip/a.jpg", "anna", "bert", orientation=6).stat().st_size
    album.add("other/a.jpg", "anna")
    album.scan()
    album.database = tmp_path / "odd ?# name" / "digikam4.db"
    album.database.parent.mkdir()
    with closing(sqlite3.connect(album.database, isolation_level=None)) as db:
        db.executescript(f"PRAGMA journal_mode = WAL; {SCHEMA}")
        db.execute("INSERT INTO AlbumRoots VALUES (1, 'volumeid:?uuid=12', '/Pictures')")
        db.execute("INSERT INTO Images VALUES (1, 1, 'a.jpg', 1, ?), (2, 1, 'unscanned.jpg', 1, 5)", (size,))
        yield db


def test_confirmed_faces_come_in_and_spread(album, digikam, famtag_cli):
    digikam.execute("BEGIN IMMEDIATE")
    result = famtag_cli("import", album.database, "--json").json
    assert (result["imported"], result["not_found"]) == (2, ["/Pictures/trip/unscanned.jpg"])
    assert album.names("trip/a.jpg") == IMPORTED
    assert album.face("trip/a.jpg").box == pytest.approx((0.05, 0.75, 0.25, 0.95))
    assert album.listed("trip/a.jpg").names == ["Cleo", "Anna", "Dora"]
    assert album.names("other/a.jpg") == [("Anna", "suggested")]
    assert "Named 0 faces" in famtag_cli("import", album.database).out


def test_the_database_is_left_exactly_as_it_was(album, digikam):
    digikam.close()
    before = {path: path.read_bytes() for path in album.database.parent.iterdir()}
    assert famtag.import_digikam(album.database).changed
    assert {path: path.read_bytes() for path in album.database.parent.iterdir()} == before


def test_a_second_import_does_nothing_and_the_first_can_be_undone(album, digikam):
    before = album.state()
    famtag.import_digikam(album.database)
    assert not famtag.import_digikam(album.database).changed
    famtag.undo()
    album.scan(again=True)
    assert album.state() == before
    famtag.import_digikam(album.database)
    assert album.names("trip/a.jpg") == IMPORTED


def test_corrections_follow_unless_the_name_was_set_here(album, digikam):
    famtag.import_digikam(album.database)
    famtag.name("Cleo", "Cleopatra")
    digikam.execute("UPDATE Tags SET name = name || ' Berg'")
    [conflict] = famtag.import_digikam(album.database).conflicts
    assert (conflict.tag, conflict.name) == ("Cleo Berg", "Cleopatra")
    assert album.listed("trip/a.jpg").names == ["Cleopatra", "Anna Berg", "Dora Berg"]
    digikam.executescript("DELETE FROM ImageTagProperties; DELETE FROM ImageTags")
    famtag.import_digikam(album.database)
    assert album.listed("trip/a.jpg").names == ["Cleopatra"]


def test_faces_that_are_in_a_sidecar_too_are_not_doubled(album, digikam):
    album.write("trip/a.jpg.xmp", packet("Anna", ("Cleo", (0.75, 0.75, 0.95, 0.95))))
    album.scan()
    famtag.import_digikam(album.database)
    assert album.names("trip/a.jpg") == IMPORTED


def test_a_file_of_another_size_counts_only_at_the_very_path(album, digikam):
    digikam.execute("UPDATE Images SET fileSize = 1")
    assert famtag.import_digikam(album.database).photos == 0
    volume = f"volumeid:?path={album.folder.as_posix().replace('/', '%2F')}&fileuuid=1"
    digikam.execute("UPDATE AlbumRoots SET identifier = ?, specificPath = '/'", (volume,))
    assert famtag.import_digikam(album.database).photos == 1


def test_another_database_or_a_damaged_one_is_a_clear_error(album, digikam):
    with pytest.raises(famtag.FamtagError, match="not the one with digiKam's tags"):
        famtag.import_digikam(album.library / "library.sqlite")
    digikam.close()
    album.database.write_bytes(album.database.read_bytes()[:5000])
    with pytest.raises(famtag.FamtagError, match="Cannot read"):
        famtag.import_digikam(album.database)


def test_undoing_the_import_does_not_lose_what_sidecars_have_said_since(album, digikam):
    famtag.import_digikam(album.database)
    album.write("other/a.xmp", packet("Anna"))
    album.scan()
    famtag.undo()
    album.scan()
    assert album.names("other/a.jpg") == [("Anna", "imported")]


def test_a_guess_that_digikam_has_read_from_our_sidecar_stays_a_guess(album, digikam):
    album.write("other/a.xmp", packet("Anna"))
    album.scan()
    for suggested in (True, False):  # digiKam keeps it even after famtag has taken it out again
        famtag.export_xmp(suggested=suggested)
        famtag.import_digikam(album.database)
        assert album.names("trip/a.jpg")[-1] == ("Anna", "suggested")
