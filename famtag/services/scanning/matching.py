"""Telling which faces of one analysis are which of another, so that they keep their ids and names."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from famtag.formats.frames import Box, Frame, area, shared_area, shared_part, to_upright
from famtag.store.photos import StoredFace, StoredPhoto
from famtag.vision.results import Floats

SAME_SHOT = 0.75  # a cosine that most faces keep when saved again, and that relatives in one photo do not reach
SAME_PLACE = 0.3  # enough for a poor face, once others show that the picture is the same


class Seen(Protocol):
    @property
    def box(self) -> Box: ...
    @property
    def embedding(self) -> Floats | None: ...


@dataclass(frozen=True)
class Match:
    pairs: dict[int, int]  # a stored face's id, to a position among the new faces
    moved: bool = False  # the picture was cropped or turned, so that old boxes mean nothing in it

    def unpaired(self, old: StoredPhoto) -> list[StoredFace]:
        return [face for face in old.faces if face.id not in self.pairs]

    def may_be_forgotten(self, old: StoredPhoto, unpaired: Seen) -> bool:
        """Only their place is kept, so once the picture has moved any face that is not recognised may be theirs."""
        return bool(old.forgotten) if self.moved else is_forgotten(old, unpaired)

    def forgotten_boxes(self, old: StoredPhoto, unpaired: Sequence[Seen]) -> list[Box]:
        """The places to leave out from now on. With no new ones the old stay, since a crop can be taken back."""
        return [face.box for face in unpaired] if self.moved and old.forgotten and unpaired else old.forgotten


def overlap(a: Box, b: Box) -> float:
    """Intersection over union, or 0 unless the boxes can be of one face. Detectors and people draw them differently."""
    smaller, larger = sorted(map(area, (a, b)))
    return shared_part(a, b) if shared_area(a, b) > max(0.6 * smaller, 0.1 * larger) else 0


def match_same_bytes(old: StoredPhoto, new: Sequence[Seen]) -> Match:
    return Match(best_pairs([(overlap(a.box, b.box), a.id, at) for a in old.faces for at, b in enumerate(new)]))


def match_changed(old: StoredPhoto, new: Sequence[Seen], size: tuple[int, int], taken: datetime | None) -> Match | None:
    """None if the new bytes show another picture."""
    scores = [(overlap(a.box, b.box), _cosine(a, b), a.id, at) for a in old.faces for at, b in enumerate(new)]
    # Where one person appears twice, the place breaks the tie.
    alike = best_pairs([(cosine + place, a, b) for place, cosine, a, b in scores if cosine >= SAME_SHOT])
    if not alike:
        nothing_to_go_by = all(face.missed for face in old.faces) and all(is_forgotten(old, face) for face in new)
        if nothing_to_go_by and size == old.size:
            return Match({})
        # It may be a crop that shows only forgotten people, whom nothing is left to recognise.
        cropped = taken == old.taken if taken else size != old.size
        return Match({}, moved=True) if cropped and 0 < len(new) <= len(old.forgotten) else None
    least = {face.id: 0 if face.manual else 0.5 for face in old.faces}  # a box drawn by hand fits only loosely
    if any(place <= least[a] for place, _, a, b in scores if alike.get(a) == b):
        return Match(alike, moved=True)
    return Match(best_pairs([(place, a, b) for place, cosine, a, b in scores if cosine >= SAME_PLACE]))


def turn_between(old: StoredPhoto, new: Sequence[Seen], match: Match, size: tuple[int, int]) -> int | None:
    """The orientation that takes the old picture to the new one, if it was only turned or mirrored."""
    boxes = {face.id: face.box for face in old.faces}
    fits = {
        turn: min(overlap(to_upright(boxes[face_id], turn), new[at].box) for face_id, at in match.pairs.items())
        for turn in range(2, 9)
        if match.pairs and Frame(old.size, turn).upright_size == size
    }
    close = [turn for turn, fit in fits.items() if fit > 0.5]
    return close[0] if len(close) == 1 else None  # a face in the middle cannot tell a turn from a mirror


def is_forgotten(photo: StoredPhoto, face: Seen) -> bool:
    return any(overlap(face.box, box) for box in photo.forgotten)


def _cosine(a: Seen, b: Seen) -> float:
    return 0 if a.embedding is None or b.embedding is None else float(a.embedding @ b.embedding)


def best_pairs(scores: list[tuple[float, int, int]]) -> dict[int, int]:
    """One to one, the highest scores first."""
    pairs: dict[int, int] = {}
    for score, old, new in sorted(scores, reverse=True):
        if score > 0 and old not in pairs and new not in pairs.values():
            pairs[old] = new
    return pairs
