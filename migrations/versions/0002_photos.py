"""Exclusion patterns, the files that scans skipped, and faces that repeat another."""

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
    op.create_table(
        "repeat",
        sa.Column("face_id", sa.Integer, sa.ForeignKey("face.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("original_id", sa.Integer, sa.ForeignKey("face.id", ondelete="CASCADE"), nullable=False, index=True),
    )
    op.create_index("ix_photo_taken", "photo", ["taken"])
    op.execute("INSERT OR IGNORE INTO skipped_file SELECT path, CAST(problem AS BLOB) FROM file WHERE problem NOT NULL")
    # More can be read now, so the next scan takes these for changed and tries them again.
    op.execute("UPDATE file SET size = -1 WHERE problem NOT NULL")
