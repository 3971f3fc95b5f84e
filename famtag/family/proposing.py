"""From the network's chances to proposals that make a possible family together with what is confirmed."""

from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from famtag.family.clues import Clues
from famtag.family.evidence import explain
from famtag.family.network import MIRROR, Role, Told, chances
from famtag.family.pairs import ends, find, key, triangles
from famtag.family.tree import Link, Problem, Tree
from famtag.vision.results import Floats, Ints

WORTH_PROPOSING = 0.1
CERTAIN = 0.99  # the most that a proposal ever has
HOUSEHOLD, REUNION = 7, 14  # people in a photo; the second is for those who meet more than once
CALIBRATION = 2  # on the odds: the made-up libraries that the network is fitted on are harder than real photos
PLAINLY = 0.97  # a probability of being female, or male, that is taken as a fact

# Years from the first one's estimated birth to the second one's: the mean and the deviation.
BIRTH_GAPS = {
    Role.PARENT: (29, 10),
    Role.CHILD: (-29, 10),
    Role.GRANDPARENT: (57, 12),
    Role.GRANDCHILD: (-57, 12),
    Role.SIBLING: (0, 9),
}

ELDER_FIRST = {"parent": Role.PARENT, "grandparent": Role.GRANDPARENT, "sibling": Role.SIBLING, "partner": Role.PARTNER}
KIND_OF = {Role(one): kind for kind, role in ELDER_FIRST.items() for one in (role, MIRROR[role])}


@dataclass(frozen=True, kw_only=True)
class Knowledge:
    """What is known apart from the clues. People are ids, and a pair has the lower one first."""

    tree: Tree = field(default_factory=Tree)  # of confirmed links
    rejected: Collection[Link] = ()
    female: Mapping[int, float] = field(default_factory=dict)
    born: Mapping[int, float] = field(default_factory=dict)
    different: Mapping[tuple[int, int], bool] = field(default_factory=dict)  # whether they are twins
    same: Mapping[tuple[int, int], float] = field(default_factory=dict)  # grouping's chance that they are one


@dataclass(frozen=True)
class Proposal:
    link: Link
    probability: float
    direction_open: bool  # nothing shows who is the elder; the probability is half that of either way round
    evidence: list[str]


@dataclass(frozen=True)
class Beliefs:
    clues: Clues
    told: Told
    chances: Floats  # by pair and role

    @property
    def female(self) -> Floats:
        return self.told.female_among(self.clues.people)

    def roles_towards(self, person: int) -> dict[int, Floats]:
        """For each who is paired with the person, the chance of each role that they may have."""
        a, b = self.people()
        before, after = self.chances[b == person], self.chances[a == person][:, MIRROR]
        return dict(zip([*a[b == person].tolist(), *b[a == person].tolist()], [*before, *after], strict=True))

    def people(self) -> tuple[Ints, Ints]:
        """The ids of each pair."""
        a, b = ends(self.clues.pairs.keys)
        return self.clues.people.ids[a], self.clues.people.ids[b]


def weigh(clues: Clues, known: Knowledge) -> Beliefs:
    pairs, told = clues.pairs, _told(clues, known)
    if not len(pairs.keys):
        return Beliefs(clues, told, np.zeros((0, len(Role)), np.float32))
    found = chances(clues, told)
    found[:, list(KIND_OF)] *= CALIBRATION * _allowance_for_groups(clues)[:, None]
    _follow_dates(found, clues, told)

    # Being one person competes with every relation.
    same = found[:, Role.SAME].copy()
    at, there = _places(clues, known.same)
    same[at] = np.maximum(same[at], np.array([*known.same.values()])[there])
    same[(pairs.together > 0) | told.known.any(axis=1)] = 0
    same[_places(clues, known.different)[0]] = 0
    found[:, Role.SAME] = 0
    found *= ((1 - same) / np.maximum(found.sum(axis=1), 1e-30))[:, None]
    found[:, Role.SAME] = same

    twins = _places(clues, [pair for pair, are_twins in known.different.items() if are_twins])[0]
    twins = twins[told.rejected[twins, Role.SIBLING] == 0]
    found[twins] = np.eye(len(Role))[Role.SIBLING]
    return Beliefs(clues, told, found)


