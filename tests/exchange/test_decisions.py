"""`export csv` and `export json`, and reading them back."""

import csv
import json
import shutil
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from famtag.errors import FamtagError
from famtag.formats import decisions
from famtag.formats.decisions import COLUMNS, KINDS, Record, read_csv, read_json, write_csv, write_json
from famtag.media.opening import Unreadable
from famtag.services.editing import undo
from famtag.services.exchange.decisions_export import export_csv, export_json
from famtag.services.exchange.decisions_file import DecisionsFile
from famtag.services.exchange.gedcom_export import export_gedcom
from famtag.services.exchange.import_file import import_file
from famtag.services.family.relation_edits import relate
from famtag.services.people.face_edits import ignore, move, name, reject_face, split
from famtag.services.people.listings import faces, people
from famtag.services.people.person_edits import person
from famtag.services.people.photo_edits import add_face, photo
from famtag.store.tables import decided_tables
from tests.exchange.conftest import AWKWARD, any_name, decided, links, quick
from tests.library.conftest import ToyWorkers

FORMATS = {"csv": (write_csv, read_csv), "json": (write_json, read_json)}


@pytest.fixture
def busy(family, ged):
    """A library with a decision of every kind."""
    family.add("crowd.jpg", "dora", "emil", "bert", "stranger")
    family.scan()
    dora, emil, bert, stranger = family.faces("crowd.jpg")
    for who, called in ((family.anna, "=1+1"), (family.bert, "Bert Berg"), (emil.id, "Bert Berg")):
        name(who, called)
    person(family.anna, born="1940-06", died="about 2000", gender="f", cover=family.face("anna2.jpg").id, twin=dora.id)
    reject_face(family.face("bert.jpg").id)
    ignore([bert.id, stranger.id])
    split(family.face("anna1.jpg").id)
    photo(family.folder / "trip", date="1970s", collage=True)
    photo(family.folder / "both.jpg", date="unknown")
    add_face(family.folder / "trip/view.jpg", (0.5, 0.5, 0.75, 0.875), person=family.cleo)
    relate(family.bert, "parent", family.cleo, nature="adoptive")
    relate(family.anna, "partner", family.bert)
    relate(family.anna, "partner", family.bert, remove=True)
    import_file(ged("I1 INDI|NAME Old /One/|BIRT|>DATE EST 1801", "I2 INDI", "F1 FAM|WIFE @I1@|CHIL @I2@|>_MREL Step"))
    return family


def portable(album, library):
    """Every row of every decided table, with what its ids stand for in their place."""
    album.library, own = library, album.library
    photos = dict(album.sql("SELECT id, digest FROM photo"))
    faces = {
        row[0]: (photos[row[1]], *row[2:])
        for row in album.sql('SELECT id, photo_id, round("left", 4), manual FROM face')
    }
    uids = set(album.sql("SELECT person_id, '_UID', uid FROM person_uid"))
    album.library, tables = own, decided(library)
    tables["identifier"] |= uids
    tables["label"] = {row for row in tables["label"] if row[2] != "suggested"}
    tables["ignored"] = {(row[0], None, None) if row[2] == "suggested" else row for row in tables["ignored"]}
    who = {row[0]: row[2] for row in tables["identifier"] if row[1] == "_UID"}
    tables["person"] = {(who[row[0]], *row[1:]) for row in tables["person"] if row[0] in who}
    meanings = {"photo": photos, "face": faces, "person": who}
    for table in decided_tables():
        columns = [next((meanings[key.column.table.name] for key in one.foreign_keys), {}) for one in table.c]
        tables[table.name] = {
            tuple(meaning.get(value, value) for meaning, value in zip(columns, row, strict=True))
            for row in tables[table.name]
        }
    return tables


def test_every_decided_table_comes_back_though_the_photos_have_moved(busy, tmp_path, library):
    file, fresh = export_csv(tmp_path).path, tmp_path / "fresh"
    before = portable(busy, library)
    assert [table for table, rows in before.items() if not rows] == []
    assert not import_file(file).changed

    busy.scan(shutil.move(busy.folder, tmp_path / "moved"), library=fresh)
    untouched = decided(fresh)
    result = import_file(file, library=fresh)
    assert (result.waiting, result.conflicts) == ([], [])
    assert portable(busy, fresh) == before
    assert not import_file(file, library=fresh).changed
    undo(library=fresh)
    assert {table: rows for table, rows in decided(fresh).items() if table not in ("person", "label")} == {
        table: rows for table, rows in untouched.items() if table not in ("person", "label")
    }
    assert not any(one.name for one in people(library=fresh))


