"""Pieces of SQL that any table may need."""

import json
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, Select, Table, func, select

from famtag.store.library import Db

Rows: TypeAlias = Sequence[Any]  # each with its query's columns as attributes


def each(ids: Iterable[int]) -> Select[Any]:
    """Ids as a query, since there may be more of them than SQLite takes as parameters."""
    return select(func.json_each(json.dumps(list(ids))).table_valued("value").c.value)


def add_rows(db: Db, table: Table, rows: Iterable[tuple[Any, ...]]) -> None:
    """Each in the order of the table's columns. Those that are there already stay as they are."""
    # One statement, since under the journal's triggers each statement saves the pages that it is about to change.
    cells = ", ".join(f"json_extract(value, '$[{at}]')" for at in range(len(table.c)))
    add = f'INSERT INTO "{table.name}" SELECT {cells} FROM json_each(?) WHERE true ON CONFLICT DO NOTHING'
    db.exec_driver_sql(add, (json.dumps(list(rows), default=date.isoformat, ensure_ascii=False),))


def scrambled(ids: ColumnElement[int]) -> ColumnElement[int]:
    """Spread evenly below 2**32, for a sample that an index alone can pick and that is the same every time."""
    return ids * 2654435761 % 2**32
