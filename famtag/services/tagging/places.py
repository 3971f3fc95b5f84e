"""Which face each region marks: one that the library has, or a new one. Never both."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from famtag.formats.frames import Box, Frame, shared_part, to_upright
from famtag.formats.tags import Region
from famtag.services.resolve import name_key
from famtag.services.scanning.matching import best_pairs, overlap
from famtag.services.tagging.names import Names, fault_in, names_nobody, same_name, tidied
from famtag.services.tagging.sources import Said
from famtag.store.photos import StoredPhoto
from famtag.store.tagging.tags import Source, State, Tag

LIVE = (State.NAMED, State.WRITTEN)


@dataclass
class Placed:
    """A photo's tags before and after one file has been read. Faces that are yet to be added have negative ids."""

    before: list[Tag]
    after: list[Tag] = field(default_factory=list)
    new_faces: dict[int, Box] = field(default_factory=dict)
    refused: list[str] = field(default_factory=list)  # why names were not taken


def place_of(region: Region) -> str | None:
    return region.box and " ".join(f"{side:.6f}" for side in region.box)


def nearness(a: Box, b: Box) -> float:
    """Boxes drawn by hand may be well off centre."""
    return overlap(a, b) or (shared_part(a, b) if _holds_centre(a, b) and _holds_centre(b, a) else 0)


def pair_up(
    regions: Sequence[Region], orientation: int, faces: Mapping[int, Box], known: Collection[Tag]
) -> dict[int, int | None]:
    """The face of each region that has one, by position. A region that has not moved stays with the face it had."""
    had = {one.place: one.face_id for one in known if one.place}
    kept = {at: had.pop(place) for at, one in enumerate(regions) if (place := place_of(one)) in had and place}
    scores = [
        (nearness(to_upright(one.box, orientation), box), at, face_id)
        for face_id, box in faces.items()
        if face_id not in kept.values()
        for at, one in enumerate(regions)
        if one.box and at not in kept
    ]
    return kept | best_pairs([one for one in scores if one[0]])


def lies_on_forgotten(photo: StoredPhoto, box: Box, face: Box | None) -> bool:
    return any(nearness(box, place) > (nearness(box, face) if face else 0) for place in photo.forgotten)


class Placer:
    def __init__(self, photo: StoredPhoto, orientation: int, names: Names, before: list[Tag]) -> None:
        self._photo, self._orientation, self._names = photo, orientation, names
        self._boxes = {face.id: face.box for face in photo.faces}
        self.placed = Placed(before, list(before))

    def read(self, file_id: int | None, source: Source, said: Said) -> None:
        """Replace what one source said before."""
        placed = self.placed
        old = [one for one in placed.after if (one.file_id, one.source) == (file_id, source)]
        placed.after = [one for one in placed.after if (one.file_id, one.source) != (file_id, source)]
        new = list(dict.fromkeys(self._tags(Tag(file_id, source, "", State.NAMED), said, old)))
        for one in old:
            if one.place and one.face_id and all(one.face_id != other.face_id for other in new):
                taken_back = said.whole and one.state != State.AWAY
                if one.state != State.HIDDEN:
                    new.append(replace(one, state=State.REMOVED if taken_back else _gone(one.state)))
            elif not one.place and not said.whole and all(one.name != other.name for other in new):
                new.append(one)
        placed.after += new

    def _tags(self, blank: Tag, said: Said, old: list[Tag]) -> list[Tag]:
        orientation = said.orientation or self._orientation
        fresh = Frame.of_upright(self._photo.size, orientation).fits(said.size)
        detected = {face.id: face.box for face in self._photo.faces if not face.missed}
        regions = [one for one in said.regions if self._is_usable(one)]
        pairs = pair_up(regions, orientation, self._boxes if fresh else detected, old)
        elsewhere = {name_key(one.name) for one in self.placed.after if one.face_id and one.state in LIVE}
        taken = [one for at, one in enumerate(regions) if at in pairs]
        tags = []
        for at, region in enumerate(regions):
            tag = replace(blank, name=tidied(region.name), state=_state(region, said), face_id=pairs.get(at))
            box = region.box and to_upright(region.box, orientation)
            if box and lies_on_forgotten(self._photo, box, self._boxes.get(tag.face_id or 0)):
                continue
            if at in pairs:
                tags.append(self._as_before(replace(tag, place=place_of(region)), old, region))
            elif tag.state not in LIVE or (box and name_key(tag.name) in elsewhere):
                continue
            elif box and fresh and not any(_doubles(region, other) for other in taken):
                face_id = -1 - len(self.placed.new_faces)
                self.placed.new_faces[face_id] = self._boxes[face_id] = box
                taken.append(region)
                tags.append(replace(tag, face_id=face_id, place=place_of(region), drawn=True))
            elif not any(same_name(region.name, other.name) for other in taken):
                tags.append(tag)
        return tags

    def _as_before(self, tag: Tag, old: list[Tag], region: Region) -> Tag:
        """A guess stays one where another program has dropped famtag's marks, or has copied it without them."""
        on_face = [one for one in old if one.face_id == tag.face_id and one.place]
        # What this source said before decides. If it is new to the name, it may have it from any other.
        earlier = [one for one in on_face if one.name == tag.name and one.state != State.REMOVED] or [
            one for one in self.placed.before if (one.face_id, one.name) == (tag.face_id, tag.name)
        ]
        states = {one.state for one in earlier}
        guess = State.SUGGESTED in states and states.isdisjoint(LIVE) and not region.ours
        return replace(tag, drawn=any(one.drawn for one in on_face), state=State.SUGGESTED if guess else tag.state)

    def _is_usable(self, region: Region) -> bool:
        name = tidied(region.name)
        if names_nobody(region) or self._names.is_forgotten(name):
            return False
        if fault := fault_in(name):
            self.placed.refused.append(fault)
        return not fault


def _state(region: Region, said: Said) -> State:
    if region.suggested:
        return State.SUGGESTED
    return State.HIDDEN if region in said.hidden else State.WRITTEN if region.ours else State.NAMED


def _gone(state: State) -> State:
    """What becomes of a tag whose source has gone. Only a name that was in force is worth remembering as such."""
    return State.AWAY if state in (*LIVE, State.AWAY) else state


def _doubles(region: Region, other: Region) -> bool:
    near = region.box and other.box and nearness(region.box, other.box)
    return region.lies_on(other) or bool(near and same_name(region.name, other.name))


def _holds_centre(a: Box, b: Box) -> bool:
    return a[0] < (b[0] + b[2]) / 2 < a[2] and a[1] < (b[1] + b[3]) / 2 < a[3]
