"""Grouping faces into people: the new ones after a scan or an edit, or all of them again."""

from dataclasses import dataclass

import numpy as np

from famtag.grouping.device import searching_on
from famtag.progress import Progress, no_progress
from famtag.settings import PathLike
from famtag.store.grouping import groups
from famtag.store.library import Library
from famtag.store.opening import open_library

PASSES = 3  # each further one takes up the faces that were edited during the one before
STAGE = "Grouping faces"


@dataclass(frozen=True)
class Regrouped:
    people: int  # with a face
    moved: int  # faces that changed their person, gained one or lost one


def group_new_faces(lib: Library, progress: Progress | None = None) -> None:
    """Do the grouping that is owed. If it is interrupted, it is still owed."""
    report = progress or no_progress
    for _ in range(PASSES):
        with lib.read() as db:
            if not groups.is_owed(db):
                return
            count = groups.count_owed(db)
        # These import FAISS, which a scan that found nothing new does without.
        from famtag.services.grouping.directory import update_likenesses
        from famtag.services.grouping.sorting import sort_owed_faces

        report(STAGE, 0, 0)
        if count:
            sort_owed_faces(lib)
        update_likenesses(lib)
        report(STAGE, count, count)


def regroup(
    *, library: PathLike | None = None, device: str | None = None, progress: Progress | None = None
) -> Regrouped:
    """Group every face anew. Confirmed faces stay where they are, and people keep their ids."""
    with open_library(library) as lib, lib.scanning(), searching_on(device):
        with lib.write() as db:
            before = groups.links(db)
            groups.owe_everything(db)
        group_new_faces(lib, progress)
        with lib.read() as db:
            after = groups.links(db)
    _, old, new = np.intersect1d(before["face"], after["face"], assume_unique=True, return_indices=True)
    stayed = int((before["person"][old] == after["person"][new]).sum())
    return Regrouped(len(np.unique(after["person"])), len(before) + len(after) - len(old) - stayed)
