import os
import shutil
import sqlite3
import stat
import sys
from contextlib import closing
from pathlib import Path

import pytest

import famtag
from famtag.store.library import DATABASE
from famtag.store.opening import open_library
from tests.faults.checks import assert_sound, decisions, files_in


def names():
    return {one.name for one in famtag.people()} - {None}


@pytest.mark.parametrize("loss", ["a wrong edit", "a damaged file", "a lost disk"])
def test_a_backup_brings_everything_back(decided, library, tmp_path, famtag_cli, loss):
    expected = decisions(decided), famtag.faces(), famtag.relations(), famtag.history()
    file = famtag_cli("backup", tmp_path / "100% safe?/#1", "--json").json["path"]
    saved = files_in(Path(file).parent)
    famtag.merge("Uncle", "Dad")
    if loss == "a damaged file":
        (library / DATABASE).write_bytes(b"\xff" * 9999)
        assert "famtag restore" in famtag_cli("people").err
    elif loss == "a lost disk":
        shutil.rmtree(library)
    replaced = famtag_cli("restore", file, "--json").json["replaced"]
    assert (decisions(decided), famtag.faces(), famtag.relations(), famtag.history()) == expected
    assert (decided.sql("PRAGMA journal_mode"), decided.scan().analysed) == ([("wal",)], 0)
    assert (files_in(Path(file).parent), replaced is None) == (saved, loss == "a lost disk")


def test_restoring_a_library_that_is_open_elsewhere_keeps_what_it_replaces(decided, library):
    file = famtag.backup().path
    with closing(sqlite3.connect(library / DATABASE)) as other_program:
        other_program.execute("SELECT * FROM person").fetchall()
        famtag.name("Uncle", "Cousin")
        replaced = famtag.restore(file).replaced
        assert other_program.execute("SELECT name FROM person WHERE name IN ('Uncle', 'Cousin')").fetchall() == [
            ("Uncle",)
        ]
    assert_sound(library)
    famtag.restore(replaced)
    assert "Cousin" in names()


def test_a_backup_during_a_write_holds_what_was_committed(decided, tmp_path):
    with open_library() as lib, lib.scanning():
        with lib.read():
            famtag.name("Uncle", "Cousin")  # stays in the log
        with lib.write() as db:
            db.exec_driver_sql("UPDATE person SET name = 'Half-done'")
            file = famtag.backup(tmp_path / "copy.sqlite").path
            with pytest.raises(famtag.FamtagError, match="Another scan"):
                famtag.restore(file)
    famtag.restore(file)
    assert names() == {"Dad", "Mum", "Girl", "Cousin"}


def test_a_backup_is_private_and_overwrites_nothing(family, library, tmp_path, famtag_cli):
    made = [Path(famtag.backup(target).path) for target in (None, None, tmp_path / "new", tmp_path / "a.sqlite")]
    assert [file.parent for file in made] == [library / "backups"] * 2 + [tmp_path / "new", tmp_path]
    assert len(set(made)) == 4
    assert sys.platform == "win32" or {stat.S_IMODE(file.stat().st_mode) for file in made} == {0o600}
    for target in (made[-1], family.folder / "bert.jpg", library / DATABASE):
        before, refused = target.read_bytes(), famtag_cli("backup", target)
        assert (refused.code, "exists" in refused.err, target.read_bytes()) == (1, True, before)
    assert "Cannot write" in famtag_cli("backup", family.folder / "bert.jpg/copy.sqlite").err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_folder_whose_name_is_not_text(family, tmp_path):
    famtag.restore(famtag.backup(tmp_path / os.fsdecode(b"caf\xe9")).path)
    assert famtag.status().photos == 6


@pytest.mark.parametrize("fault", ["missing", "empty", "a photo", "cut short", "a bad page", "newer"])
def test_a_bad_backup_is_refused_and_changes_nothing(family, library, tmp_path, famtag_cli, fault):
    file = Path(famtag.backup(tmp_path / "copy.sqlite").path)
    good = file.read_bytes()
    if fault == "missing":
        file.unlink()
    elif fault == "newer":
        with closing(sqlite3.connect(file)) as db, db:
            db.execute("UPDATE alembic_version SET version_num = '0999'")
    else:
        bad_page = good[: 5 * 16384] + bytes(99) + good[5 * 16384 + 99 :]
        file.write_bytes({"empty": b"", "a photo": b"JFIF" * 99, "cut short": good[:-20000]}.get(fault, bad_page))
    before, refused = files_in(library), famtag_cli("restore", file)
    assert (refused.code, "was not changed" in refused.err, files_in(library)) == (1, True, before)


def test_an_older_library_is_backed_up_as_it_is_and_migrated_when_restored(old_library, tmp_path):
    before = files_in(old_library)
    file = famtag.backup(tmp_path).path
    assert files_in(old_library) == before
    famtag.restore(file, library=tmp_path / "new")
    assert famtag.person("Änna", library=tmp_path / "new").faces == 4


def test_forget_reaches_every_copy_in_the_library_folder(decided, library):
    famtag.restore(famtag.backup().path)
    (abandoned := library / ".famtag-99999999-abc").mkdir()
    shutil.copy(library / DATABASE, abandoned)
    famtag.forget("Uncle")
    assert not any(b"Uncle" in data for data in files_in(library).values())


def test_forget_spares_other_backups_where_the_library_shares_its_folder(decided, library):
    famtag.restore(famtag.backup().path)
    for name in ("letters.txt", "backups/letters.zip"):
        (library / name).write_text("the user's own")
    famtag.forget("Uncle")
    assert [path.name for path in (library / "backups").iterdir()] == ["letters.zip"]


def test_a_name_that_starts_with_a_tilde(family, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert Path(famtag.backup("~old.sqlite").path).samefile(tmp_path / "~old.sqlite")
    assert famtag.restore("~old.sqlite").replaced
