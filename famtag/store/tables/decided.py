"""What the user said, and the journal of it. A date is a range of days, both ends included."""

from sqlalchemy import (
    Boolean,
    CheckConstraint,
    Column,
    Date,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    Text,
)

from famtag.store.tables.columns import of, table

person = table(
    "decided",
    "person",  # grouping makes these, with every column empty
    Column("name", Text),
    Column("gender", Text),
    Column("born_earliest", Date),
    Column("born_latest", Date),
    Column("died_earliest", Date),
    Column("died_latest", Date),
    Column("cover_id", Integer, ForeignKey("face.id", ondelete="SET NULL"), index=True),
    ids=True,
)

label = table(
    "decided",
    "label",  # grouping may write and delete the 'suggested' ones
    of("face", key=True),
    of("person"),
    Column("source", Text, nullable=False),
    CheckConstraint("source IN ('user', 'imported', 'suggested')", name="known_source"),
    Index("ix_label_person", "person_id", "source"),
)

ignored = table(
    "decided",
    "ignored",  # these have no label; the other two columns hold the one that they had
    of("face", key=True),
    Column("person_id", Integer, ForeignKey("person.id", ondelete="SET NULL"), index=True),
    Column("source", Text),
)

rejection = table(
    "decided",
    "rejection",  # this face is not that person
    of("face", key=True),
    of("person", key=True, index=True),
    narrow=True,
)

different = table(
    "decided",
    "different",  # two people who are not one; stored both ways round
    of("person", "a", key=True),
    of("person", "b", key=True, index=True),
    Column("twins", Boolean, nullable=False),
    CheckConstraint("a != b", name="two_people"),
    narrow=True,
)

photo_date = table(
    "decided",
    "photo_date",  # both ends empty: "unknown", whatever the file says
    of("photo", key=True),
    Column("earliest", Date),
    Column("latest", Date),
)

collage = table("decided", "collage", of("photo", key=True))  # one person may appear twice

relation = table(
    "decided",
    "relation",  # a is the elder, or among siblings and partners the lower id
    of("person", "a", key=True),
    of("person", "b", key=True, index=True),
    Column("kind", Text, primary_key=True),
    Column("nature", Text),  # of a parent: birth, adoptive, step or foster
    CheckConstraint("a != b", name="two_people"),
    narrow=True,
)

rejected_relation = table(
    "decided",
    "rejected_relation",  # never to be proposed again; in the same order
    of("person", "a", key=True),
    of("person", "b", key=True, index=True),
    Column("kind", Text, primary_key=True),
    CheckConstraint("a != b", name="two_people"),
    narrow=True,
)

# The journal: each edit, and every row that it changed, as JSON.

edit = table(
    "journal",
    "edit",
    Column("time", DateTime, nullable=False),
    Column("summary", Text, nullable=False),
    ids=True,
)

change = table(
    "journal",
    "change",
    of("edit", index=True),
    Column("table_name", Text, nullable=False),
    Column("before", Text),
    Column("after", Text),
    Column("subject", Integer),  # the first column of the row's key
    Index("ix_change_subject", "table_name", "subject"),
    ids=True,
)
