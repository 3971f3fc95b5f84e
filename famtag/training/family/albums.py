"""Libraries with a known family, made from faces that the networks never saw. No image is read.

Who appears with whom within a family is real. Friends, passers-by, dates and the user's answers are invented, at rates
that vary from one library to the next so that no single habit is learnt.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from famtag.family.clues import Clues, Sightings
from famtag.family.measuring import Company, measure
from famtag.family.network import MIRROR, Role, Told
from famtag.family.pairs import ends, ranks
from famtag.grouping.thresholds import THRESHOLDS
from famtag.kinship.model import KinModel
from famtag.kinship.profiles import pool
from famtag.kinship.relations import RELATIONS
from famtag.training.families import UNKNOWN, Families
from famtag.vision.results import Floats, Ints
from famtag.vision.vectors import unit

PACK = "builtin"
# Years from the first one's birth to the second one's: the mean and the deviation.
GAPS = {Role.PARENT: (29, 5.5), Role.SIBLING: (0, 5), Role.PARTNER: (0, 5), Role.GRANDPARENT: (57, 8)}


@dataclass(frozen=True)
class Album:
    clues: Clues
    told: Told
    roles: Ints  # by pair: what the lower row is to the higher


@dataclass(frozen=True)
class Stock:
    """The families of one fold. The arrays are by view (clean, degraded) and by face of `families.faces`."""

    families: Families
    traits: Floats
    identity: Floats

    @cached_property
    def member(self) -> Ints:
        return self.families.member[self.families.faces]

    @cached_property
    def family(self) -> Ints:
        return self.families.family[self.member]

    @cached_property
    def photo(self) -> Ints:
        return self.families.photo[self.families.faces]

    @cached_property
    def roles(self) -> Ints:
        """By two members: what the first is to the second."""
        family = self.families.family
        roles = np.where(family[:, None] == family, np.int8(Role.FAMILY), np.int8(Role.NOTHING))
        links = [(a, b, Role[RELATIONS[index].kind.upper()]) for a, b, index in self.families.pairs]
        for a, b, role in [*links, *((a, b, Role.PARTNER) for a, b in self.families.spouses)]:
            roles[a, b], roles[b, a] = role, MIRROR[role]
        np.fill_diagonal(roles, Role.SAME)
        return roles


def make_album(stock: Stock, hosts: Ints, model: KinModel, rng: np.random.Generator) -> Album | None:
    """A library of these families. None if it would hold fewer than two people."""
    faces, photo = _with_outsiders(stock, *_family_photos(stock, hosts, rng), rng)
    view = (rng.random(len(faces)) < rng.choice([0, 0.2, 0.5])).astype(int)
    traits, identity = (values[view, faces].astype(np.float32) for values in (stock.traits, stock.identity))
    person, member, main = _grouped(stock.member[faces], unit(identity), traits[:, -2], rng)
    if rng.random() < (0.15 if len(hosts) == 1 else 0.4):
        traits[:, :-2] = _of_one_ancestry(traits[:, :-2], rng)
    if len(member) < 2:
        return None
    roles = stock.roles[np.ix_(member, member)]
    births = _births(roles, pool(traits, identity, person).traits[:, -2], rng)
    year = _years(photo, births[person] + traits[:, -2] * rng.normal(1, 0.13, len(member))[person], rng)
    seen = Sightings(person=person, photo=photo, year=year, age=traits[:, -2])

    said = rng.random(len(member)) < rng.choice([0, 0.5, 1], p=[0.85, 0.1, 0.05])
    gender = stock.families.female[member]
    female = np.where(said & (gender != UNKNOWN), gender, np.nan).astype(np.float32)
    clues = measure(np.arange(len(member)), pool(traits, identity, person), female, seen, Company.of(seen), model, PACK)
    a, b = ends(clues.pairs.keys)
    # A relation is worth proposing once: for the largest group of each of the two.
    roles = np.where((main[a] & main[b]) | np.isin(roles[a, b], (Role.NOTHING, Role.SAME)), roles[a, b], Role.FAMILY)
    known, rejected = _answers(roles, clues, rng)
    born = np.where(said, births, np.nan).astype(np.float32)
    return Album(clues, Told(female=female, born=born, known=known, rejected=rejected), roles.astype(np.int64))


def _family_photos(stock: Stock, hosts: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    faces = np.flatnonzero(np.isin(stock.family, hosts))
    photos, photo, sizes = np.unique(stock.photo[faces], return_inverse=True, return_counts=True)
    kept = rng.random(len(photos)) < rng.choice([0, 0.4, 0.7, 0.9, 1], p=[0.06, 0.1, 0.2, 0.24, 0.4])
    for host in hosts:  # one photo of each stays, most often a group
        theirs = np.unique(photo[stock.family[faces] == host])
        kept[theirs[np.argmax(sizes[theirs] + 2 * rng.random(len(theirs)))]] = True
    absent = rng.random(stock.member.max() + 1) < rng.choice([0, 0.15])
    there = kept[photo] & ~absent[stock.member[faces]]
    there[np.argmax(kept[photo])] = True
    faces, photo = faces[there], photo[there]
    remaining = _of_portraits(stock.member[faces], photo, rng)
    faces, photo = faces[remaining], photo[remaining]
    if len(hosts) > 1 and rng.random() < 0.5:  # the families are friends, and meet in some photos
        meeting = np.where(rng.random(len(photos)) < 0.15, rng.choice(photo, len(photos)), np.arange(len(photos)))
        photo = meeting[photo]
    return faces, photo


def _of_portraits(member: Ints, photo: Ints, rng: np.random.Generator) -> Ints:
    """The faces that remain when some members, or all, are only ever photographed alone, as in inherited portraits.

    A photo is never cut in two, since its faces share a light that would pass for resemblance.
    """
    apart = rng.random(member.max() + 1) < rng.choice([0, 0.25, 1], p=[0.72, 0.16, 0.12])
    first = ranks(photo, rng.random(len(photo)) / np.bincount(member)[member]) == 0
    is_portrait = np.isin(photo, photo[first & apart[member]])
    return np.flatnonzero(np.where(is_portrait, first, ~apart[member]))


def _with_outsiders(stock: Stock, faces: Ints, photo: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Add friends, with all their faces, and passers-by with one: in the families' photos or in their own."""
    hosts, photos = np.unique(stock.family[faces]), np.unique(photo)
    free = np.flatnonzero(~np.isin(stock.family, hosts))
    order = rng.random(len(free)) ** (1 / np.sqrt(stock.families.face_counts[stock.member[free]]))
    if rng.random() < 0.3:  # real friends often share an ancestry
        order = -stock.traits[0, free, :-2] @ stock.traits[0, faces, :-2].mean(axis=0, dtype=np.float32)
    free = free[np.argsort(order)]
    one_of_each_family = free[np.sort(np.unique(stock.family[free], return_index=True)[1])]
    friends = rng.integers(9) * round(len(hosts) ** 0.7)
    passing = rng.choice([0, 0, 5, 15]) * len(hosts)
    apart = rng.choice([0, 0.3, 0.6, 1], p=[0.45, 0.25, 0.2, 0.1] if len(hosts) < 4 else [0.2, 0.2, 0.2, 0.4])
    all_faces, all_photos = [faces], [photo]
    for number, face in enumerate(one_of_each_family[: friends + passing]):
        theirs = np.flatnonzero(stock.member == stock.member[face]) if number < friends else np.array([face])
        joined = rng.permutation(photos)[: len(theirs)]
        own = -1 - theirs[: len(joined)]
        all_faces.append(theirs[: len(joined)])
        all_photos.append(np.where(rng.random(len(joined)) < apart, own, joined))
    return np.concatenate(all_faces), np.concatenate(all_photos)


