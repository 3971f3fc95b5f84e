"""Edits and their undoing.

While an edit runs, temporary triggers record each row that changes in any decided table, cascades included. `undo`
puts those rows back. Scans and regroupings are not journalled, so it allows for what they have done meanwhile.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any

from sqlalchemy import Column, LargeBinary, Row, Table, delete, exists, func, insert, literal, select, update

from famtag.store.library import Db, Library
from famtag.store.settle import settle, tidy
from famtag.store.sql import each
from famtag.store.tables import change, decided_tables, edit, face, metadata, person, tag, tagged_person


@dataclass
class OpenEdit:
    db: Db
    summary: str = ""  # for the journal; set it before the edit ends
    changed: bool = False  # known once it has ended


@dataclass(frozen=True)
class Entry:
    id: int
    time: str
    summary: str


@contextmanager
def editing(lib: Library) -> Iterator[OpenEdit]:
    """One transaction, and one step for `undo`. An edit that changes nothing leaves no entry."""
    with lib.write() as db:
        db.detach()  # the temporary triggers end with the connection
        edit_id = db.execute(insert(edit).values(time=datetime.now(), summary="").returning(edit.c.id)).scalar_one()
        for table in (*decided_tables(), face, tag, tagged_person):  # `add-face` and `import` write the last three
            _record(db, table, edit_id)
        current = OpenEdit(db)
        yield current
        current.changed = bool(db.scalar(select(exists().where(change.c.edit_id == edit_id))))
        if not current.changed:
            db.execute(delete(edit).where(edit.c.id == edit_id))
            return
        settle(db, edit_id)
        tidy(db)
        db.execute(update(edit).where(edit.c.id == edit_id).values(summary=current.summary))


def entries(db: Db, limit: int | None = None) -> list[Entry]:
    """The latest first."""
    rows = db.execute(select(edit).order_by(edit.c.id.desc()).limit(limit))
    return [Entry(row.id, row.time.isoformat(timespec="seconds"), row.summary) for row in rows]


def undo(db: Db, edit_id: int) -> None:
    """Take back the latest edit."""
    changes = db.execute(select(change).where(change.c.edit_id == edit_id).order_by(change.c.id.desc())).all()
    for (name, was_new), run in groupby(_in_long_runs(changes), lambda row: (row.table_name, row.before is None)):
        table = metadata.tables[name]
        rows = [_decoded(table, row.after if was_new else row.before) for row in run]
        if was_new:
            _remove(db, table, rows)
        else:
            _restore(db, table, rows)
    settle(db, edit_id)
    tidy(db)
    db.execute(delete(edit).where(edit.c.id == edit_id))


def _in_long_runs(changes: Iterable[Row[*tuple[Any, ...]]]) -> Iterator[Row[*tuple[Any, ...]]]:
    """A cascade alternates between tables. Rows that are put back can go table by table, those referred to first."""
    rank = {table.name: at for at, table in enumerate(metadata.sorted_tables)}
    for was_new, run in groupby(changes, lambda row: row.before is None):
        rows = list(run)
        yield from rows if was_new else sorted(rows, key=lambda row: rank[row.table_name])


def extend_edits(db: Db, column: Column[int], old: int, new: int) -> None:
    """A face or photo has inherited from another: let `undo` take back from `new` what it takes back from `old`."""
    sides = (func.json_set(change.c[side], f"$.{column.name}", new) for side in ("before", "after"))
    copies = select(change.c.edit_id, change.c.table_name, *sides, literal(new)).order_by(change.c.id)
    copies = copies.where(change.c.table_name == column.table.name, change.c.subject == old)
    db.execute(insert(change).from_select(["edit_id", "table_name", "before", "after", "subject"], copies))


def _record(db: Db, table: Table, edit_id: int) -> None:
    def row(side: str) -> str:
        values = (
            f"""'{column.name}', iif(typeof({value}) = 'blob', hex({value}), {value})"""
            for column in table.c
            for value in [f'{side}."{column.name}"']
        )
        return f"json_object({', '.join(values)})"

    def note(before: str, after: str, when: str = "1") -> str:
        subject = f'{"old" if after == "NULL" else "new"}."{table.primary_key.columns[0].name}"'
        return f"""INSERT INTO change (edit_id, table_name, before, after, subject)
            SELECT {edit_id}, '{table.name}', {before}, {after}, {subject} WHERE {when};"""

    old, new = row("old"), row("new")
    same_key = " AND ".join(f'old."{column.name}" = new."{column.name}"' for column in table.primary_key)
    bodies = {
        "INSERT": note("NULL", new),
        "DELETE": note(old, "NULL"),
        # A row whose key changes is one row deleted and another inserted.
        "UPDATE": note(old, new, f"{same_key} AND {old} != {new}")
        + note(old, "NULL", f"NOT ({same_key})")
        + note("NULL", new, f"NOT ({same_key})"),
    }
    for event, body in bodies.items():
        db.exec_driver_sql(f'CREATE TEMP TRIGGER {table.name}_{event} AFTER {event} ON "{table.name}" BEGIN {body} END')


def _decoded(table: Table, text: str) -> dict[str, Any]:
    return {
        name: bytes.fromhex(value) if value is not None and isinstance(table.c[name].type, LargeBinary) else value
        for name, value in json.loads(text).items()
    }


# The rows hold values as SQLite stores them, so these two go past SQLAlchemy's conversion of dates.


def _remove(db: Db, table: Table, rows: list[dict[str, Any]]) -> None:
    key = " AND ".join(f'"{column.name}" = :{column.name}' for column in table.primary_key)
    db.exec_driver_sql(f'DELETE FROM "{table.name}" WHERE {key}', rows)


def _restore(db: Db, table: Table, rows: list[dict[str, Any]]) -> None:
    rows = _with_their_parents(db, table, rows)
    if rows:
        names = list(rows[0])
        columns, values = ", ".join(f'"{name}"' for name in names), ", ".join(f":{name}" for name in names)
        add = f'INSERT INTO "{table.name}" ({columns}) VALUES ({values})'
        db.exec_driver_sql(f"{add} ON CONFLICT DO UPDATE SET ({columns}) = ({values})", rows)


def _with_their_parents(db: Db, table: Table, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The rows that can be put back, now that some of what they refer to may be gone."""
    for key in table.foreign_keys:
        name = key.parent.name
        wanted = {row[name] for row in rows} - {None}
        gone = wanted - set(db.scalars(select(key.column).where(key.column.in_(each(wanted)))))
        if gone and key.column.table is person:  # grouping deletes only people who are nothing but an id
            db.execute(insert(person), [{"id": person_id} for person_id in gone])
        elif key.parent.nullable:
            rows = [row | {name: None} if row[name] in gone else row for row in rows]
        else:
            rows = [row for row in rows if row[name] not in gone]
    return rows
