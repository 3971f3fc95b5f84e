"""The tables of a library, in three kinds.

Observed: what scans found. Only `forget` deletes it.
Decided: what the user said. Edits to these are journalled, so `undo` covers any table that is added here.
Derived: what can be computed again.

A change to any of them needs a migration, and FORMAT set to its revision.
"""

from sqlalchemy import Column, Table

from famtag.store.tables.columns import metadata as metadata
from famtag.store.tables.decided import *  # noqa: F403
from famtag.store.tables.derived import *  # noqa: F403
from famtag.store.tables.observed import *  # noqa: F403
from famtag.store.tables.tags import *  # noqa: F403
from famtag.store.tables.trees import *  # noqa: F403

FORMAT = "0002"


def decided_tables() -> list[Table]:
    return [one for one in metadata.sorted_tables if one.info["kind"] == "decided"]


def decided_references(target: Table) -> list[Column[int]]:
    """Every column in which a decision refers to a row of `target`."""
    return [key.parent for one in decided_tables() for key in one.foreign_keys if key.column.table is target]
