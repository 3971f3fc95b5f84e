"""Exclusions, repeated faces, other programs' tags, imported trees, and what lets a scan do only what has changed."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _for_scanning()
    _for_tags()
    _for_trees()
    _for_large_libraries()


def _for_scanning() -> None:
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


def _for_tags() -> None:
    op.create_table(
        "reading",
        sa.Column("file_id", sa.Integer(), nullable=False),
        sa.Column("stamp", sa.Integer(), nullable=True),
        sa.Column("orientation", sa.Integer(), nullable=True),
        sa.Column("xmp_date", sa.DateTime(), nullable=True),
        sa.Column("takeout_date", sa.DateTime(), nullable=True),
        sa.Column("copy_date", sa.Boolean(), server_default="0", nullable=False),
        sa.Column("bad_path", sa.LargeBinary(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["file_id"], ["file.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("file_id"),
    )
    op.create_table(
        "turned",
        sa.Column("photo_id", sa.Integer(), nullable=False),
        sa.Column("orientation", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["photo_id"], ["photo.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("photo_id"),
    )
    op.create_table(
        "tag",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("photo_id", sa.Integer(), nullable=False),
        sa.Column("file_id", sa.Integer(), nullable=True),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("face_id", sa.Integer(), nullable=True),
        sa.Column("place", sa.Text(), nullable=True),
        sa.Column("drawn", sa.Boolean(), server_default="0", nullable=False),
        sa.ForeignKeyConstraint(["photo_id"], ["photo.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["file_id"], ["file.id"], ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["face_id"], ["face.id"], ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    for column in ("photo_id", "file_id", "face_id"):
        op.create_index(f"ix_tag_{column}", "tag", [column])
    op.create_table(
        "tagged_person",
        sa.Column("person_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("christened", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["person_id"], ["person.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("person_id", "name"),
    )
    op.create_index("ix_tagged_person_name", "tagged_person", ["name"])
    op.create_table(
        "forgotten_name", sa.Column("digest", sa.LargeBinary(), nullable=False), sa.PrimaryKeyConstraint("digest")
    )


def _for_trees() -> None:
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


def _for_large_libraries() -> None:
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
