"""What all edits share: their result, the journal, and grouping afterwards."""

from contextlib import suppress
from dataclasses import dataclass

from famtag.errors import FamtagError
from famtag.services.resolve import person_key
from famtag.settings import PathLike
from famtag.store import journal
from famtag.store.family.proposals import unweighed_people
from famtag.store.journal import Entry, OpenEdit
from famtag.store.library import Library, ScanRunning
from famtag.store.opening import open_library
from famtag.store.scanning.packs import embeddings_are_owed


@dataclass(frozen=True)
class Edited:
    summary: str
    changed: bool  # false if it was so already; there is then nothing to undo
    person: str | None  # who the faces now belong to
    faces: list[int]


def edited(edit: OpenEdit, person_id: int | None = None, faces: list[int] | None = None) -> Edited:
    summary = edit.summary if edit.changed else "Nothing to change."
    return Edited(summary, edit.changed, person_key(person_id) if person_id else None, faces or [])


def regroup_doubted(lib: Library) -> None:
    """Place the faces that an edit has put in doubt. A scan that is running, or unfinished, will do so at its end."""
    from famtag.services.grouping.passes import group_new_faces

    if lib.frozen:
        return
    with suppress(ScanRunning), lib.grouping():
        with lib.read() as db:
            unfinished = embeddings_are_owed(db)
        if not unfinished:
            group_new_faces(lib, None)


def follow_with_proposals(lib: Library) -> None:
    """Weigh the proposals again if an edit bears on them."""
    with lib.read() as db:
        owed = unweighed_people(db)
    if owed:
        from famtag.services.family.proposing import reconsider

        reconsider(lib)


def undo(*, library: PathLike | None = None) -> Entry:
    """Take back the latest edit, and return it."""
    with open_library(library) as lib:
        with lib.write() as db:
            latest = journal.entries(db, limit=1)
            if not latest:
                raise FamtagError("There is nothing to undo.", hint="Edits can be undone; scans and `forget` cannot.")
            journal.undo(db, latest[0].id)
        follow_with_proposals(lib)
    return latest[0]


def history(*, library: PathLike | None = None) -> list[Entry]:
    """The edits that can be undone, the latest first."""
    with open_library(library) as lib, lib.read() as db:
        return journal.entries(db)
