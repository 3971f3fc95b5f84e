"""A library of made-up people, as a scan leaves it just before grouping: its rows, blobs and files.

The figures come from real faces. `python benchmarks/scale_library.py` prints the same ones for the made-up faces.
"""

import io
import os
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import numpy as np
from matplotlib.cbook import get_sample_data
from PIL import Image

from famtag.media.embedded import Embedded
from famtag.store import paths
from famtag.store.library import DATABASE
from famtag.store.opening import open_library
from famtag.store.scanning import packs
from famtag.vision.packs import PACKS
from famtag.vision.results import CROP_PX, Analysis, Face
from famtag.vision.vectors import unit

PACK = PACKS["arcface"]  # 512 numbers a face, the most of any pack

# Skew, from LFW: 71% of its people are seen once, and the others' counts fall with this power of their rank.
SEEN_ONCE, SKEW = 0.71, 0.75

# Spread, from the 5,045 faces of FIW's validation families. With `arcface` the cosine of two faces is 0.48 +- 0.18 for
# one person, 0.085 within a family and 0.013 +- 0.069 for strangers, and the variance along the nth principal axis
# falls as exp(-n / 105). The kin traits give 0.59, 0.26 and 0.10, with exp(-n / 40), and are 0.74 long.
IDENTITY = {"size": 512, "decay": 105, "person": 0.476, "family": 0.085, "stranger": 0.013}
KIN = {"size": 128, "decay": 40, "person": 0.592, "family": 0.258, "stranger": 0.097}
KIN_LENGTH = 0.74
# Among those with 8 faces or more, the cosine to the nearest of one's own has the percentiles 0.34 (3rd), 0.47 (10th),
# 0.66 (50th) and 0.81 (90th). These come within 0.02 of each: a beta distribution of how much of its person a face
# shows, the share of a person's own look that changes over the years, and the angle by which it turns.
CLARITY, CHANGE, TURN = (4, 1), 0.4, 0.75 * np.pi
CROP_BYTES, CROP_SPREAD = 2070, 465  # of the same faces, as the library stores them

# Not fitted: a household and its ages at the start, and for how long it is photographed.
AGES, FEMALE, YEARS = np.array([32, 30, 4, 1, 58]), np.array([0, 1, 1, 0, 1]), 20
PER_FOLDER, FACES_PER_WRITE = 100, 20_000


class Space:
    """Where each person lies among one network's embeddings."""

    def __init__(self, random, households, *, size, decay, person, family, stranger):
        self.random, self.axes = random, np.exp(-np.arange(size, dtype=np.float32) / decay / 2)
        count = len(households)
        shares = np.sqrt(np.array([stranger, family - stranger, person - family], np.float32) / person)
        common, kin, own = self.directions(1), self.directions(count)[households], self.directions(count)
        self.core = shares[0] * common + shares[1] * kin + shares[2] * (1 - CHANGE) ** 0.5 * own
        self.young, self.old = (shares[2] * CHANGE**0.5 * self.directions(count) for _ in range(2))
        faded = 1 - 2 * (1 - np.cos(TURN)) / TURN**2  # of what changes, between two random dates
        self.clearest = (person / (1 - faded * CHANGE * shares[2] ** 2)) ** 0.5 * sum(CLARITY) / CLARITY[0]

    def directions(self, count):
        return unit(self.random.standard_normal((count, len(self.axes)), np.float32) * self.axes)

    def faces(self, who, when, clarity):
        turn, shown = when[:, None] * np.float32(TURN), np.minimum(clarity[:, None] * np.float32(self.clearest), 0.98)
        look = self.core[who] + np.cos(turn) * self.young[who] + np.sin(turn) * self.old[who]
        return unit(shown * look + np.sqrt(1 - shown**2) * self.directions(len(who)))


