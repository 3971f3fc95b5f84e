"""What scans found. Paths are absolute, and bytes because a file's name need not be valid text."""

from enum import IntEnum

from sqlalchemy import (
    Boolean,
    Column,
    DateTime,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Text,
    text,
)

from famtag.store.tables.columns import box, of, table


class FileState(IntEnum):
    """In the order in which a photo's paths are listed."""

    ONLINE = 0
    OFFLINE = 1  # not there at the last scan
    CHANGED = 2  # the path holds other bytes, which have yet to be compared with the photo
    REPLACED = 3  # the path holds another picture


setting = table("observed", "setting", Column("key", Text, primary_key=True), Column("value", Text, nullable=False))

root = table(
    "observed",
    "root",
    Column("path", LargeBinary, primary_key=True),
    Column("inode", Integer),  # tells a folder that was renamed from a copy of it
)

photo = table(
    "observed",
    "photo",
    Column("digest", LargeBinary, nullable=False, unique=True),
    Column("size", Integer, nullable=False, index=True),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("taken", DateTime, index=True),
    Column("scanned", Boolean, nullable=False),  # it shows an older print, so `taken` says nothing about its sitters
    ids=True,
)

file = table(
    "observed",
    "file",
    Column("path", LargeBinary, nullable=False),
    Column("size", Integer, nullable=False),
    Column("mtime_ns", Integer, nullable=False),
    Column("state", Integer, nullable=False),  # a FileState
    Column("photo_id", Integer, ForeignKey("photo.id", ondelete="CASCADE")),
    Column("problem", Text),  # why it holds no photo
    Index("ix_file_path", "path"),
    Index("ix_file_photo", "photo_id", "state"),
    Index("ix_file_away", "state", "photo_id", sqlite_where=text("state > 0")),
    Index("ix_file_problem", "path", sqlite_where=text("problem IS NOT NULL")),
    ids=True,
)

face = table(
    "observed",
    "face",
    of("photo", index=True),  # never changes
    *box(),
    Column("confidence", Float, nullable=False),
    Column("pixels", Integer, nullable=False),
    Column("quality", Float, nullable=False),
    Column("manual", Boolean, nullable=False, server_default="0"),  # the user drew the box
    Column("missed", Boolean, nullable=False, server_default="0"),  # the latest analysis did not find it
    ids=True,
)

exclusion = table("observed", "exclusion", Column("pattern", LargeBinary, primary_key=True))  # from `scan --exclude`

skipped_file = table(
    "observed",
    "skipped_file",  # or folder, as the latest scan reported it
    Column("path", LargeBinary, primary_key=True),
    Column("reason", LargeBinary, nullable=False),
)

# What `forget` leaves, so that the next scan does not bring it back.
forgotten_path = table("observed", "forgotten_path", Column("digest", LargeBinary, primary_key=True))  # of the path
forgotten_box = table("observed", "forgotten_box", of("photo", index=True), *box(), ids=True)

forgotten_photo = table(
    "observed",
    "forgotten_photo",
    Column("digest", LargeBinary, primary_key=True),  # of the content
    Column("size", Integer, nullable=False, index=True),
    Column("depth", Integer, nullable=False),  # how far below the forgotten path it lay
    Column("within", LargeBinary, ForeignKey("forgotten_path.digest", ondelete="CASCADE"), nullable=False, index=True),
)

forgotten_file = table(
    "observed",
    "forgotten_file",  # found to hold a forgotten photo, and not to be read again
    Column("digest", LargeBinary, primary_key=True),  # of its path, size and time
    Column("holds", LargeBinary, ForeignKey("forgotten_photo.digest", ondelete="CASCADE"), nullable=False, index=True),
)
