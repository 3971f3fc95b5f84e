"""What every import does once it knows who is who: it adds, and where the library says otherwise, the library wins."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from famtag.family.tree import Link, Tree
from famtag.services.people.person_edits import CLEARABLE, shown
from famtag.services.resolve import called
from famtag.store.family import relations
from famtag.store.library import Db
from famtag.store.people import Details

NOBODY = Details(None, None, None, None, None, None, None)


@dataclass
class Additions:
    db: Db
    relations: int = 0
    conflicts: list[str] = field(default_factory=list)

    def details(self, person_id: int, ours: Details, theirs: Details, earlier: Details = NOBODY) -> Details:
        """Ours, with what they lack. What is still as an `earlier` version of the file had it follows the file."""
        for name, keys in CLEARABLE.items():
            now, new, old = ({key: getattr(one, key) for key in keys} for one in (ours, theirs, earlier))
            if new in (now, old) or not any(new.values()):
                continue
            if now == old:
                ours = replace(ours, **new)
            else:
                kept = f"{name} {shown(ours, name)}" if shown(ours, name) else f"{name} empty"
                self.conflicts.append(f"{called(self.db, person_id)}: kept {kept}; the file has {shown(theirs, name)}.")
        return ours

    def links(self, links: Iterable[Link], tree: Tree, is_implied: Callable[[Link], bool] = lambda _: False) -> None:
        """The rules of a tree are not applied. Of two natures for one parent, birth is kept."""
        stated: dict[relations.Key, Link] = {}
        for link in links:
            if link[:3] not in stated or link.nature == "birth":
                stated[link[:3]] = link
        there, rejected = {link[:3]: link for link in tree.links()}, set(relations.rejected(self.db))
        words = partial(Link.words, called=partial(called, self.db))
        new = []
        for key, link in stated.items():
            if link.a == link.b:
                self.conflicts.append(f"Left out that {words(link)}: that is one person.")
            elif key in rejected:
                self.conflicts.append(f"Left out that {words(link)}, which you rejected.")
            elif key not in there:
                new += [] if is_implied(link) else [link]
            elif there[key] != link:
                self.conflicts.append(f"Kept that {words(there[key])}; the file says that {words(link)}.")
        relations.add_all(self.db, new)
        self.relations += len(new)
