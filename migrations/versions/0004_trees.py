"""Imported trees, and the ids under which people are exported."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    def person() -> sa.Column[int]:
        return sa.Column("person_id", sa.Integer(), sa.ForeignKey("person.id", ondelete="CASCADE"), primary_key=True)

    op.create_table(
        "identifier",
        person(),
        sa.Column("tag", sa.Text(), primary_key=True),
        sa.Column("value", sa.Text(), primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "stated", person(), *(sa.Column(name, sa.Text(), nullable=False) for name in ("xref", "name", "born", "died"))
    )
    op.create_table(
        "member",
        person(),
        sa.Column("family", sa.Integer(), primary_key=True),
        sa.Column("place", sa.Integer(), primary_key=True),
        sa.Column("to_first", sa.Text()),
        sa.Column("to_second", sa.Text()),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "person_uid",
        sa.Column("person_id", sa.Integer(), primary_key=True),
        sa.Column("uid", sa.Text(), nullable=False),
    )
