"""Keeping the proposals up to date: measuring the library after a scan, and weighing again after a decision."""

from collections.abc import Collection, Set
from typing import TYPE_CHECKING

import numpy as np

from famtag.family import proposing
from famtag.family.clues import Clues
from famtag.family.proposing import Beliefs, Knowledge
from famtag.family.tree import Link
from famtag.progress import Progress
from famtag.services.family.told import told
from famtag.services.family.trees import tree_around
from famtag.store.family import kin, proposals
from famtag.store.library import Db, Library, set_setting

if TYPE_CHECKING:
    from famtag.vision.workers import Workers

STAGE = "Proposing relations"
FEW_PAIRS, NEAR = 3000, 30  # with more pairs, a change is weighed only for the people nearest to it
WORTH_MERGING = 0.3


def update_proposals(lib: Library, workers: "Workers", progress: Progress, *, anew: bool = False) -> None:
    """Do what is owed, or everything `anew`."""
    from famtag.services.kinship.profiles import update_profiles

    update_profiles(lib, workers, progress)
    with lib.read() as db:
        is_measured = proposals.is_measured(db)
    if is_measured and not anew:
        reconsider(lib)
        return
    # This imports FAISS and the workers, which a decision does without.
    from famtag.services.family.measuring import measure_library

    progress(STAGE, 0, 1)
    found = measure_library(lib, workers, progress, anew=anew)
    with lib.write() as db:
        changed = None if found.changed is None else [*found.changed, *proposals.unweighed_people(db)]
        proposals.save_clues(db, found.stamp, found.clues.to_bytes() if found.clues else b"", found.drifts)
        set_setting(db, "measured_with", found.model)
        proposals.mark_weighed(db)
        if changed is None:
            proposals.replace(db, None, {})
        if found.clues and changed != []:
            proposals.suggest_merges(db, proposing.one_person(*_propose(db, found.clues, changed), WORTH_MERGING))
    progress(STAGE, 1, 1)


def reconsider(lib: Library) -> None:
    """Let the proposals follow the edits that were made since they were last weighed."""
    with lib.write() as db:
        if edited := proposals.unweighed_people(db):
            proposals.mark_weighed(db)
            if arrays := proposals.read_clues(db):
                _propose(db, Clues.from_bytes(arrays), edited)


def beliefs_about(db: Db, person: int) -> Beliefs | None:
    """What each of the person's candidates may be to them; None if the library was never measured."""
    arrays = proposals.read_clues(db)
    return _weighed(db, Clues.from_bytes(arrays), {person}) if arrays else None


def _propose(db: Db, clues: Clues, changed: list[int] | None) -> tuple[Beliefs, set[int]]:
    """About everybody, or in a large library about those who are near the `changed` ones. Also returns who that was."""
    standing: dict[Link, float] = {}

    def proposed(people: Collection[int], but_for: Set[int] = frozenset()) -> dict[Link, float]:
        rows = proposals.proposed_about(db, people)
        return {Link.of(row.a, row.b, row.kind): row.probability for row in rows if but_for.isdisjoint((row.a, row.b))}

    def note_standing(people: Collection[int]) -> dict[Link, float]:
        standing.update(found := proposed(people, but_for=about))
        return found

    if changed is None or len(clues.pairs.keys) <= FEW_PAIRS:
        about = {*clues.people.ids.tolist(), *(changed or ())}
    else:
        linked = tree_around(db, proposed)
        linked.expect(changed)
        about = {*linked.nearest(changed, len(changed) + NEAR), *linked.affected(changed)}
    beliefs, tree = _weighed(db, clues, about), tree_around(db, note_standing)
    tree.expect(beliefs.clues.only(beliefs.clues.touching(np.isin(clues.people.ids, list(about)))).paired())
    found = proposing.propose(beliefs, tree, standing, about)
    rows = {one.link[:3]: (one.probability, one.direction_open, "\n".join(one.evidence)) for one in found}
    proposals.replace(db, about, rows)
    return beliefs, about


def _weighed(db: Db, clues: Clues, people: set[int]) -> Beliefs:
    """The pairs of these people and of their candidates, without anybody who has lost their faces since."""
    ids = clues.people.ids
    if len(clues.pairs.keys) > FEW_PAIRS:
        candidates = clues.only(clues.touching(np.isin(ids, list(people)))).paired()
        clues = clues.only(clues.touching(np.isin(ids, candidates)))
    there = proposals.with_faces(db, clues.paired())
    return proposing.weigh(clues.only(~clues.touching(~np.isin(ids, there))), _knowledge(db, there))


def _knowledge(db: Db, people: list[int]) -> Knowledge:
    tree = tree_around(db)
    tree.expect(people)
    female, born = (dict(zip(people, values, strict=True)) for values in told(db, people).T.tolist())
    return Knowledge(
        tree=tree,
        rejected=[Link.of(*one) for one in kin.rejected_among(db, people)],
        female=female,
        born=born,
        different=kin.different_among(db, people),
        same=proposals.suggested_merges(db, people),
    )
