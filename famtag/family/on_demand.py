"""A tree that reads only what is asked of it. An imported one may hold many thousands of people."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, TypeVar

from famtag.family.tree import Life, Link, Tree

Value = TypeVar("Value")


class _ByPerson(dict[int, Value]):
    def __init__(self, read: Callable[[Collection[int]], Mapping[int, Value]]) -> None:
        self._read = read

    def __missing__(self, person: int) -> Value:
        self.load([person])
        return self[person]

    def get(self, person: int, _default: Any = None) -> Value:
        return self[person]

    def load(self, people: Iterable[int]) -> None:
        self.update(self._read({person for person in people if person not in self}))


class OnDemandTree(Tree):
    """It can list one person's links, and not all."""

    def __init__(self, links_of: Callable[[Collection[int]], Iterable[Link]], life_of: Callable[[int], Life]) -> None:
        def read(people: Collection[int]) -> dict[int, list[Link]]:
            found: dict[int, list[Link]] = {person: [] for person in people}
            for link in links_of(people):
                for person in found.keys() & link[:2]:
                    found[person].append(link)
            return found

        super().__init__()
        self.lives = _ByPerson(lambda people: {person: life_of(person) for person in people})
        self._links = self._read = _ByPerson(read)  # type: ignore[assignment]

    def expect(self, people: Iterable[int]) -> None:
        """Read these people's links in one go."""
        self._read.load(people)