def test_importing_before_the_scan_says_so_and_the_second_import_completes_it(busy, tmp_path, library, famtag_cli):
    file, fresh = export_json(tmp_path).path, tmp_path / "fresh"
    run = famtag_cli("import", file, "--library", fresh, "--json")
    assert len(run.json["waiting"]) == 7
    assert "import it again" in run.err
    assert links(fresh) == links()
    with pytest.raises(FamtagError, match="does not have yet"):
        export_json(file, library=fresh)
    busy.scan(library=fresh)
    assert import_file(file, library=fresh).waiting == []
    assert portable(busy, fresh) == portable(busy, library)
    assert export_json(file, library=fresh).path == file


def test_a_face_that_another_pack_misses_is_added(family, tmp_path):
    name(family.cleo, "Cleo")
    file, fresh = export_csv(tmp_path).path, tmp_path / "fresh"
    family.misses = {"cleo"}
    family.scan(library=fresh, models="builtin")
    import_file(file, library=fresh)
    assert [(one.box, one.source) for one in faces("Cleo", library=fresh)] == [(faces("Cleo")[0].box, "user")]


def test_a_photo_that_cannot_be_read_waits_and_stops_no_other_decision(family, tmp_path, monkeypatch):
    def locked(_workers, path, *_):
        raise Unreadable(path, "cannot be read: Permission denied", transient=True)

    name(family.anna, "Anna")
    name(family.cleo, "Cleo")
    file, fresh = export_csv(tmp_path).path, tmp_path / "fresh"
    family.misses = {"cleo"}
    family.scan(library=fresh, models="builtin")
    monkeypatch.setattr(ToyWorkers, "faces_at", locked)
    result = import_file(file, library=fresh)
    assert (result.faces, result.waiting) == (len(faces("Anna")), [faces("Cleo")[0].photo])


def test_new_photos_of_a_person_become_suggestions_for_them(family, tmp_path):
    name(family.anna, "Anna")
    file, fresh = export_csv(tmp_path).path, tmp_path / "fresh"
    family.add("later.jpg", "anna")
    family.scan(library=fresh)
    import_file(file, library=fresh)
    assert [(one.faces, one.suggested) for one in people(library=fresh) if one.name] == [(5, 1)]


def test_a_photo_with_new_bytes_is_found_at_its_path_if_its_faces_are(family, tmp_path):
    name(family.anna, "Anna")
    file, fresh = export_csv(tmp_path).path, tmp_path / "fresh"
    family.change("anna1.jpg")
    family.write("anna2.jpg", {"faces": [{"who": "dora", "shot": 0, "box": [0.5, 0.5, 0.7, 0.7]}]})
    family.scan(library=fresh)
    result = import_file(file, library=fresh)
    assert (result.faces, result.waiting) == (3, [str(family.folder / "anna2.jpg")])


def test_an_old_export_takes_back_no_later_decision(family, tmp_path, library):
    name(family.anna, "Anna")
    photo(family.folder / "anna1.jpg", date=1961)
    file = export_json(tmp_path).path
    name("Anna", "Anne")
    move(family.face("anna2.jpg").id, family.cleo)
    ignore(family.face("anna1.jpg").id)
    photo(family.folder / "anna1.jpg", date=1962)
    before = decided(library)
    assert len(import_file(file).conflicts) == 4
    assert decided(library) == before


def test_a_tree_exported_from_the_old_library_is_known_to_the_new(family, tmp_path):
    relate(family.anna, "parent", family.cleo)
    old, fresh = export_gedcom(tmp_path), tmp_path / "fresh"
    import_file(export_json(tmp_path).path, library=fresh)
    assert import_file(old.path, library=fresh).added == 0


def test_a_file_that_is_not_ours_is_never_replaced(family, tmp_path, famtag_cli):
    for kind, content in (("csv", "kind,person\nbudget,me\n"), ("json", '{"budget": 1}')):
        (file := tmp_path / f"mine.{kind}").write_text(content)
        assert famtag_cli("export", kind, file).code == 1
        assert file.read_text() == content
        for _ in range(2):
            assert famtag_cli("export", kind, tmp_path / f"new.{kind}", "--json").json["people"] == 0


