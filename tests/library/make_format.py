"""Before releasing a new format, keep a library of it: `pytest tests/library/make_format.py`. Its photos are toys."""

import sqlite3
from contextlib import closing
from pathlib import Path

import famtag
from famtag.services.family.relation_edits import relate
from famtag.services.people.face_edits import ignore, name, split
from famtag.services.people.person_edits import person
from famtag.services.people.photo_edits import add_face, photo
from famtag.store.library import DATABASE
from famtag.store.tables import FORMAT
from tests.tags.conftest import packet

TREE = """0 HEAD
1 CHAR UTF-8
0 @I1@ INDI
1 NAME Olof /Lind/
1 _UID 0123456789ABCDEF0123456789ABCDEF
1 BIRT
2 DATE ABT 1850
0 @I2@ INDI
1 NAME Märta /Lind/
0 @F1@ FAM
1 HUSB @I1@
1 WIFE @I2@
0 TRLR
"""


def test_write_a_library_with_every_kind_of_decision(family, library, tmp_path):
    cleo = family.face("trip/all.jpg", 2)
    (family.folder / "trip/all.jpg.xmp").write_bytes(packet(("Cleo Tagged", cleo.box), size=(4000, 3000)))
    family.scan(exclude=["*.gif"])
    assert person("Cleo Tagged").faces == 1
    (tmp_path / "tree.ged").write_text(TREE, encoding="utf-8")
    famtag.import_file(tmp_path / "tree.ged")
    name(family.anna, "Änna")
    split(family.face("anna2.jpg").id, name="Her Twin")
    person("Änna", born=1880, died="1985-06", gender="f", cover=1, twin="Her Twin", different_from=family.cleo)
    ignore(family.face("bert.jpg").id)
    add_face(family.folder / "trip/view.jpg", (0.1, 0.1, 0.3, 0.3), person="Änna")
    photo(family.folder / "trip", date="1950s", collage=True)
    relate(family.cleo, "parent", "Änna", nature="adoptive")
    relate(family.cleo, "partner", family.bert)
    relate(family.cleo, "partner", family.bert, remove=True)
    assert all(family.decisions().values())

    with closing(sqlite3.connect(library / DATABASE)) as db:
        dump = "\n".join(db.iterdump()).replace(bytes(family.folder).hex().upper(), b"/photos".hex().upper())
    with (Path(__file__).with_name("formats") / f"{FORMAT}.sql").open("x", encoding="utf-8") as file:
        file.write(dump + "\n")