def _of_one_ancestry(vectors: Floats, rng: np.random.Generator) -> Floats:
    """Draw everyone towards one look, as where the kin model has seen few people of a library's ancestry."""
    look = unit(vectors[rng.integers(len(vectors), size=3)].mean(axis=0))
    drawn: Floats = unit(unit(vectors) + rng.uniform(0.2, 1) * look) * np.linalg.norm(vectors, axis=1, keepdims=True)
    return drawn


def _grouped(member: Ints, identity: Floats, age: Floats, rng: np.random.Generator) -> tuple[Ints, Ints, Ints]:
    """Split people as grouping does. Returns each face's group, each group's member, and if it is their largest."""
    needed = THRESHOLDS[PACK].least + rng.uniform(-0.14, 0.04)
    person, members, main = np.empty(len(member), np.int64), list[int](), list[bool]()
    for who in rng.permutation(np.unique(member)):
        faces = np.flatnonzero(member == who)
        groups = _linked(faces, identity, needed)
        if len(groups[0]) > 2 and rng.random() < 0.04:  # the years between are missing
            by_age = groups[0][np.argsort(age[groups[0]])]
            groups[:1] = np.split(by_age, [rng.integers(1, len(by_age))])
        for number, group in enumerate(sorted(groups, key=len, reverse=True)):
            person[group] = len(members)
            members.append(who)
            main.append(number == 0)
    return person, np.array(members), np.array(main)


