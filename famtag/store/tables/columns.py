"""What the tables are built from."""

from sqlalchemy import (
    Column,
    Float,
    ForeignKey,
    Integer,
    MetaData,
    Table,
)
from sqlalchemy.schema import SchemaItem

metadata = MetaData()


def table(kind: str, name: str, *items: SchemaItem, ids: bool = False, narrow: bool = False) -> Table:
    """With `ids`, rows get numbers that are never reused. A `narrow` table is stored in its primary key alone."""
    key = [Column("id", Integer, primary_key=True)] if ids else []
    return Table(
        name, metadata, *key, *items, info={"kind": kind}, sqlite_autoincrement=ids, sqlite_with_rowid=not narrow
    )


def of(target: str, name: str | None = None, *, key: bool = False, index: bool = False) -> Column[int]:
    """A reference to another table; the row goes when what it refers to goes."""
    owner = ForeignKey(f"{target}.id", ondelete="CASCADE")
    return Column(name or f"{target}_id", Integer, owner, primary_key=key, index=index, nullable=False)


def box() -> list[Column[float]]:
    """Upright, in 0..1."""
    return [Column(side, Float, nullable=False) for side in ("left", "top", "right", "bottom")]
