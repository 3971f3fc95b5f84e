"""What an imported tree says of its people, beyond what `person` and `relation` hold."""

from sqlalchemy import Column, Integer, Text

from famtag.store.tables.columns import of, table

identifier = table(
    "decided",
    "identifier",  # what files call a person
    of("person", key=True),
    Column("tag", Text, primary_key=True),
    Column("value", Text, primary_key=True),
    narrow=True,
)

stated = table(
    "decided",
    "stated",  # a person in the words of a GEDCOM file, which go out again while they are true
    of("person", key=True),
    Column("xref", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("born", Text, nullable=False),
    Column("died", Text, nullable=False),
)

member = table(
    "decided",
    "member",  # how a GEDCOM file grouped people into families; only `relation` says how they are related
    of("person", key=True),
    Column("family", Integer, primary_key=True),
    Column("place", Integer, primary_key=True),  # 0 and 1 for the partners, then the children in order
    Column("to_first", Text),  # the nature of a child's link to each partner
    Column("to_second", Text),
    narrow=True,
)

# The id under which a person goes out. It is random, so that a copy of a library never gives it to someone else, and
# it outlives its person, whom `undo` may bring back.
person_uid = table(
    "observed",
    "person_uid",
    Column("person_id", Integer, primary_key=True),
    Column("uid", Text, nullable=False),
)
