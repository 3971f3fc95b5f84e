"""Faces into looks, and looks into people."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from famtag.grouping.faces import Faces, Known
from famtag.grouping.index import Vectors, nearest
from famtag.grouping.linking import Linker, Links
from famtag.grouping.looks import Looks, crowd_among, evened, members
from famtag.grouping.thresholds import Thresholds
from famtag.vision.results import Floats, Ints

FACE_NEIGHBOURS, LOOK_NEIGHBOURS = 8, 16
ROUNDS = 2  # of searching again, now that the groups are larger and their means truer
SAME_AGE_DAYS = 550  # so that two photos known only by consecutive years count
BARRED_SHARE = 0.25  # of a group's faces: fewer are a wrong date or a stray face, and are taken out afterwards
KNOWN_REACH = 0.8  # any one look of a known person speaks for them
MOST_MATES = 8  # the rest of a crowd is not company
ROUGH = 0.02  # stricter, for the first grouping
MANY_FACES, CHIP = 20, 0.25  # a group with so many may shed chips, of at most this share of its size
NEAR_FIRST = 0.1  # stricter, while only looks of about one date are joined


def cluster(faces: Faces, rows: Ints, person: Ints, known: Known, limits: Thresholds) -> tuple[Ints, Looks]:
    """The look of each of these faces, and everybody's looks. New people get negative numbers.

    `person` holds, for all faces, the person that they are bound to, or 0.
    """
    look_of, looks = _looks(faces, rows, person, limits)
    faces_of = [rows[own] for _, own in members(look_of)]
    if known.settled is not None:
        looks = Looks.joined([looks, known.settled])
    bound_photos = defaultdict(set)
    for row in np.flatnonzero(person):
        bound_photos[int(person[row])].add(int(faces.photo[row]))

    def photos(look: int) -> list[int]:
        return faces.photo[faces_of[look]].tolist() if look < len(faces_of) else []

    def refuses(who: int, group: Sequence[int]) -> bool:
        if who not in known.lives and who not in known.rejected:
            return False
        return bool(known.bars(who, faces, np.concatenate([faces_of[look] for look in group])).mean() >= BARRED_SHARE)

    vectors, given = evened(looks.vectors), len(faces_of)
    links = Links.among(vectors, given, LOOK_NEIGHBOURS, limits.lowest)

    def linker(crowd: Floats | None = None, company: Floats | None = None) -> Linker:
        groups = Linker(looks, photos, crowd=crowd, company=company, refuses=refuses)
        groups.gather_people(bound_photos)
        return groups

    # The crowd must be of other people, and not of this person's other looks: so group roughly first.
    rough = linker()
    rough.link_plainly(links, limits.least + ROUGH)
    roughly, crowd = rough.numbers, np.zeros(len(looks), np.float32)
    del rough, vectors  # with a million faces, each of these takes most of a gigabyte
    people = _without_chips(looks.pooled(roughly), limits)
    in_play = np.union1d(np.arange(given), links.b)
    crowd[in_play] = crowd_among(people, evened(looks.vectors[in_play] if given < len(looks) else looks.vectors))
    del people

    final = linker(crowd, _company(faces, rows, look_of, looks))
    _link_people(final, links, given, limits)
    numbers = np.unique(final.numbers, return_inverse=True)[1]

    bound = np.zeros(len(looks), np.int64)
    np.maximum.at(bound, numbers, looks.person)
    owner = np.where(bound[numbers] > 0, bound[numbers], -1 - numbers)
    return look_of, replace(looks, person=owner)


def _looks(faces: Faces, rows: Ints, person: Ints, limits: Thresholds) -> tuple[Ints, Looks]:
    """Faces that are very alike and of about one date. Returns the look of each face, and the looks."""
    single = faces.looks(rows, person)
    links = Links.among(single.vectors, len(single), FACE_NEIGHBOURS, limits.tight)
    links = links[(single.person[links.a] == single.person[links.b]) & ~(links.days_apart(single) > SAME_AGE_DAYS)]
    photo = faces.photo[rows]
    linker = Linker(single, lambda face: (int(photo[face]),))
    linker.link_plainly(links, limits.tight)
    look_of = np.unique(linker.numbers, return_inverse=True)[1]
    del linker, links
    return look_of, single.pooled(look_of)


def _without_chips(groups: Looks, limits: Thresholds) -> Vectors:
    """The evened means of the groups, but for small ones that may well be the odd faces of a large one.

    Someone with hundreds of faces has dozens that fit no look. As a crowd, those would keep each other out.
    """
    means, large = evened(groups.vectors), np.flatnonzero(groups.weights >= MANY_FACES)
    if not len(large):
        return means
    scores, rows = nearest(means[large], means, 1)
    return means[(scores[:, 0] < limits.lowest) | (groups.weights > CHIP * groups.weights[large[rows[:, 0]]])]


def _company(faces: Faces, rows: Ints, look_of: Ints, looks: Looks) -> Floats:
    """How many other faces each look is seen with, over the root of the library's total."""
    _, place, count = np.unique(faces.photo, return_inverse=True, return_counts=True)
    mates = np.minimum(count[place] - 1, MOST_MATES)[rows]
    company = looks.weights * (mates.mean() if len(mates) else 0)  # settled people are taken to be average
    company[: look_of.max(initial=-1) + 1] = np.bincount(look_of, mates)
    return np.asarray(company / np.sqrt(max(company.sum(), 1)), np.float32)


def _reach(looks: Looks, links: Links) -> Floats:
    """Two single faces say little of their groups, and two large looks much."""
    reach = 1 - (looks.weights[links.a] * looks.weights[links.b]) ** -0.25
    known = (looks.person[links.a] > 0) | (looks.person[links.b] > 0)
    return np.asarray(np.maximum(reach, known * KNOWN_REACH), np.float32)


def _link_people(linker: Linker, links: Links, given: int, limits: Thresholds) -> None:
    """The first `given` looks are of the faces in question."""
    reach = _reach(linker.looks, links)
    # Brothers are more alike as babies than either is to himself at five. Following each through time first lets
    # the photos that show both keep them apart.
    if (far := links.days_apart(linker.looks) > SAME_AGE_DAYS).any():
        linker.link(links[~far], reach[~far], limits, NEAR_FIRST)
    linker.link(links, reach, limits)
    for _ in range(ROUNDS):
        _, some_look, numbers = np.unique(linker.numbers, return_index=True, return_inverse=True)
        some_look, means = np.sort(some_look), evened(linker.looks.pooled(some_look[numbers]).vectors)
        found = Links.among(means, int((some_look < given).sum()), LOOK_NEIGHBOURS, limits.lowest)
        between = Links(some_look[found.a], some_look[found.b], found.alike)
        if not linker.link(links + between, np.append(reach, np.zeros_like(found.alike)), limits):
            break
