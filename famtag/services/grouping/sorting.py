"""One pass of grouping: read the faces in question, group them with no lock held, and save what is still true."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from famtag.grouping.faces import Faces, Flags, Known
from famtag.grouping.index import nearest
from famtag.grouping.lookalikes import TOGETHER_SHARE, alike_pairs
from famtag.grouping.looks import CROWD, Gallery, Looks
from famtag.grouping.people import Grouping
from famtag.grouping.repeats import BURST_SECONDS, find_originals, group_originals
from famtag.services.grouping.directory import Directory
from famtag.services.grouping.likenesses import Model, days
from famtag.services.grouping.repeats import exposures_among, save_originals
from famtag.store.grouping import groups, likenesses, questions, repeats
from famtag.store.library import Db, Library
from famtag.store.people import add_person
from famtag.vision.results import Ints

# New faces reopen the people they resemble, so that it hardly matters which photos came first. Someone with many
# faces is settled: more of them change nothing, and their likeness stands in for them.
SETTLED_FACES = 200
REOPENED_FACES, REOPENED_PER_NEW = 1000, 5
LOOSE_FACES = 300  # the latest of those that fitted nobody get another chance, if the new faces bear on them
NEAR_PEOPLE = 3


@dataclass(frozen=True)
class _Question:
    model: Model
    face_ids: list[int]  # those in question
    rows: groups.Rows  # of those, and of the others in their photos
    decisions: dict[int, groups.Decisions | None]
    faces: Faces
    known: Known
    outdated: list[int]  # people whose stored likeness is stale or damaged


def sort_owed_faces(lib: Library) -> None:
    def company(person_id: int, photos: int) -> list[list[int]]:
        with lib.read() as db:
            return groups.company(db, person_id, photos)

    with lib.read() as db:
        question = _read(db)
        timed = exposures_among(db, question.rows["id"])
    original = find_originals(question.faces, timed, question.model.limits)
    grouping = group_originals(
        question.faces, original, replace(question.known, company=company), question.model.limits
    )
    with lib.write() as db:
        if Model.of(db) == question.model:
            _save(db, question, grouping)
            save_originals(db, question.rows["id"], original)


def _read(db: Db) -> _Question:
    model, owed, owed_sizes = Model.of(db), groups.owed_faces(db), groups.owed_sizes(db)
    opened = {who for who, count in groups.sizes(db, owed_sizes).items() if count == owed_sizes[who]}
    directory = Directory(db, model, but_for=opened)
    matches = _matches(db, model, owed, directory)
    near = {
        who for found in matches for who, score in islice(found.items(), NEAR_PEOPLE) if score >= model.limits.lowest
    }
    sizes, near_looks = groups.sizes(db, near), directory.looks_of(near)
    reopened = _to_reopen(db, near, sizes, REOPENED_FACES + REOPENED_PER_NEW * len(owed))
    opened |= reopened
    loose = _loose_faces_like(db, model, owed, near_looks)
    newcomers = [*owed, *loose, *repeats.taken_with(db, owed, BURST_SECONDS)]
    face_ids = list({*newcomers, *groups.faces_of_people(db, opened), *groups.faces_asked_about(db, opened)})

    rows = groups.faces_with_mates(db, face_ids)
    vectors = groups.vectors_of(db, rows["id"], model.dimensions)
    given = np.isin(rows["id"], face_ids) & vectors.any(axis=1)
    held = rows["confirmed"] | (rows["missed"] & (rows["person"] > 0))  # another detector's find keeps its person
    faces = Faces(
        vectors=vectors,
        photo=rows["photo"],
        quality=rows["quality"],
        confidence=rows["confidence"],
        first=days(rows["first"]),
        last=days(rows["last"]),
        collage=rows["collage"],
        person=rows["person"],
        confirmed=held & given,
        fixed=held | ~given,
    )
    # Of the settled people, only those matter whom these faces may join, or who are their crowd.
    others = [Gallery(near_looks.of(reopened)).means, vectors[np.isin(rows["id"], loose)]]
    around = [*matches, *directory.matches(np.concatenate(others), NEAR_PEOPLE)]
    involved = {who for found in around for who in islice(found, CROWD.stop)} | set(rows["person"][given].tolist())
    settled, decisions = (
        directory.looks_of(involved - opened),
        groups.decisions(db, involved | set(rows["person"].tolist())),
    )
    said = {who: facts for who, facts in decisions.items() if facts}
    known = Known(
        decided=said.keys(),
        lives={who: facts.life for who, facts in said.items() if facts.life != (0, np.inf)},
        rejected={who: _places(rows["id"], facts.rejected) for who, facts in said.items() if facts.rejected},
        lookalikes=questions.twins(db) | _seen_with_double(db, model, settled, near, sizes),
        settled=settled,
    )
    return _Question(model, face_ids, rows, decisions, faces, known, list(directory.made))


def _places(ids: Ints, wanted: frozenset[int]) -> set[int]:
    return set(np.flatnonzero(np.isin(ids, list(wanted))).tolist())


def _matches(db: Db, model: Model, face_ids: list[int], directory: Directory) -> list[dict[int, float]]:
    if not len(directory):
        return []
    vectors = groups.vectors_of(db, np.sort(face_ids), model.dimensions)
    return [dict(islice(people.items(), CROWD.stop)) for people in directory.matches(vectors, NEAR_PEOPLE)]


def _loose_faces_like(db: Db, model: Model, owed: list[int], near: Looks) -> list[int]:
    """Those that resemble an owed face, or someone near one."""
    loose = np.setdiff1d(np.array(groups.loose_faces(db, LOOSE_FACES), np.int64), owed).astype(np.int64)
    if len(loose) and len(owed) <= REOPENED_FACES:  # beside more, they add little work
        these, those = (groups.vectors_of(db, ids, model.dimensions) for ids in (loose, np.sort(owed)))
        scores, _ = nearest(np.concatenate([those, Gallery(near).vectors]), these, 1)
        loose = loose[scores[:, 0] >= model.limits.lowest]
    return [int(one) for one in loose]


def _to_reopen(db: Db, near: set[int], sizes: dict[int, int], budget: int) -> set[int]:
    """The smallest first. Faces in offline photos keep their person."""
    small = {who for who in near if sizes[who] <= SETTLED_FACES}
    people = sorted(small - groups.with_faces_away(db, small), key=lambda who: (sizes[who], who))
    return set(people[: np.searchsorted(np.cumsum([sizes[who] for who in people]), budget, side="right")])


def _seen_with_double(
    db: Db, model: Model, settled: Looks, near: set[int], sizes: dict[int, int]
) -> set[tuple[int, int]]:
    """Settled people who look alike and appear together, which the faces in question alone cannot show."""
    pairs = set()
    for pair in alike_pairs(Gallery(settled.of(near)), model.limits.least):
        fewer, more = sorted(pair, key=sizes.__getitem__)
        if questions.photos_together(db, fewer, more) >= TOGETHER_SHARE * sizes[more]:
            pairs.add(pair)
    return pairs


def _save(db: Db, question: _Question, grouping: Grouping) -> None:
    rows, person = question.rows, grouping.person
    spoilt = _overtaken(db, question, grouping)
    keep = ~spoilt & ~question.faces.fixed
    newcomers, counts = np.unique(person[keep & (person < 0)], return_counts=True)
    ids = {int(who): add_person(db) for who in newcomers[np.argsort(-counts, kind="stable")]}
    moved = keep & (person != rows["person"])
    kept_ids = _ids_of_the_larger(db, question, person, moved)
    ids |= kept_ids
    changes = {
        one: ids.get(who, who) for one, who in zip(rows["id"][moved].tolist(), person[moved].tolist(), strict=True)
    }
    for small, larger in kept_ids.items():
        changes = dict.fromkeys(groups.faces_of_people(db, [small]), larger) | changes
    groups.suggest(db, changes)
    ties = {int(rows["id"][row]): (ids.get(a, a), ids.get(b, b)) for row, (a, b) in grouping.ties.items() if keep[row]}
    groups.ask(db, rows["id"][keep].tolist(), ties)
    likenesses.drop(db, question.outdated)
    groups.mark_grouped(db, question.face_ids)
    groups.owe(db, rows["id"][spoilt].tolist())


def _ids_of_the_larger(db: Db, question: _Question, person: Ints, moved: Flags) -> dict[int, int]:
    """For each small settled person whom a larger one has joined: the id of the larger, which both are to have."""
    before = question.rows["person"]
    joined = (
        moved
        & (person > 0)
        & np.isin(before, np.setdiff1d(before, [0, *np.unique(person), *np.unique(before[~moved])]))
    )
    moves = Counter(zip(before[joined].tolist(), person[joined].tolist(), strict=True))
    hosts = {host for _, host in moves} & question.known.settled_people - set(question.known.decided)
    sizes = groups.sizes(db, hosts)
    outgrown = [(larger, host) for (larger, host), count in moves.most_common() if count > sizes.get(host, count)]
    away = groups.with_faces_away(db, {host for _, host in outgrown})
    ids: dict[int, int] = {}
    for larger, host in outgrown:
        if host not in away and larger not in ids.values():
            ids.setdefault(host, larger)
    return ids


def _overtaken(db: Db, question: _Question, grouping: Grouping) -> Flags:
    """The faces whose result rests on something that was edited meanwhile. They wait for the next pass."""
    before, now, decisions = (
        question.rows,
        groups.faces_with_mates(db, question.face_ids),
        groups.decisions(db, question.decisions),
    )
    _, old, new = np.intersect1d(before["id"], now["id"], assume_unique=True, return_indices=True)
    same = before[old] == now[new]
    was, became = np.delete(before, old[same]), np.delete(now, new[same])
    edited = np.isin(before["photo"], np.append(was["photo"], became["photo"]))
    people = {who for who, facts in question.decisions.items() if who not in decisions or decisions[who] != facts}
    people.update(was["person"].tolist(), became["person"].tolist(), grouping.person[edited].tolist())
    doubted = list(people - {0})
    # A group is saved whole or not at all, or what is left of it would take the id.
    groups_doubted = np.setdiff1d(grouping.person[np.isin(before["person"], doubted)], [0])
    return edited | np.isin(before["person"], doubted) | np.isin(grouping.person, [*doubted, *groups_doubted])