@quick
@pytest.mark.parametrize("kind", FORMATS)
@given(called=st.sampled_from(AWKWARD) | any_name)
def test_any_name_comes_back_and_is_no_formula(tmp_path, kind, called):
    write, read = FORMATS[kind]
    (file := tmp_path / "file").write_bytes(write(records := [Record("person", "p1", called)]))
    assert read(file) == records
    if kind == "csv":
        with file.open(encoding="utf-8-sig", newline="") as text:
            assert not any(cell.startswith(tuple("=+-@\t\r")) for row in csv.reader(text) for cell in row)


@pytest.mark.parametrize("born", ["'1950-06-17", "17.06.1950", "6/17/1950", "17/06/1950", "1950-06-17 00:00:00"])
def test_a_table_as_spreadsheets_save_it(tmp_path, born):
    text = f"\ufeffsep=;\r\nOur family\r\n\r\nName ;Kind;Person;Born;Notes\r\n Zoë ;Person;P1;{born};hi\r\n;;;;\r\n"
    (file := tmp_path / "saved.csv").write_bytes(text.encode())
    assert read_csv(file) == [Record("person", "p1", "Zoë", born="1950-06-17")]


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        ("csv", "kind,person,born\nperson,p1,1/2/1950", "line 2: 1/2/1950 may have its day or its month first"),
        ("csv", "kind,person,relation,other\nperson,p1\nrelation,p1,parent,p2", "line 3: The file has no person 'p2'"),
        ("csv", "kind,person,name\nperson,p1,A\nperson,p1,B", "p1 is in the file twice"),
        ("csv", "kind,person,name\nperson,p1,Berg, Anna", "more cells"),
        ("csv", "a,b,rel\nx.jpg,y.jpg,FD", "no header"),
        ("json", '{"famtag": 1, "faces": [{"digest": "x", "box": [0, 0, 1, 1]}]}', "entry 1 of faces: Cannot read 'x'"),
        ("json", '{"famtag": 1, "people": [{"person": "p1", "name": "\\ud800"}]}', "as its name"),
        ("json", '{"famtag": 1, "peeple": []}', "peeple"),
        ("json", '{"famtag": 2}', "format 2"),
        ("json", '{"famtag": 1, "people": [', "not valid JSON"),
        ("json", '{"title": "a.jpg"}', "not from `famtag export json`"),
        pytest.param("json", "[" * 100_000, "nested", id="deep"),
        pytest.param("json", "[" * 200_001, "larger than", id="large"),
        ("xlsx", "PK\x03\x04", "workbook"),
        ("jpg", "a photo", "Cannot import"),
    ],
)
def test_a_bad_file_names_the_cause_and_makes_no_library(tmp_path, library, monkeypatch, suffix, content, cause):
    monkeypatch.setattr(decisions, "LARGEST", 200_000)
    (file := tmp_path / f"bad.{suffix}").write_text(content)
    with pytest.raises(FamtagError, match=cause):
        import_file(file)
    assert not library.exists()


PLAUSIBLE = st.sampled_from(
    [*KINDS, "p1", "p2", "1", "3", "yes", "parent", "birth step", "_UID", "0 0 1 1", "sha256:" + "0" * 64, "1950", ""]
)
VALUE = st.recursive(PLAUSIBLE | st.text() | st.floats() | st.integers() | st.none(), st.lists, max_leaves=4)


@settings(quick, max_examples=100)
@given(kind=st.sampled_from(list(KINDS.values())), data=st.data())
def test_no_file_gives_a_traceback(tmp_path, kind, data):
    entry = {column: data.draw(PLAUSIBLE | VALUE) for column in kind.columns}
    content = {"famtag": 1, kind.plural: [entry], "people": [{"person": "p1"}]}
    (tmp_path / "json").write_text(json.dumps(content))
    row = ",".join(data.draw(st.lists(PLAUSIBLE | st.text(), max_size=8)))
    (tmp_path / "csv").write_text(",".join(COLUMNS) + f"\nperson,p1\n{row}", "utf-8")
    for suffix, (_, read) in FORMATS.items():
        with suppress(FamtagError):
            assert DecisionsFile(read(tmp_path / suffix)).people
