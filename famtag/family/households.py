"""Between links, which join two people, and the families of a GEDCOM file, which hold partners and their children."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, pairwise

from famtag.family.tree import Link, Tree
from famtag.formats.gedcom.model import BY_BIRTH, Family, Individual, Pedigree


def links_in(tree: Pedigree) -> Iterator[Link]:
    """A link may come more than once. Placeholders have none: their parents are their children's grandparents."""
    unknown = {key: list[int]() for key, one in tree.people.items() if one.placeholder}
    for family in tree.families:
        for child in family.children.keys() & unknown.keys():
            unknown[child] += family.parents - unknown.keys()
    for family in tree.families:
        yield from (link for link in _links_of(family) if link.a not in unknown and link.b not in unknown)
        for parent in family.parents & unknown.keys():
            children = family.children.keys() - unknown.keys()
            yield from (Link(elder, child, "grandparent") for elder in unknown[parent] for child in children)
    for key, one in tree.people.items():
        yield from (Link(elder, key, "grandparent") for elder in one.grandparents if not unknown.keys() & {elder, key})


def _links_of(family: Family) -> Iterator[Link]:
    if len(family.parents) == 2 and family.together:
        yield Link.of(min(family.parents), max(family.parents), "partner")
    for child in family.children:
        yield from (Link(parent, child, "parent", nature) for parent, nature in family.natures(child).items())
    if not family.parents:
        born = (child for child, natures in family.children.items() if natures == BY_BIRTH)
        yield from (Link.of(a, b, "sibling") for a, b in pairwise(born))


def as_pedigree(people: Mapping[int, Individual], links: Sequence[Link], imported: Iterable[Family]) -> Pedigree:
    """Families that state these links: the imported ones as far as they still hold, and new ones for the rest."""
    tree = Tree(links)
    homes = _Homes(people, _still_true(list(imported), tree))
    said = {link[:3] for family in homes.tree.families for link in _links_of(family)}
    rest = [link for link in links if link[:3] not in said]
    for link in rest:
        if link.kind == "partner":
            homes.of(link[:2])

    # Siblings whom no imported family joins go under the parents that follow from that.
    implied = Tree(
        [*(link for link in links if link.kind == "parent"), *(one for one in rest if one.kind == "sibling")]
    )
    for child in people:
        by_nature = defaultdict(list)
        for parent, nature in sorted(implied.parents(child).items()):
            if (parent, child, "parent") not in said:
                by_nature[nature].append(parent)
        for nature, parents in by_nature.items():
            for start in range(0, len(parents), 2):
                homes.of(parents[start : start + 2]).children[child] = (nature, nature)
    for child in people:
        brood = implied.brood(child)
        if len(brood) > 1 and child == min(brood) and not set.intersection(*map(implied.birth_parents, brood)):
            homes.tree.families.append(Family((None, None), dict.fromkeys(sorted(brood), BY_BIRTH)))

    grandparents = defaultdict(list)
    for link in rest:
        if link.kind == "grandparent":
            grandparents[link.b].append(link.a)
    for child, elders in grandparents.items():
        homes.add_grandparents(child, elders, tree)
    for family in homes.tree.families:
        family.together = all(family.parents - {one} <= tree.partners(one) for one in family.parents)
    return homes.tree


class _Homes:
    """A pedigree in the making."""

    def __init__(self, people: Mapping[int, Individual], families: list[Family]) -> None:
        self.tree = Pedigree(dict(people), families)
        self._by_parents = {family.parents: family for family in reversed(families)}
        self._placeholders = count(-1, -1)

    def of(self, parents: Sequence[int]) -> Family:
        """The family of one parent or two."""
        if (key := frozenset(parents)) not in self._by_parents:
            order = {"male": 0, "female": 2}
            ranked = sorted((order.get(self.tree.people[one].gender or "", 1), one) for one in parents)
            (rank, first), second = ranked[0], ranked[1][1] if ranked[1:] else None
            self._by_parents[key] = Family((None, first) if rank == 2 and second is None else (first, second))
            self.tree.families.append(self._by_parents[key])
        return self._by_parents[key]

    def add_grandparents(self, child: int, elders: list[int], tree: Tree) -> None:
        """Through a placeholder, unless that would be a third parent or the tree shows the way already."""
        parents = tree.birth_parents(child)
        beside = [one for one in elders if len(parents) > 1 or any(one in tree.birth_parents(p) for p in parents)]
        self.tree.people[child].grandparents = beside
        waiting = [one for one in elders if one not in beside]
        while waiting:
            couple = [waiting[0], *[one for one in waiting if one in tree.partners(waiting[0])][:1]]
            waiting = [one for one in waiting if one not in couple]
            between = next(self._placeholders)
            self.tree.people[between] = Individual("", placeholder=True)
            self.of(couple).children[between] = BY_BIRTH
            self.of([between]).children[child] = BY_BIRTH


def _still_true(families: list[Family], tree: Tree) -> list[Family]:
    said = {link for family in families for link in _links_of(family)}
    pairs = {link[:2] for link in said if link.kind == "parent"}
    kept = []
    for family in families:
        now = Family(family.partners)
        eldest = next((child for child, natures in family.children.items() if natures == BY_BIRTH), 0)
        for child, natures in family.children.items():
            own = {link.a: link for link in tree.links(child) if link.kind == "parent" and link.b == child}
            if not family.parents:
                holds = natures != BY_BIRTH or child in tree.brood(eldest)
            else:  # a child who has since gained a second parent moves to the family of both
                gained = {link.nature for link in own.values() if link[:2] not in pairs}
                holds = family.parents <= own.keys() and (
                    len(family.parents) == 2 or own[min(family.parents)].nature not in gained
                )
            if holds:
                first, second = (
                    nature if parent is None or own[parent] in said else own[parent].nature or nature
                    for parent, nature in zip(family.partners, natures, strict=True)
                )
                now.children[child] = (first, second)
        alone = len(family.parents) == 1 and not family.children
        if now.children or alone or any(tree.partners(one) & family.parents for one in family.parents):
            kept.append(now)
    return kept


def changed_families(families: Iterable[Family], stored: Mapping[int, Family]) -> dict[int, Family]:
    """By number: the families that are new, and those that have gained a partner or a child."""
    alike, numbers_of = defaultdict(list), defaultdict(list)
    for number, family in stored.items():
        alike[family.parents, frozenset(family.children)].append(number)
        for one in (*family.parents, *family.children):
            numbers_of[one].append(number)
    unused, others = set(stored), []
    for family in families:
        if same := alike.get((family.parents, frozenset(family.children))):
            unused.remove(same.pop())
        else:
            others.append(family)

    changed, fresh = {}, count(max(stored, default=0) + 1)
    for family in others:
        near = (number for one in (*family.parents, *family.children) for number in numbers_of.get(one, ()))
        number = next((one for one in near if one in unused and _has_grown(stored[one], family)), 0)
        if not number:
            changed[next(fresh)] = family
            continue
        unused.remove(number)
        old = stored[number]
        if family.parents != old.parents or family.children.keys() - old.children.keys():
            partners = old.partners if family.parents == old.parents else family.partners
            turned = {one: how if partners == family.partners else how[::-1] for one, how in family.children.items()}
            changed[number] = Family(partners, old.children | turned)
    return changed


def _has_grown(old: Family, new: Family) -> bool:
    """Whether these are one family at two times."""
    if old.parents == new.parents:
        return len(old.parents) == 2 or not old.children.keys().isdisjoint(new.children)
    return old.parents < new.parents and old.children.keys() <= new.children.keys()