def _allowance_for_groups(clues: Clues) -> Floats:
    """A factor on each pair's odds, where they only ever meet, or one of them is only ever seen, in a large group.

    The large groups that the network was fitted on are all families. Most are teams, classes and parties, whose
    members share an age, a light and often an ancestry.
    """
    pairs, smallest = clues.pairs, clues.people.smallest_group
    shared = 1 + pairs.together / np.maximum(pairs.closeness, 1e-9)
    a, b = ends(pairs.keys)
    size = np.maximum(shared, np.maximum(smallest[a], smallest[b]))
    factor: Floats = np.minimum(np.where(pairs.together > 1, REUNION, HOUSEHOLD) / size, 1) ** 3
    return factor


def _follow_dates(found: Floats, clues: Clues, told: Told) -> None:
    """Of two who are never seen side by side, dates alone say who is the elder. The network also heeds their looks."""
    a, b = ends(clues.pairs.keys)
    birth, roles = told.births_among(clues.people), np.array(list(BIRTH_GAPS))
    at = np.flatnonzero((clues.pairs.aged == 0) & np.isfinite(birth[b] - birth[a]))
    mean, deviation = np.array(list(BIRTH_GAPS.values())).T
    fit = np.exp(-0.5 * (((birth[b] - birth[a])[at, None] - mean) / deviation) ** 2)
    shares = ((found[at] + found[at][:, MIRROR]) * (told.rejected[at] == 0))[:, roles] * fit
    total = found[at][:, roles].sum(axis=1, keepdims=True)
    found[np.ix_(at, roles)] = total * shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-30)


def one_person(beliefs: Beliefs, about: Collection[int], least: float) -> dict[tuple[int, int], float]:
    """Which pairs of these people may be one person. The one in fewer photos comes first."""
    people, (a, b) = beliefs.clues.people, ends(beliefs.clues.pairs.keys)
    first, second = people.ids[np.where(people.photos[a] < people.photos[b], [a, b], [b, a])].tolist()
    same = beliefs.chances[:, Role.SAME] * beliefs.clues.touching(np.isin(people.ids, list(about)))
    return {(first[at], second[at]): min(float(same[at]), CERTAIN) for at in np.flatnonzero(same >= least)}


def propose(beliefs: Beliefs, tree: Tree, standing: dict[Link, float], about: Collection[int]) -> list[Proposal]:
    """Proposals about these people, the likeliest first. Each fits into `tree` and is added to it.

    `tree` holds the confirmed links and the `standing` proposals, which are about others.
    """
    people, female = beliefs.clues.people, beliefs.female
    plain = np.abs(female - 0.5) > PLAINLY - 0.5
    genders = dict(zip(people.ids[plain].tolist(), (female[plain] > 0.5).tolist(), strict=True))
    chosen = {}
    for link, probability, direction_open, at in _claims(beliefs):
        wanted = link.a in about or link.b in about
        if wanted and not tree.between(link.a, link.b) and _fits(tree, link, genders):
            chosen[link] = probability, direction_open, at
    likely = ChainMap({link: values[0] for link, values in chosen.items()}, standing)
    return [
        Proposal(link, probability, is_open, explain(link, beliefs.clues, beliefs.told, at, tree, likely, is_open))
        for link, (probability, is_open, at) in chosen.items()
    ]


