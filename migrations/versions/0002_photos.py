"""Exclusion patterns, and the files that scans skipped."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table("exclusion", sa.Column("pattern", sa.LargeBinary, primary_key=True))
    op.create_table(
        "skipped_file",
        sa.Column("path", sa.LargeBinary, primary_key=True),
        sa.Column("reason", sa.LargeBinary, nullable=False),
    )
    op.execute("INSERT OR IGNORE INTO skipped_file SELECT path, CAST(problem AS BLOB) FROM file WHERE problem NOT NULL")
    # More can be read now, so the next scan takes these for changed and tries them again.
    op.execute("UPDATE file SET size = -1 WHERE problem NOT NULL")
