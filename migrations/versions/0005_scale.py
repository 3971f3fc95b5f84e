"""What lets grouping and proposals work on the people who have changed, and not on everybody."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.execute("CREATE TEMP TABLE counted AS SELECT * FROM tally")
    op.drop_table("tally")
    op.create_table(
        "tally",
        sa.Column("person_id", sa.Integer, sa.ForeignKey("person.id", ondelete="CASCADE"), primary_key=True),
        *(
            sa.Column(name, sa.Integer, nullable=False, server_default="0")
            for name in ("faces", "suggested", "photos", "drift")
        ),
        sa.Column("likened", sa.Integer),
        sa.Column("measured", sa.Integer),
    )
    op.execute("INSERT INTO tally (person_id, faces, suggested, photos) SELECT * FROM counted")
    op.execute("DROP TABLE counted")
    op.create_table(
        "directory",
        sa.Column("person_id", sa.Integer, sa.ForeignKey("likeness.person_id", ondelete="CASCADE"), primary_key=True),
        sa.Column("entries", sa.LargeBinary, nullable=False),
    )
    for table, column in (("merge_suggestion", "probability"), ("proposal", "probability"), ("claim", "b")):
        op.create_index(f"ix_{table}_{column}", table, [column])
    op.execute("DELETE FROM likeness")
    op.execute("INSERT OR REPLACE INTO setting VALUES ('likenesses_owed', 'yes')")
