"""Following what has changed in a photo's tags, as far as nothing that was set in famtag stands against it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from famtag.formats.frames import Box
from famtag.services.resolve import describe, person_key
from famtag.services.tagging.names import Names, same_name
from famtag.services.tagging.places import LIVE, Placed
from famtag.store import people, photos
from famtag.store.grouping import groups
from famtag.store.library import Db
from famtag.store.settle import tidy
from famtag.store.tagging import tags
from famtag.store.tagging.tags import Source, Standing, State, Tag
from famtag.vision.results import Face

RANK = {source: rank for rank, source in enumerate(Source)}


@dataclass(frozen=True)
class Conflict:
    path: str
    face: int | None
    tag: str | None  # the name in the tag; null where it was taken out
    name: str | None  # the name in famtag
    reason: str


class Follower:
    """Serves one scan or import, over any number of batches."""

    def __init__(self, model: str) -> None:
        self._model = model
        self.named = 0  # faces that took a name from a tag
        self.conflicts: list[Conflict] = []
        self._created: set[int] = set()
        self._went_to: dict[int, set[int | None]] = defaultdict(set)  # where each person's faces have gone

    @contextmanager
    def batch(self, db: Db) -> Iterator[Names]:
        self._db, self._names = db, Names(db)
        self._owed: set[int] = set()
        self._losers: set[int] = set()
        yield self._names
        for person_id in self._losers:
            self._wind_up(person_id)
        if self._owed:
            groups.owe(db, self._owed)
            tidy(db)

    def follow(self, photo_id: int, path: Path, placed: Placed, faces: Mapping[Box, Face]) -> None:
        """`faces` holds those that `placed` asks for. A name whose face is missing there is kept without its box."""
        db, self._path = self._db, str(path)
        drawn = {key: faces[box] for key, box in placed.new_faces.items() if box in faces}
        ids = dict(
            zip(drawn, photos.add_faces(db, photo_id, list(drawn.values()), self._model, manual=True), strict=True)
        )
        after = [_on_added_face(one, ids) if one.face_id in placed.new_faces else one for one in placed.after]
        self.conflicts += [
            Conflict(self._path, None, None, None, f"A name was left out. {why}") for why in placed.refused
        ]
        standings = tags.standings(db, photo_id) if after else {}
        for face_id, standing in standings.items():
            old, new = ([one for one in some if one.face_id == face_id] for some in (placed.before, after))
            if new and self._follow_face(face_id, standing, old, new):
                # Whoever was suggested for the others in the photo may no longer fit.
                self._owed.update(one for one, other in standings.items() if one == face_id or not other.confirmed)
                if not people.face_exists(db, face_id):
                    after = [one for one in after if one.face_id != face_id]
        tags.set_tags(db, photo_id, after)

    def _follow_face(self, face_id: int, standing: Standing, old: list[Tag], new: list[Tag]) -> bool:
        """True if its label has changed."""
        as_imported = standing.source == "imported" and any(same_name(one.name, standing.name) for one in old)
        if name := _news(old, new):
            return self._give(face_id, standing, name, old, as_imported=as_imported)
        named = _leading(new, State.NAMED)
        if not named and standing.confirmed and any(one.state in LIVE and _removed(one) in new for one in old):
            if not as_imported:
                return self._conflict(face_id, None, standing, f"Its tag was removed, but here it is {_who(standing)}.")
            tags.withdraw_label(self._db, face_id, drawn=any(one.drawn for one in new))
            self._lose(standing, None)
            return True
        if named and not (standing.confirmed or standing.ignored or standing.rejected):  # what stood against it is gone
            return len(self._names.people_called(named.name)) < 2 and self._give(face_id, standing, named.name, old)
        return False

    def _give(self, face_id: int, standing: Standing, name: str, old: list[Tag], *, as_imported: bool = False) -> bool:
        current, called = standing.person_id, self._names.people_called(name)
        if current and (same_name(name, standing.name) or current in called):
            respelled = name != standing.name and any(one.name == standing.name for one in old)
            if (
                as_imported
                and respelled
                and same_name(name, standing.name)
                and tags.is_named_by_tags(self._db, current)
            ):
                self._names.christen(current, name)
            self._names.know_as(current, name)
            return not standing.confirmed and self._label(face_id, current)
        if current and not called and self._is_nameless(standing):
            self._names.christen(current, name)
            self._owed.update(people.faces_of(self._db, current, suggested=True))
            return standing.confirmed or self._label(face_id, current)
        if objection := _objection(standing, called, as_imported=as_imported):
            return self._conflict(face_id, name, standing, f"Its tag says {name}, but {objection}.")
        if called:
            [person_id] = called
            self._names.know_as(person_id, name)
        else:
            person_id = people.add_person(self._db)
            self._created.add(person_id)
            self._names.christen(person_id, name)
        if standing.confirmed:
            self._lose(standing, person_id)
        elif current and not standing.name:
            self._owed.update(people.faces_of(self._db, current, suggested=True))
        return self._label(face_id, person_id)

    def _is_nameless(self, standing: Standing) -> bool:
        """A tag names the person whose face it is on, unless that face is only a guess beside confirmed ones."""
        assert standing.person_id
        if standing.source == "imported" or people.names_of(self._db, [standing.person_id])[standing.person_id]:
            return False
        return standing.confirmed or not tags.has_confirmed_faces(self._db, standing.person_id)

    def _label(self, face_id: int, person_id: int) -> bool:
        tags.import_label(self._db, face_id, person_id)
        self.named += 1
        return True

    def _conflict(self, face_id: int, tag: str | None, standing: Standing, reason: str) -> bool:
        self.conflicts.append(Conflict(self._path, face_id, tag, standing.name, reason))
        return False

    def _lose(self, standing: Standing, to: int | None) -> None:
        assert standing.person_id
        self._went_to[standing.person_id].add(to)
        self._losers.add(standing.person_id)

    def _wind_up(self, person_id: int) -> None:
        """Someone whom only tags had named, and whose faces all have one new name, was renamed: they keep their id."""
        db = self._db
        if tags.has_confirmed_faces(db, person_id):
            return
        self._owed.update(people.faces_of(db, person_id))
        if not tags.is_named_by_tags(db, person_id):
            return
        heir, *others = self._went_to[person_id]
        if heir in self._created and not others and tags.is_named_by_tags(db, heir):
            name = people.names_of(db, [heir])[heir]
            people.absorb(db, heir, person_id)
            tags.christen(db, person_id, name)
        elif tags.is_only_a_name(db, person_id):
            tags.christen(db, person_id, None)


def _news(old: list[Tag], new: list[Tag]) -> str | None:
    """A name that a source has just been corrected to, or else the leading name if that is another than before."""
    said = {(one.file_id, one.source): one for one in old}
    for one in sorted(new, key=_rank):
        previous = said.get((one.file_id, one.source))
        if previous is None:
            corrected = one.source == Source.DIGIKAM  # the user has asked for it
        else:
            corrected = previous.name != one.name or previous.state in (State.REMOVED, State.SUGGESTED)
        if corrected and one.state in (*LIVE, State.HIDDEN):
            return one.name
    was, now = _leading(old, *LIVE) or _leading(old, State.AWAY), _leading(new, *LIVE)
    # famtag's own tags only echo the library, so one that comes to the fore is no news.
    if now and not (was and was.name == now.name) and not (now.state == State.WRITTEN and now in old):
        return now.name
    return None


def _removed(tag: Tag) -> Tag:
    return replace(tag, state=State.REMOVED)


def _leading(some: list[Tag], *states: State) -> Tag | None:
    return min((one for one in some if one.state in states), key=_rank, default=None)


def _rank(tag: Tag) -> tuple[int, int]:
    return RANK[tag.source], tag.file_id or 0


def _objection(standing: Standing, called: set[int], *, as_imported: bool) -> str | None:
    if standing.ignored:
        return "you have ignored the face"
    if standing.confirmed and not as_imported:
        return f"here it is {_who(standing)}"
    if len(called) > 1:
        return f"that could be {' or '.join(map(person_key, sorted(called)))}"
    return "you have said that it is someone else" if called & standing.rejected else None


def _who(standing: Standing) -> str:
    return describe(standing.person_id or 0, standing.name)


def _on_added_face(tag: Tag, ids: Mapping[int, int]) -> Tag:
    return (
        replace(tag, face_id=ids[tag.face_id])
        if tag.face_id and tag.face_id in ids
        else Tag(tag.file_id, tag.source, tag.name, tag.state)
    )