def _claims(beliefs: Beliefs) -> Iterator[tuple[Link, float, bool, int]]:
    """Each relation that is worth proposing, the likeliest first, with the place of its pair."""
    found, roles = beliefs.chances, np.array(list(KIND_OF))
    has_elder = roles != np.array(MIRROR)[roles]
    is_open = ~_ordered(beliefs)[:, None] & has_elder
    forward, backward = found[:, roles], found[:, MIRROR][:, roles]
    probability = np.where(is_open, (forward + backward) / 2, forward)
    # Of two open directions, the one that the apparent ages favour is listed.
    probability[(is_open & (forward < backward)) | beliefs.told.known.any(axis=1, keepdims=True)] = 0
    places, columns = np.nonzero(probability >= WORTH_PROPOSING)
    lower, higher = (ids.tolist() for ids in beliefs.people())
    for one in np.argsort(-probability[places, columns], kind="stable"):
        at, column = int(places[one]), columns[one]
        role = Role(roles[column])
        a, b = (higher[at], lower[at]) if role in (Role.CHILD, Role.GRANDCHILD) else (lower[at], higher[at])
        yield Link.of(a, b, KIND_OF[role]), min(float(probability[at, column]), CERTAIN), bool(is_open[at, column]), at


def _ordered(beliefs: Beliefs) -> NDArray[np.bool_]:
    """For which pairs anything shows who is the elder. How old each looks in photos of their own does not."""
    people, pairs, told = beliefs.clues.people, beliefs.clues.pairs, beliefs.told
    a, b = ends(pairs.keys)
    dated = np.isfinite(told.births_among(people))
    direct: NDArray[np.bool_] = (pairs.aged > 0) | (dated[a] & dated[b]) | told.known.any(axis=1)
    pair, first, second = (places % len(a) for places in triangles(pairs.keys))
    direct[pair[direct[first] & direct[second]]] = True
    return direct


def _fits(tree: Tree, link: Link, female: Mapping[int, bool]) -> bool:
    """Add the link unless it makes the tree impossible, or gives someone a parentage that faces are no grounds for."""

    def faults() -> set[Problem | int]:
        return {*tree.problems(link[:2]), *_oddities(tree, link, female)}

    tree.add(link)
    if after := faults():
        tree.remove(link)
        if not after <= faults():  # what the user has stated may have faults of its own
            return False
        tree.add(link)
    return True


def _oddities(tree: Tree, link: Link, female: Mapping[int, bool]) -> set[int]:
    """Who near this link has two birth parents of one gender or of one family, or too many grandparents."""
    found = set()
    for person in tree.affected(link[:2]):
        parents = tree.birth_parents(person)
        places = sum(2 - len(tree.birth_parents(parent)) for parent in parents) + 2 * (2 - len(parents))
        through_parents = {elder for parent in parents for elder in tree.birth_parents(parent)}
        if len(tree.grandparents(person) - through_parents) > places:
            found.add(person)
        if len(parents) == 2:
            a, b = parents
            related = b in tree.brood(a) or tree.birth_parents(a) & tree.birth_parents(b)
            if related or (a in female and female[a] == female.get(b)):
                found.add(person)
    return found


def _told(clues: Clues, known: Knowledge) -> Told:
    ids = clues.people.ids

    def by_person(values: Mapping[int, float]) -> Floats:
        return np.array([values.get(one, np.nan) for one in ids.tolist()], np.float32)

    def by_pair(links: Collection[Link]) -> Floats:
        marks = np.zeros((len(clues.pairs.keys), len(Role)), np.float32)
        roles = [ELDER_FIRST[link.kind] if link.a < link.b else MIRROR[ELDER_FIRST[link.kind]] for link in links]
        at, there = _places(clues, [link[:2] for link in links])
        marks[at, np.array(roles, np.int64)[there]] = 1
        return marks

    settled = known.tree.settled(clues.paired())
    return Told(
        female=by_person(known.female),
        born=by_person(known.born),
        known=by_pair(settled),
        rejected=by_pair(known.rejected),
    )


def _places(clues: Clues, pairs: Iterable[tuple[int, int]]) -> tuple[Ints, Ints]:
    """The places in the clues of those pairs of ids that were measured, and which of the pairs they are."""
    rows = find(clues.people.ids, np.array(list(pairs), np.int64).reshape(-1, 2))
    at = np.where(rows.min(axis=1) < 0, -1, find(clues.pairs.keys, key(*rows.T)))
    return at[at >= 0], np.flatnonzero(at >= 0)
