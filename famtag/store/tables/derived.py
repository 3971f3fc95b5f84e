"""What can be computed again. Blobs have tables of their own, so that listings never page through them."""

from sqlalchemy import (
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Text,
)

from famtag.store.tables.columns import of, table

crop = table("derived", "crop", of("face", key=True), Column("webp", LargeBinary, nullable=False))

embedding = table(
    "derived",
    "embedding",
    of("face", key=True),
    Column("model", Text, primary_key=True),  # the pack's fingerprint
    Column("vector", LargeBinary, nullable=False),  # float16
)

stale = table("derived", "stale", of("photo", key=True))  # to be analysed again
ungrouped = table("derived", "ungrouped", of("face", key=True))  # grouping has yet to look at these

# A face that only repeats another: in a RAW file's JPEG, an edited copy or a burst.
repeat = table("derived", "repeat", of("face", key=True), of("face", "original_id", index=True))

tally = table(
    "derived",
    "tally",  # kept by triggers, so that listing people never counts a million faces
    of("person", key=True),
    Column("faces", Integer, nullable=False, server_default="0"),
    Column("suggested", Integer, nullable=False, server_default="0"),
    Column("photos", Integer, nullable=False, server_default="0"),
    # Grows by one with a suggested face, and by all their faces with any other change of them or of their dates.
    Column("drift", Integer, nullable=False, server_default="0"),
    Column("likened", Integer),  # the drift at which their likeness was made
    Column("measured", Integer),  # and at which their clues were
)

likeness = table(
    "derived",
    "likeness",  # a few mean embeddings of a person
    of("person", key=True),
    Column("stamp", Text, nullable=False),
    Column("looks", LargeBinary, nullable=False),
)

directory = table(
    "derived",
    "directory",  # a likeness in the compact form in which everybody is searched
    Column("person_id", Integer, ForeignKey("likeness.person_id", ondelete="CASCADE"), primary_key=True),
    Column("entries", LargeBinary, nullable=False),
)

open_face = table(
    "derived",
    "open_face",  # fits both a and b
    of("face", key=True),
    of("person", "a", index=True),
    of("person", "b", index=True),
)

merge_suggestion = table(
    "derived",
    "merge_suggestion",
    of("person", "a", key=True),
    of("person", "b", key=True, index=True),
    Column("probability", Float, nullable=False, index=True),
)

trait = table(
    "derived",
    "trait",  # what the kin model reads in a face; dropped when the crop changes
    of("face", key=True),
    Column("model", Text, primary_key=True),
    Column("vector", LargeBinary, nullable=False),
)

profile = table(
    "derived",
    "profile",  # a person's faces pooled; dropped when those faces change
    of("person", key=True),
    Column("model", Text, primary_key=True),
    Column("vector", LargeBinary, nullable=False),
    Column("identity", LargeBinary, nullable=False),
    Column("support", Float, nullable=False),
)

# Gives an id to every relation that was ever proposed or confirmed. It outlives its people, whom `undo` may bring back.
claim = table(
    "derived",
    "claim",
    Column("a", Integer, nullable=False),
    Column("b", Integer, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Index("ix_claim_pair", "a", "b", "kind", unique=True),
    ids=True,
)

proposal = table(
    "derived",
    "proposal",
    of("claim", key=True),
    Column("probability", Float, nullable=False, index=True),
    Column("direction_open", Boolean, nullable=False),
    Column("evidence", Text, nullable=False),  # a sentence on each line
)

# One row: what was measured of people and pairs, kept so that a decision can be weighed without measuring again.
clues = table(
    "derived", "clues", Column("stamp", Text, primary_key=True), Column("arrays", LargeBinary, nullable=False)
)

unweighed = table("derived", "unweighed", of("person", key=True))  # proposals have yet to follow an edit of theirs