class Population:
    """Who is in which photo. The same sizes always give the same people."""

    def __init__(self, faces, photos, people):
        self.random = random = np.random.default_rng(0)
        regulars = max(round(people * (1 - SEEN_ONCE) / len(AGES)), 1) * len(AGES)
        shares = np.arange(1, regulars + 1) ** -SKEW
        counts = random.multinomial(faces - (people - regulars), shares / shares.sum()).reshape(-1, len(AGES))
        albums = np.maximum(counts.max(axis=1), counts.sum(axis=1) * 0.9 * photos / faces).astype(int)
        seats = [
            start + random.choice(album, count, replace=False)
            for start, album, household in zip(albums.cumsum() - albums, albums, counts, strict=True)
            for count in household
        ]
        seats.append(random.integers(albums.sum(), size=people - regulars))
        self.photos = max(photos, int(albums.sum()))  # those left over show nobody
        photo = random.permutation(self.photos)[np.concatenate(seats)]
        who = np.append(np.repeat(np.arange(regulars), counts.ravel()), np.arange(regulars, people))
        order = np.argsort(photo, kind="stable")
        self.photo, self.who = photo[order], who[order]
        self.when = np.linspace(0, 1, self.photos, dtype=np.float32)
        self.clarity = random.beta(*CLARITY, faces).astype(np.float32)
        households = np.where(np.arange(people) < regulars, np.arange(people) // len(AGES), np.arange(people))
        self.identity, self.kin = (Space(random, households, **space) for space in (IDENTITY, KIN))

    def embeddings(self, rows):
        return self.identity.faces(self.who[rows], self.when[self.photo[rows]], self.clarity[rows])

    def traits(self, rows):
        """What the kin model would read in these faces."""
        who, when = self.who[rows], self.when[self.photo[rows]]
        age = (AGES[who % len(AGES)] + YEARS * when) * self.random.normal(1, 0.15, len(who))
        female = np.abs(FEMALE[who % len(AGES)] - self.random.beta(1, 9, len(who)))
        return np.c_[KIN_LENGTH * self.kin.faces(who, when, self.clarity[rows]), age, female]

    def crops(self, count):
        """A WebP that can be decoded, padded to the sizes of real ones."""
        file = io.BytesIO()
        portrait().crop((130, 70, 390, 330)).resize((CROP_PX, CROP_PX)).save(file, "WEBP", quality=10)
        sizes = self.random.normal(CROP_BYTES, CROP_SPREAD, count).astype(int)
        return [file.getvalue().ljust(size, b"\0") for size in sizes.tolist()]

    def taken(self, photo):
        return datetime(2000, 1, 1) + timedelta(days=365 * YEARS * float(self.when[photo]))

    def further_photos(self, folders, count):
        """New photos of the same people: `count` files in each folder, and what analysing them would find."""
        self.random = self.identity.random = np.random.default_rng(1)
        for number, photo in enumerate(self.random.choice(self.photos, count * len(folders), replace=False).tolist()):
            (folder := folders[number // count]).mkdir(exist_ok=True)
            rows = np.arange(*np.searchsorted(self.photo, [photo, photo + 1]))
            found = zip(rows, self.embeddings(rows), self.crops(len(rows)), strict=True)
            faces = tuple(
                Face(box=box(row), confidence=0.85, pixels=200, quality=self.clarity[row], embedding=one, crop=crop)
                for row, one, crop in found
            )
            path = make_file(folder, self.photos + photo)
            yield Analysis(
                path=path,
                digest=os.urandom(32),
                width=4000,
                height=3000,
                embedded=Embedded(
                    taken=self.taken(photo) + timedelta(minutes=10),  # not a burst with the old one
                ),
                faces=faces,
            )


def portrait():
    return Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)).convert("RGB")


def box(row):
    left = 0.01 + int(row) % 8 * 0.123
    return left, 0.31, left + 0.1, 0.47


def make_file(folder, number):
    """Sparse, and never read: a scan knows it by its size and time."""
    path = folder / f"IMG_{number:07}.jpg"
    with path.open("wb") as file:
        file.truncate(2_000_000 + number)
    return path


def write_library(population, library, pictures):
    with open_library(library, create=True) as lib, lib.write() as db:
        packs.switch_pack(db, PACK.name, PACK.fingerprint)
        packs.mark_embedded(db)
        paths.add_root(db, pictures)
    with closing(sqlite3.connect(library / DATABASE)) as db:
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000")
        for start in range(0, population.photos, PER_FOLDER):
            _write_folder(db, population, pictures, start)
        for start in range(0, len(population.who), FACES_PER_WRITE):
            _write_faces(db, population, np.arange(start, min(start + FACES_PER_WRITE, len(population.who))))
        db.execute("INSERT INTO reading (file_id, stamp) SELECT id, 0 FROM file")  # their tags have been read
        db.commit()
        db.execute("PRAGMA journal_mode = WAL")


def _write_folder(db, population, pictures, start):
    folder = pictures / f"{population.taken(start):%Y}" / f"{population.taken(start):%Y-%m-%d} Occasion {start}"
    folder.mkdir(parents=True)
    for photo in range(start, min(start + PER_FOLDER, population.photos)):
        status = (path := make_file(folder, photo)).stat()
        db.execute(
            "INSERT INTO photo (id, digest, size, width, height, taken, scanned) VALUES (?, ?, ?, 4000, 3000, ?, 0)",
            (photo + 1, os.urandom(32), status.st_size, population.taken(photo).isoformat(" ", "microseconds")),
        )
        db.execute(
            "INSERT INTO file (path, size, mtime_ns, state, photo_id) VALUES (?, ?, ?, 0, ?)",
            (os.fsencode(path), status.st_size, status.st_mtime_ns, photo + 1),
        )


def _write_faces(db, population, rows):
    ids, photos, quality = (rows + 1).tolist(), (population.photo[rows] + 1).tolist(), population.clarity[rows].tolist()
    db.executemany(
        'INSERT INTO face (id, photo_id, quality, "left", top, "right", bottom, confidence, pixels)'
        " VALUES (?, ?, ?, ?, ?, ?, ?, 0.85, 200)",
        ((*row, *box(row[0])) for row in zip(ids, photos, quality, strict=True)),
    )
    db.executemany("INSERT INTO crop VALUES (?, ?)", zip(ids, population.crops(len(ids)), strict=True))
    vectors = zip(ids, population.embeddings(rows).astype("<f2"), strict=True)
    db.executemany("INSERT INTO embedding VALUES (?, ?, ?)", ((one, PACK.fingerprint, v.data) for one, v in vectors))
    db.executemany("INSERT INTO ungrouped VALUES (?)", zip(ids))


if __name__ == "__main__":
    made = Population(5000, 1500, 1000)
    everyone, others = np.arange(5000), ~np.eye(5000, dtype=bool)
    same, household = (group[:, None] == group for group in (made.who, made.who // len(AGES)))
    for name, vectors in (("identity", made.embeddings(everyone)), ("kin", unit(made.traits(everyone)[:, :-2]))):
        cosines = vectors @ vectors.T
        for whose, pairs in (("person", same & others), ("family", household & ~same), ("stranger", ~household)):
            print(f"{name}, {whose}: {cosines[pairs].mean():.3f} +- {cosines[pairs].std():.3f}")
