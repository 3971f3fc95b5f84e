import shutil
import sqlite3
import stat
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.script import ScriptDirectory

from famtag.errors import FamtagError
from famtag.services.editing import history, undo
from famtag.services.family.relations import relations
from famtag.services.people import listings
from famtag.services.people.face_edits import accept, move, name, split
from famtag.services.people.person_edits import person
from famtag.services.scanning.scan import scan
from famtag.store import migrate
from famtag.store.library import DATABASE, Library
from famtag.store.opening import open_library
from famtag.store.tables import FORMAT, metadata


def schema(folder):
    """Each definition as a set of lines, since the order of constraints is free."""
    with closing(sqlite3.connect(folder / DATABASE)) as db:
        rows = db.execute("SELECT name, sql FROM sqlite_master WHERE sql NOT NULL AND tbl_name != 'alembic_version'")
        return {name: {line.strip(" \t,") for line in sql.splitlines()} for name, sql in rows}


def test_the_migrations_make_the_same_library_as_the_tables(tmp_path, library):
    with open_library(create=True):
        migrated = Library(tmp_path)
        migrate.migrate(migrated, "0000")
        migrated.engine.dispose()
    assert schema(tmp_path) == schema(library)
    assert ScriptDirectory(str(migrate.migrations_folder())).get_current_head() == FORMAT


def test_a_new_library_is_private_and_compact(album, library):
    album.scan()
    assert [album.sql(f"PRAGMA {key}")[0][0] for key in ("page_size", "journal_mode")] == [16384, "wal"]
    assert sys.platform == "win32" or stat.S_IMODE(library.stat().st_mode) == 0o700


def test_a_newer_library_is_refused_untouched(family, library, famtag_cli):
    family.sql("UPDATE alembic_version SET version_num = '0999'")
    before = {path: path.read_bytes() for path in library.rglob("*") if path.is_file()}
    for command in ("people", "scan", "undo"):
        refused = famtag_cli(command)
        assert (refused.code, "newer famtag" in refused.err) == (1, True)
    assert {path: path.read_bytes() for path in library.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("content", ["text", "another program's database"])
def test_a_file_that_is_no_library_is_explained_and_left_alone(library, famtag_cli, content):
    library.mkdir()
    if content == "text":
        (library / DATABASE).write_text("not a database " * 99)
    else:
        with closing(sqlite3.connect(library / DATABASE)) as db:
            db.execute("CREATE TABLE recipes (name)")
    before = (library / DATABASE).read_bytes()
    refused = famtag_cli("scan", library)
    assert (refused.code, "Hint:" in refused.err, (library / DATABASE).read_bytes()) == (1, True, before)


@pytest.fixture
def next_format(tmp_path, monkeypatch):
    """Pretends to be a later famtag, with one more migration."""

    def release(*steps):
        folder = shutil.copytree(migrate.migrations_folder(), tmp_path / "100% new")
        lines = ["from alembic import op", "revision = '9000'", f"down_revision = {FORMAT!r}", "def upgrade():"]
        (folder / "versions/next.py").write_text("\n".join([*lines, *(f"    {step}" for step in steps)]))
        monkeypatch.setattr(migrate, "migrations_folder", lambda: folder)
        monkeypatch.setattr("famtag.store.opening.FORMAT", "9000")

    return release


def test_a_migration_that_rebuilds_a_table_backs_up_and_loses_nothing(family, library, next_format):
    name(family.anna, "Anna")
    family.sql("INSERT INTO person (id) VALUES (99)")
    family.sql("DELETE FROM person WHERE id = 99")
    before = family.decisions()
    rebuild = "op.batch_alter_table('person', recreate='always', table_kwargs={'sqlite_autoincrement': True})"
    next_format(f"with {rebuild}: pass")
    assert listings.people()[0].name == "Anna"
    assert (family.decisions(), family.sql("SELECT * FROM alembic_version")) == (before, [("9000",)])
    with closing(sqlite3.connect(library / f"backups/format-{FORMAT}.sqlite")) as backup:
        assert backup.execute("SELECT name FROM person WHERE name NOT NULL").fetchall() == [("Anna",)]
    move(family.face("bert.jpg").id, "Anna")
    assert listings.people()[0].faces == 5  # the triggers are back
    assert split(family.face("bert.jpg").id).person == "p100"


def test_a_migration_that_breaks_references_changes_nothing(family, library, next_format):
    before = family.decisions(), schema(library)
    next_format("op.execute('DELETE FROM person')")
    with pytest.raises(FamtagError, match="not changed"):
        listings.people()
    assert (family.decisions(), schema(library)) == before


def irreplaceable_rows(db):
    present = {name for (name,) in db.execute("SELECT name FROM sqlite_schema")}
    names = present & {name for name, table in metadata.tables.items() if table.info["kind"] != "derived"} - {"setting"}
    return {(name, row) for name in names for row in db.execute(f'SELECT * FROM "{name}"')}


@pytest.mark.parametrize("dump", sorted(Path(__file__).with_name("formats").glob("*.sql")), ids=lambda path: path.stem)
def test_a_library_of_each_released_format_opens_with_its_decisions(dump, library):
    library.mkdir()
    with closing(sqlite3.connect(library / DATABASE)) as db:
        db.executescript(dump.read_text(encoding="utf-8"))
        before = irreplaceable_rows(db)
    anna = person("Änna")
    with closing(sqlite3.connect(library / DATABASE)) as db:
        assert before <= irreplaceable_rows(db)
    assert (anna.born, anna.died, anna.gender, anna.cover, anna.faces) == ("1880", "1985-06", "female", 1, 4)
    assert (anna.twins, len(anna.different)) == ([person("Her Twin").id], 1)
    assert [face.manual for face in listings.faces("Änna")] == [False, False, False, True]
    assert len(listings.faces(only="ignored")) == 1
    assert [(one.date, one.collage) for one in listings.photos(until=1959)] == [("1950..1959", True)] * 2
    assert [(one.b, one.nature) for one in relations("Änna") if one.status == "confirmed"] == [(anna.id, "adoptive")]
    while history():
        undo()
    assert sorted(one.name or "" for one in listings.people()) == ["", "", "" if dump.stem == "0001" else "Cleo Tagged"]


def test_a_profile_goes_when_its_faces_change_and_a_trait_when_its_crop_does(family):
    def fill():
        family.sql("INSERT OR IGNORE INTO profile SELECT id, 'kin', x'00', x'00', 1 FROM person")
        family.sql("INSERT OR IGNORE INTO trait SELECT id, 'kin', x'00' FROM face")

    def profiled():
        return {f"p{one}" for (one,) in family.sql("SELECT person_id FROM profile")}

    fill()
    accept(family.anna)
    scan(again=True)
    assert profiled() == {family.anna, family.bert, family.cleo}
    move(family.face("bert.jpg").id, family.anna)
    assert profiled() == {family.cleo}
    fill()
    face = family.face("trip/all.jpg", 2).id
    family.sql("UPDATE crop SET webp = x'01' WHERE face_id = ?", face)
    assert profiled() == {family.anna, family.bert}
    assert family.sql("SELECT id FROM face EXCEPT SELECT face_id FROM trait") == [(face,)]


def test_an_sqlite_that_is_too_old_is_refused(library, tmp_path, monkeypatch, famtag_cli):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 36, 0))
    refused = famtag_cli("scan", tmp_path)
    assert (refused.code, "SQLite 3.37" in refused.err, (library / DATABASE).exists()) == (1, True, False)