def _linked(faces: Ints, identity: Floats, needed: float) -> list[Ints]:
    """Each face joins the group whose mean it is most like, if that is enough. The most typical faces go first."""
    groups: list[list[int]] = []
    sums = np.zeros_like(identity[faces])
    for face in faces[np.argsort(-identity[faces] @ identity[faces].sum(axis=0))]:
        scores = np.append(unit(sums[: len(groups)]) @ identity[face], needed)
        if (best := int(scores.argmax())) == len(groups):
            groups.append([])
        groups[best].append(face)
        sums[best] += identity[face]
    return [np.array(group) for group in groups]


def _births(roles: Ints, age: Floats, rng: np.random.Generator) -> Floats:
    """Years of birth that fit the family: each person's follows from that of their closest relative so far."""
    births = np.full(len(roles), np.nan)
    steps = [(Role.SAME, 0, 0), *((role, *gap) for role, gap in GAPS.items())]
    steps += [(Role(MIRROR[role]), -mean, deviation) for role, mean, deviation in steps if mean]
    for start in range(len(roles)):
        if np.isnan(births[start]):
            births[start], queue = rng.normal(2000 - age[start], 12), [start]
            for who in queue:
                for role, mean, deviation in steps:
                    others = np.flatnonzero((roles[who] == role) & np.isnan(births))
                    births[others] = births[who] + rng.normal(mean, deviation, len(others))
                    queue.extend(others)
    return births.astype(np.float32)


def _years(photo: Ints, by_face: Floats, rng: np.random.Generator) -> Floats:
    """A date for some of the photos, from the year that each of their faces suggests. A few are a scanner's."""
    _, photo, sizes = np.unique(photo, return_inverse=True, return_counts=True)
    years = np.bincount(photo, by_face) / sizes + rng.normal(0, 2, len(sizes))
    years[rng.random(len(sizes)) < rng.choice([0, 0.15])] = np.quantile(years, 0.95)
    years[rng.random(len(sizes)) >= rng.choice([0, 0.3, 1], p=[0.65, 0.15, 0.2])] = np.nan
    return years[photo].astype(np.float32)


def _answers(roles: Ints, clues: Clues, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Some true relations confirmed, and some plausible wrong ones rejected."""
    truth = np.eye(len(Role), dtype=np.float32)[roles]
    share = rng.uniform(0, 0.7) * (rng.random() < 0.3)
    askable = np.isin(np.arange(len(Role)), range(Role.PARENT, Role.SAME))
    known = truth * askable * (rng.random((len(roles), 1)) < share)
    plausible = ((roles != Role.NOTHING) | (clues.pairs.together > 0)) & ~known.any(axis=1)
    rejected = (1 - truth) * askable * plausible[:, None] * (rng.random(truth.shape) < share / 12)
    return known, rejected.astype(np.float32)
