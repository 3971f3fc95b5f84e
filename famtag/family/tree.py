"""A family tree: its links, what follows from them, and what would make it impossible."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, Self

KINDS = ("parent", "grandparent", "sibling", "partner")
NATURES = ("birth", "adoptive", "step", "foster")
MUTUAL = ("sibling", "partner")

YEAR = 365.25
YOUNGEST = {"birth": 10, "adoptive": 0, "foster": 0, "grandparent": 20}  # the least years between the two births


class Link(NamedTuple):
    """a is the elder; of siblings and partners, the lower id. Siblings have both birth parents in common."""

    a: int
    b: int
    kind: str
    nature: str | None = None  # of a parent

    @classmethod
    def of(cls, a: int, b: int, kind: str, nature: str = "birth") -> Self:
        return (
            cls(min(a, b), max(a, b), kind) if kind in MUTUAL else cls(a, b, kind, nature if kind == "parent" else None)
        )

    def renumbered(self, numbers: Mapping[int, int]) -> Self:
        return self.of(numbers[self.a], numbers[self.b], self.kind, self.nature or "birth")

    def other(self, person: int) -> int:
        return self.a + self.b - person

    def words(self, called: Callable[[int], str]) -> str:
        if self.kind in MUTUAL:
            return f"{called(self.a)} and {called(self.b)} are {self.kind}s"
        role = self.kind if self.nature in (None, "birth") else f"{self.nature} parent"
        return f"{called(self.a)} is {'an' if self.nature == 'adoptive' else 'a'} {role} of {called(self.b)}"


@dataclass(frozen=True)
class Life:
    born_earliest: date | None = None
    born_latest: date | None = None
    died_latest: date | None = None


class Problem(NamedTuple):
    rule: str  # a sentence with a {} for each of the people
    people: tuple[int, ...]


class Tree:
    """Holds any links, impossible ones too, since an imported tree is kept as it is stated."""

    def __init__(self, links: Iterable[Link] = (), lives: Mapping[int, Life] | None = None) -> None:
        self.lives = lives or {}
        self._links: defaultdict[int, list[Link]] = defaultdict(list)
        self._broods: dict[int, set[int]] = {}  # these three remember answers until a link changes them
        self._elders: dict[int, tuple[Link, ...]] = {}
        self._parents: dict[int, dict[int, str]] = {}
        for link in links:
            self.add(link)

    def add(self, link: Link) -> None:
        self._links[link.a].append(link)
        self._links[link.b].append(link)
        self._forget(link)

    def remove(self, link: Link) -> None:
        self._links[link.a].remove(link)
        self._links[link.b].remove(link)
        self._forget(link)

    def _forget(self, changed: Link) -> None:
        if changed.kind == "sibling":
            self._broods = {}
        if changed.kind != "partner":
            self._elders, self._parents = {}, {}

    def links(self, person: int | None = None) -> list[Link]:
        """One person's, or all."""
        if person is not None:
            return self._links.get(person, [])
        return [link for one, theirs in self._links.items() for link in theirs if link.a == one]

    def between(self, a: int, b: int) -> list[Link]:
        return [link for link in self.links(a) if link.other(a) == b]

    def nearest(self, people: Iterable[int], count: int) -> list[int]:
        """These people, and then those who are the fewest links away, up to `count` in all."""
        found = list(dict.fromkeys(people))
        seen = set(found)
        for person in found:
            for link in self.links(person):
                if len(found) < count and link.other(person) not in seen:
                    seen.add(link.other(person))
                    found.append(link.other(person))
        return found

    # What follows

    def partners(self, person: int) -> set[int]:
        return {link.other(person) for link in self.links(person) if link.kind == "partner"}

    def brood(self, person: int) -> set[int]:
        """The person, and all whom sibling links join to them."""
        if person not in self._broods:
            brood = reached(
                [person], lambda one: (link.other(one) for link in self.links(one) if link.kind == "sibling")
            )
            self._broods |= dict.fromkeys(brood, brood)
        return self._broods[person]

    def parents(self, person: int) -> dict[int, str]:
        """Each with the nature of the link. Those of siblings count, unless the person came to them another way."""
        if person in self._parents:
            return self._parents[person]
        own = {link.a: link.nature or "" for link in self._above([person]) if link.kind == "parent"}
        shared = {link.a: "birth" for link in self._above_brood(person) if link.nature == "birth"}
        shared.pop(person, None)  # an imported tree may make someone a parent of their own sibling
        apart = any(own.get(parent, "birth") != "birth" for parent in shared)
        return self._parents.setdefault(person, own if apart else shared | own)

    def birth_parents(self, person: int) -> set[int]:
        return {parent for parent, nature in self.parents(person).items() if nature == "birth"}

    def children(self, person: int) -> dict[int, str]:
        linked = (link.b for link in self.links(person) if link.kind == "parent" and link.a == person)
        natures = ((child, self.parents(child).get(person)) for one in linked for child in self.brood(one))
        return {child: nature for child, nature in natures if nature}

    def siblings(self, person: int) -> set[int]:
        """By a link, or by both birth parents."""
        parents = self.birth_parents(person)
        others = self.children(min(parents)) if len(parents) > 1 else {}
        return (self.brood(person) | {one for one in others if self.birth_parents(one) == parents}) - {person}

    def grandparents(self, person: int) -> set[int]:
        stated = {link.a for link in self._above_brood(person) if link.kind == "grandparent"}
        return stated.union(*(self.birth_parents(parent) for parent in self.birth_parents(person))) - {person}

    def settled(self, people: Iterable[int]) -> set[Link]:
        """The links, stated or implied, in which one of these people is the younger, a sibling or a partner."""
        found = set()
        for person in people:
            if self.links(person):
                found |= {Link(parent, person, "parent", nature) for parent, nature in self.parents(person).items()}
                found |= {Link(elder, person, "grandparent") for elder in self.grandparents(person)}
                found |= {Link.of(person, other, "sibling") for other in self.siblings(person)}
                found |= {Link.of(person, other, "partner") for other in self.partners(person)}
        return found

    def affected(self, people: Iterable[int]) -> set[int]:
        """All whose parents, siblings or grandparents a link of these people bears on."""
        found = {one for person in people for one in self.brood(person)}
        below = (link.b for one in found for link in self.links(one) if link.a == one and link.kind not in MUTUAL)
        return found.union(*map(self.brood, below))

    # What cannot be

    def problems(self, people: Iterable[int]) -> set[Problem]:
        """What is impossible about these people and those whom their links affect."""
        given = set(people)  # a ring that a link closes passes through its own two people
        rings = {Problem("{} would be their own ancestor.", (one,)) for one in given if self._is_own_ancestor(one)}
        return rings.union(*map(self._problems_of, self.affected(given)))

    def _problems_of(self, person: int) -> Iterator[Problem]:
        brood, parents, grandparents = self.brood(person), self.birth_parents(person), self.grandparents(person)
        if len(parents) > 2:
            why = ", as siblings have the same parents" if len(brood) > 1 else ""
            listed = ", ".join("{}" for _ in parents)
            yield Problem(f"{{}} would have more than two birth parents{why}: {listed}.", (person, *sorted(parents)))
        others = Counter(link.other(person) for link in self.links(person))
        for other in (one for one, links in others.items() if links > 1 and one > person):
            yield Problem("{} and {} would be related in two ways.", (person, other))
        for partner in self.partners(person):
            if partner in brood or parents & self.birth_parents(partner):
                yield Problem("{} and {} would be both partners and siblings.", (*sorted((person, partner)),))
            if partner in parents | grandparents:
                yield Problem("{} would be both a partner and an ancestor of {}.", (partner, person))
        for elder in grandparents:
            if parents & self.birth_parents(elder):
                yield Problem("{} would be both a sibling and a grandparent of {}.", (elder, person))
        for elder in parents & grandparents:
            yield Problem("{} would be both a parent and a grandparent of {}.", (elder, person))
        for elder, nature in [*self.parents(person).items(), *((one, "grandparent") for one in grandparents)]:
            yield from self._problems_of_age(elder, person, nature)

    def _problems_of_age(self, elder: int, younger: int, nature: str) -> Iterator[Problem]:
        first, second = self.lives.get(elder), self.lives.get(younger)
        if first is None or second is None or nature not in YOUNGEST:  # a step-parent may be of any age
            return
        role = "grandparent" if nature == "grandparent" else "parent"
        if first.born_earliest and second.born_latest:
            years = (second.born_latest - first.born_earliest).days / YEAR
            if years <= YOUNGEST[nature]:
                yield Problem(f"{{}} was born too late to be a {role} of {{}}.", (elder, younger))
        if role == "parent" and first.died_latest and second.born_earliest:
            years = (second.born_earliest - first.died_latest).days / YEAR
            if years > 1:
                yield Problem("{} died too early to be a parent of {}.", (elder, younger))

    def _above(self, people: Iterable[int]) -> Iterator[Link]:
        return (link for one in people for link in self.links(one) if link.b == one and link.kind not in MUTUAL)

    def _above_brood(self, person: int) -> tuple[Link, ...]:
        if person not in self._elders:
            brood = self.brood(person)
            self._elders |= dict.fromkeys(brood, tuple(self._above(brood)))
        return self._elders[person]

    def _is_own_ancestor(self, person: int) -> bool:
        """Siblings count as one. Step links are left out: two marriages can really close a ring of them."""

        def line(upward: bool) -> Iterator[int]:
            followed: set[int] = set()  # each brood once, however many are in it

            def next_to(one: int) -> Iterator[int]:
                if one in followed:
                    return iter(())
                followed.update(self.brood(one))
                links = (
                    link for member in self.brood(one) for link in self.links(member) if (link.b == member) == upward
                )
                descent = (link for link in links if link.kind not in MUTUAL and link.nature != "step")
                return (other for link in descent for other in self.brood(link.a if upward else link.b))

            return _reaching(next_to(person), next_to)

        # Either way would do, and an imported tree may be vast in one of them: stop when the shorter ends.
        return any(person in pair for pair in zip(line(upward=True), line(upward=False), strict=False))


def reached(start: Iterable[int], following: Callable[[int], Iterable[int]]) -> set[int]:
    return set(_reaching(start, following))


def _reaching(start: Iterable[int], following: Callable[[int], Iterable[int]]) -> Iterator[int]:
    found = set(start)
    waiting = list(found)
    while waiting:
        yield waiting[-1]
        for one in following(waiting.pop()):
            if one not in found:
                found.add(one)
                waiting.append(one)
