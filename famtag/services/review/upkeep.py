"""Letting the questions and proposals follow what the user has corrected."""

from dataclasses import dataclass

from famtag.services.editing import regroup_doubted
from famtag.services.family.relations import renew_proposals
from famtag.settings import PathLike
from famtag.store import browsing
from famtag.store.family import proposals
from famtag.store.grouping import groups
from famtag.store.library import Db
from famtag.store.opening import open_library

QUICK_PEOPLE = 1000  # with more, measuring the library takes long enough for the user to choose when


@dataclass(frozen=True)
class Owed:
    grouping: bool
    proposals: bool
    new_faces: bool  # a scan is running, or was stopped
    quick: bool


def owed(db: Db) -> Owed:
    quick = not browsing.has_more_people_than(db, QUICK_PEOPLE)
    return Owed(groups.is_owed(db), not proposals.is_measured(db), browsing.faces_are_waiting(db), quick)


def catch_up(*, propose: bool, library: PathLike | None = None, device: str | None = None) -> None:
    """Do the grouping that is owed, unless a scan is running and will do it; then, if asked, the proposals."""
    with open_library(library) as lib:
        regroup_doubted(lib)
        with lib.read() as db:
            outdated = not proposals.is_measured(db) and not groups.is_owed(db)
        if propose and outdated:
            renew_proposals(lib, device)
