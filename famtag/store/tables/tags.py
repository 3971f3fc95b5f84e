"""What other programs' tags said when they were last read, so that a scan acts only on what has changed since."""

from sqlalchemy import Boolean, Column, DateTime, ForeignKey, Integer, LargeBinary, Text

from famtag.store.tables.columns import of, table

reading = table(
    "observed",
    "reading",  # a file with no row here has yet to have its tags read
    of("file", key=True),
    Column("stamp", Integer),  # of its sidecars' names, sizes and times; empty when they are to be read again
    Column("orientation", Integer),  # this and the dates are what its sidecars give
    Column("xmp_date", DateTime),
    Column("takeout_date", DateTime),
    Column("copy_date", Boolean, nullable=False, server_default="0"),  # the first of those is of an upload or an edit
    Column("bad_path", LargeBinary),  # a sidecar that could not be used
    Column("problem", Text),
)

turned = table(
    "observed",
    "turned",  # analysed in a sidecar's orientation, which is not the photo's own
    of("photo", key=True),
    Column("orientation", Integer, nullable=False),
)

tag = table(
    "observed",
    "tag",
    of("photo", index=True),
    # Empty for digiKam's database, and from when a file moves or changes until it is read again.
    Column("file_id", Integer, ForeignKey("file.id", ondelete="SET NULL"), index=True),
    Column("source", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("face_id", Integer, ForeignKey("face.id", ondelete="SET NULL"), index=True),
    Column("place", Text),  # the region as it was given, by which it is known again; empty for a name with no box
    Column("drawn", Boolean, nullable=False, server_default="0"),  # the face was added for this tag
    ids=True,
)

tagged_person = table(
    "observed",
    "tagged_person",  # tags know the person by this name, whatever they are called here
    of("person", key=True),
    Column("name", Text, primary_key=True, index=True),
    Column("christened", Boolean, nullable=False),  # they got their name from it
)

forgotten_name = table("observed", "forgotten_name", Column("digest", LargeBinary, primary_key=True))
