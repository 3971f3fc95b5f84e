"""Finding people by a face, without reading everybody's likeness.

The directory holds the vectors of a `Gallery` of everybody, at one byte a number. What is stale, missing or damaged in
it is made again in memory, so it can be searched in a library that cannot be written.
"""

import zlib
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from famtag.grouping.chances import MERGES_EACH, likely_merges
from famtag.grouping.index import Vectors
from famtag.grouping.looks import CROWD, Gallery, Looks, evened, matches_among, members
from famtag.services.grouping.likenesses import Model, make_likenesses, seal, unpacked
from famtag.store.grouping import likenesses, questions
from famtag.store.library import Db, Library

UNIT = 127  # stands for 1; rounding to it moves a match by about 0.002
SPARE = 2 * CROWD.stop  # people beyond those who are wanted, so that the crowd is among them


class Directory:
    """Everybody with a face, `but_for` some, as one transaction sees them."""

    def __init__(self, db: Db, model: Model, but_for: Collection[int] = ()) -> None:
        self._db, self._model = db, model
        self._everybody = np.setdiff1d(likenesses.everybody(db), list(but_for), assume_unique=True)
        entries = np.frombuffer(likenesses.current_entries(db, model.entry.itemsize, but_for), model.entry)
        if (damaged := entries["check"] != _checks(entries, model)).any():
            entries = entries[~np.isin(entries["person"], entries["person"][damaged])]
        self.made = dict(
            make_likenesses(db, model, self._everybody[~np.isin(self._everybody, entries["person"])].tolist())
        )
        self.new_entries = _entries(unpacked(model, self.made), model)
        self._entries = (
            np.frombuffer(b"".join((entries.data, self.new_entries.data)), model.entry) if self.made else entries
        )

    def __len__(self) -> int:
        return len(self._everybody)

    def matches(self, queries: Vectors, people: int) -> Iterator[dict[int, float]]:
        """As `Gallery.matches`."""
        scaled = queries.astype(np.float32) / UNIT
        return matches_among(self._entries["vector"], self._entries["person"], scaled, people)

    def looks_of(self, people: Iterable[int]) -> Looks:
        wanted = set(self._everybody[np.isin(self._everybody, list(people))].tolist())
        stored = likenesses.stored(self._db, wanted - self.made.keys())
        sound = {who: blob for who, (stamp, blob) in stored.items() if stamp == seal(self._model, blob)}
        self.made.update(make_likenesses(self._db, self._model, wanted - sound.keys() - self.made.keys()))
        return unpacked(self._model, sound | {who: self.made[who] for who in wanted & self.made.keys()})

    def looks_near(self, queries: Vectors, people: int) -> Looks:
        """Enough for a gallery that gives each query's nearest `people`, and its crowd."""
        if len(queries) * (people + SPARE) >= len(self):
            return self.looks_of(self._everybody.tolist())
        return self.looks_of(
            {who for found in self.matches(queries, people + CROWD.stop) for who in islice(found, people + SPARE)}
        )


def update_likenesses(lib: Library) -> None:
    """Store the likenesses that have changed, with the merges that they suggest."""
    fresh, merges = {}, {}
    with lib.read() as db:
        model = Model.of(db)
        if likenesses.any_outdated(db):
            directory = Directory(db, model)
            changed, entries = directory.looks_of(directory.made), directory.new_entries
            near = directory.looks_near(evened(changed.pooled(changed.person).vectors), MERGES_EACH + 1)
            gallery = Gallery(Looks.joined([changed, near.without(changed.person.tolist())]))
            merges = likely_merges(changed, gallery, likenesses.share_seen_once(db), model.limits)
            drifts = likenesses.drifts(db, directory.made)
            for who, own in members(entries["person"]):
                looks = directory.made[who]
                fresh[who] = likenesses.Likeness(drifts[who], seal(model, looks), looks, entries[own].tobytes())
    with lib.write() as db:
        if Model.of(db) == model:
            likenesses.save(db, fresh)
            questions.replace_merges(db, fresh, merges)


def _entries(looks: Looks, model: Model) -> NDArray[np.void]:
    gallery = Gallery(looks)
    entries = np.zeros(len(gallery.person), model.entry)
    entries["person"], entries["vector"] = gallery.person, np.rint(gallery.vectors * UNIT)
    entries["check"] = _checks(entries, model)
    return entries


def _checks(entries: NDArray[np.void], model: Model) -> NDArray[np.uint32]:
    """The sum of an entry's other words. An entry of zeros fails it, and so does another model's."""
    words = entries.view("<u4").reshape(len(entries), model.entry.itemsize // 4)
    return np.asarray(words[:, 1:].sum(axis=1, dtype=np.uint32, initial=zlib.crc32(model.fingerprint.encode()) | 1))
