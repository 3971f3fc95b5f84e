"""What must hold of a library, whatever has happened to it."""

import sqlite3
from contextlib import closing

from famtag.store.library import DATABASE
from famtag.store.tables import decided_tables

NONE_OF = {
    "a face has a person and is ignored": "SELECT * FROM label JOIN ignored USING (face_id)",
    "a face is suggested for someone who was rejected": """
        SELECT * FROM label JOIN rejection USING (face_id, person_id) WHERE source = 'suggested'""",
    "someone is suggested for a photo that shows them already": """
        SELECT * FROM label AS one JOIN face ON face.id = one.face_id
        JOIN face AS mate ON mate.photo_id = face.photo_id AND mate.id != face.id
        JOIN label AS other ON other.face_id = mate.id AND other.person_id = one.person_id
        WHERE one.source = 'suggested' AND face.photo_id NOT IN (SELECT photo_id FROM collage)""",
    "a tally is wrong": """
        SELECT person.id, count(face.id), count(DISTINCT photo_id), total(source = 'suggested') FROM person
        LEFT JOIN label ON person_id = person.id LEFT JOIN face ON face.id = face_id GROUP BY 1
        EXCEPT SELECT person_id, faces, photos, suggested FROM tally""",
    "a photo has no file": "SELECT id FROM photo EXCEPT SELECT photo_id FROM file",
    "a path holds two photos": "SELECT path FROM file WHERE state = 0 GROUP BY path HAVING count(*) > 1",
    "a face has no crop": "SELECT id FROM face EXCEPT SELECT face_id FROM crop",
    "a difference is one-sided": "SELECT a, b, twins FROM different EXCEPT SELECT b, a, twins FROM different",
    "equals are out of order": "SELECT * FROM relation WHERE kind IN ('sibling', 'partner') AND a > b",
    "two people have two relations": "SELECT a FROM relation GROUP BY min(a, b), max(a, b) HAVING count(*) > 1",
    "someone has three birth parents": """
        SELECT b FROM relation WHERE kind = 'parent' AND nature = 'birth' GROUP BY b HAVING count(*) > 2""",
    "someone is their own ancestor": """
        WITH RECURSIVE down AS (SELECT a, b FROM relation WHERE kind LIKE '%parent'
            UNION SELECT down.a, relation.b FROM down JOIN relation ON relation.a = down.b AND kind LIKE '%parent')
        SELECT * FROM down WHERE a = b""",
    "a row refers to nothing": "SELECT * FROM pragma_foreign_key_check",
    "the file is damaged": "SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'",
}


def assert_sound(library):
    with closing(sqlite3.connect(library / DATABASE)) as db:
        assert not {fault: rows for fault, query in NONE_OF.items() if (rows := db.execute(query).fetchall())}


def decisions(album):
    """What the user said, without the suggestions and the nameless people that grouping adds."""
    rows = {table.name: set(album.sql(f'SELECT * FROM "{table.name}"')) for table in decided_tables()}
    rows["label"] = {row for row in rows["label"] if "suggested" not in row}
    rows["person"] = {row for row in rows["person"] if any(row[1:])}
    return rows


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
