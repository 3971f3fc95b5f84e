"""The odd faces of much photographed people: those that fit nobody at first, and would each become a person."""

from collections import Counter
from collections.abc import Callable
from functools import cache

import numpy as np

from famtag.grouping.faces import Faces, Known
from famtag.grouping.index import nearest
from famtag.grouping.looks import CROWD, Looks, crowd_among, crowd_of, evened, members
from famtag.grouping.thresholds import Thresholds
from famtag.grouping.weak_faces import CLEAR, let_off
from famtag.vision.results import Ints

REGULAR = 20  # faces, from which someone is looked for among the strays
SAMPLED_PEOPLE = 2000  # for the crowd; more would only add matches by chance
SAMPLED_PHOTOS = 64  # of a person, to tell whom they are usually with


def gather_strays(faces: Faces, person: Ints, known: Known, people: Looks, limits: Thresholds) -> None:
    """Give them to the regular who clearly fits best. `people` has one look each; `person` is changed in place.

    Among many thousands of faces some always match by chance, so a stray has only the regulars to choose from. Less
    is asked of it where its photo shows that regular's usual company, but not the regular.
    """
    regulars = np.flatnonzero(people.weights >= REGULAR)
    rows = np.flatnonzero((person < 0) & np.isin(person, people.person[people.weights == 1]))
    if not len(regulars) or not len(rows):
        return
    scores, found = nearest(evened(people.vectors[regulars]), faces.vectors[rows], CROWD.stop, of_people=True)
    # Babies and faded prints resemble each other, whether regulars or not.
    some = evened(people.vectors[:: 1 + len(people) // SAMPLED_PEOPLE])
    crowd = np.maximum(crowd_of(scores), crowd_among(some, faces.vectors[rows]))
    needed = np.maximum(limits.least, crowd + limits.lead)
    in_photo = {photo: person[own].tolist() for photo, own in members(faces.photo)}
    company = _company(faces, person, in_photo, known)
    seated: set[tuple[int, int]] = set()
    hopeful = np.flatnonzero(scores[:, 0] >= needed - let_off(np.inf, limits))
    for at in hopeful[np.argsort(-scores[hopeful, 0], kind="stable")].tolist():
        row, photo = rows[at], int(faces.photo[rows[at]])
        mates = [company(mate) for mate in in_photo[photo] if mate and mate != person[row]]
        offers = [
            (score + let_off(sum(shares.get(who, 0) for shares in mates), limits), who)
            for score, who in zip(scores[at].tolist(), people.person[regulars[found[at]]].tolist(), strict=True)
            if score > 0 and who not in in_photo[photo] and (photo, who) not in seated
            if not known.bars(who, faces, rows[at : at + 1])[0]
        ]
        (score, who), (next_best, _), *_ = sorted([*offers, (0, 0), (0, 0)], reverse=True)
        if score >= max(needed[at], next_best + CLEAR):
            person[row] = who
            seated.add((photo, who))


def _company(
    faces: Faces, person: Ints, in_photo: dict[int, list[int]], known: Known
) -> Callable[[int], dict[int, float]]:
    """For a person: the share of their photos that shows each other person."""
    faces_of, in_part = (
        dict(members(person)),
        known.settled_people | set(person[faces.fixed & ~faces.confirmed].tolist()),
    )
    had_one = faces.person > 0
    moves = Counter(zip(faces.person[had_one].tolist(), person[had_one].tolist(), strict=True))
    now = dict(move for move, _ in reversed(moves.most_common()))  # what each id of the library has become

    @cache
    def shares(who: int) -> dict[int, float]:
        if who in in_part:
            sample = [[now.get(one, one) for one in seen] for seen in known.company(who, SAMPLED_PHOTOS)]
        else:
            photos = faces.photo[faces_of[who]]
            sample = [in_photo[photo] for photo in photos[:: 1 + len(photos) // SAMPLED_PHOTOS].tolist()]
        return {other: count / len(sample) for other, count in Counter(one for seen in sample for one in seen).items()}

    return shares
