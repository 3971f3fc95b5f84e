"""Triggers that keep derived rows true, whoever writes. Migrations run without them, and they are then made afresh."""

from sqlalchemy import Connection


def _count(row: str, sign: str) -> str:
    """Add a label to its person's tally, or take it away."""
    # CROSS JOIN fixes the order: start from the photo's few faces, never from the person's many.
    is_slight = f"{row}.source = 'suggested'" if sign == "+" else "0"
    return f"""
        UPDATE tally SET
            drift = drift + iif({is_slight}, 1, faces + 1),
            faces = faces {sign} 1,
            suggested = suggested {sign} ({row}.source = 'suggested'),
            photos = photos {sign} NOT EXISTS (
                SELECT 1 FROM face AS this
                CROSS JOIN face AS other ON other.photo_id = this.photo_id AND other.id != this.id
                CROSS JOIN label ON label.face_id = other.id AND +label.person_id = {row}.person_id
                WHERE this.id = {row}.face_id)
        WHERE person_id = {row}.person_id;"""


def _unsettle(row: str) -> str:
    """Everybody in the photo is due a new likeness and new clues."""
    return f"""UPDATE tally SET drift = drift + faces + 1 WHERE person_id IN (
        SELECT person_id FROM face CROSS JOIN label ON face_id = id WHERE photo_id = {row}.photo_id);"""


_DROP_PROFILE_OF_FACE = """
    DELETE FROM profile WHERE person_id = (SELECT person_id FROM label WHERE face_id = new.face_id);
    UPDATE tally SET drift = drift + faces + 1
    WHERE person_id = (SELECT person_id FROM label WHERE face_id = new.face_id);"""
_SAME_LINK = "old.person_id = new.person_id AND old.face_id = new.face_id"

# Counts the changes to who is in which photo, and when: proposals that were made at another count are out of date.
_NEXT_SIGHTINGS = "INSERT INTO setting VALUES ('sightings', '1') ON CONFLICT DO UPDATE SET value = value + 1;"

# One more suggested face hardly changes the best few of many, so they are chosen again only at each 3% of growth.
_POOL_AGAIN = """new.source != 'suggested'
    OR (SELECT faces % (1 + faces / 32) = 0 FROM tally WHERE tally.person_id = new.person_id)"""

TRIGGERS = {
    "person_added": "AFTER INSERT ON person BEGIN INSERT INTO tally (person_id) VALUES (new.id); END",
    # A cascade would come too late: counting a label needs its face.
    "face_removed": "BEFORE DELETE ON face BEGIN DELETE FROM label WHERE face_id = old.id; END",
    "original_removed": """BEFORE DELETE ON face BEGIN
        INSERT OR IGNORE INTO ungrouped SELECT face_id FROM repeat WHERE original_id = old.id; END""",
    "label_added": f"""AFTER INSERT ON label BEGIN
        {_count("new", "+")}
        {_NEXT_SIGHTINGS}
        DELETE FROM profile WHERE person_id = new.person_id AND ({_POOL_AGAIN}); END""",
    "label_removed": f"""AFTER DELETE ON label BEGIN
        {_count("old", "-")}
        DELETE FROM profile WHERE person_id = old.person_id; END""",
    "label_changed": f"""AFTER UPDATE ON label WHEN NOT ({_SAME_LINK}) BEGIN
        {_count("old", "-")}
        {_count("new", "+")}
        DELETE FROM profile WHERE person_id IN (old.person_id, new.person_id)
            AND old.person_id != new.person_id; END""",
    "label_confirmed": f"""AFTER UPDATE ON label WHEN {_SAME_LINK} BEGIN
        UPDATE tally SET suggested = suggested + (new.source = 'suggested') - (old.source = 'suggested')
        WHERE person_id = new.person_id; END""",
    "likeness_removed": """AFTER DELETE ON likeness BEGIN
        UPDATE tally SET likened = NULL WHERE person_id = old.person_id; END""",
    "crop_changed": f"""AFTER UPDATE ON crop WHEN old.webp != new.webp BEGIN
        DELETE FROM trait WHERE face_id = new.face_id;
        {_DROP_PROFILE_OF_FACE} END""",
    "embedding_added": f"AFTER INSERT ON embedding BEGIN {_DROP_PROFILE_OF_FACE} END",
    "embedding_changed": f"AFTER UPDATE ON embedding WHEN old.vector != new.vector BEGIN {_DROP_PROFILE_OF_FACE} END",
    **{
        f"{table}_{event.lower()}_counted": f"AFTER {event} ON {table} BEGIN {_NEXT_SIGHTINGS} END"
        for table in ("profile", "photo_date", "collage")
        for event in ("INSERT", "UPDATE", "DELETE")
    },
    **{
        f"{table}_{event.lower()}_noted": f"AFTER {event} ON {table} BEGIN {_unsettle(row)} END"
        for table in ("photo_date", "collage")
        for event, row in (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old"))
    },
}


def create_triggers(db: Connection) -> None:
    for name, definition in TRIGGERS.items():
        db.exec_driver_sql(f"CREATE TRIGGER {name} {definition}")


def drop_triggers(db: Connection) -> None:
    for name in db.exec_driver_sql("SELECT name FROM sqlite_master WHERE type = 'trigger'").scalars().all():
        db.exec_driver_sql(f'DROP TRIGGER "{name}"')
