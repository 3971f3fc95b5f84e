"""An album of toy photos, and workers that read them. A toy photo is JSON that says who is in it and where."""

import io
import json
import os
import sqlite3
import zlib
from contextlib import closing
from datetime import datetime
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from famtag.media.digest import digest_of
from famtag.media.embedded import Embedded
from famtag.media.walk import Skipped
from famtag.services.people import listings
from famtag.services.scanning import scan as scan_service
from famtag.vision.packs import pack_named
from famtag.vision.results import Analysis, Face


def direction(seed, dimensions):
    vector = np.random.default_rng(zlib.crc32(repr(seed).encode())).normal(size=dimensions)
    return vector / np.linalg.norm(vector)


class Album:
    def __init__(self, folder, library):
        self.folder, self.library = folder, library
        self.analysed = []  # file names, over all scans
        self.misses = set()  # who the detector does not find
        self.before_each = lambda path: None
        self.sitters = {}  # by crop
        self._shots, self._clock = count(), count(10**18, 10**9)

    def add(self, name, *people, **details):
        faces = [
            {"who": who, "shot": next(self._shots), "box": [0.05 + 0.2 * at, 0.2, 0.2 + 0.2 * at, 0.4]}
            for at, who in enumerate(people)
        ]
        return self.write(name, {"faces": faces, "number": next(self._shots), **details})

    def change(self, name, **details):
        """New bytes, as when another program writes tags."""
        return self.write(name, self.read(name) | (details or {"tags": "written"}))

    def read(self, name):
        return json.loads((self.folder / name).read_text())

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content))
        os.utime(path, ns=(now := next(self._clock), now))
        return path

    def scan(self, *paths, **options):
        return scan_service.scan(paths or self.folder, **options)

    def faces(self, name):
        return listings.faces(photo=self.folder / name)

    def face(self, name, at=0):
        return self.faces(name)[at]

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.library / "library.sqlite")) as db, db:
            db.execute("PRAGMA foreign_keys = ON")
            return db.execute(statement, values).fetchall()

    def decisions(self):
        from famtag.store.tables import decided_tables

        return {table.name: set(self.sql(f"SELECT * FROM {table.name}")) for table in decided_tables()}


class ToyWorkers:
    def __init__(self, album, pack):
        self.album, self.pack = album, pack

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def analyse(self, paths):
        for path in paths:
            self.album.before_each(path)
            self.album.analysed.append(path.name)
            yield self._analyse(path)

    portraits = analyse

    def embed(self, crops):
        return np.stack([self._embedding(*self.album.sitters[crop]) for crop in crops])

    def encode(self, _encoder, crops, _progress=None):
        """Kin traits. A name like "berg/anna/f/34" gives a family look, a gender and an apparent age."""
        rows = []
        for who, shot in (self.album.sitters[crop] for crop in crops):
            family, name, gender, age = who.split("/") if "/" in who else (who, who, "f", 30)
            looks = sum(direction(one, 128) for one in family.split("+")) / len(family.split("+")) ** 0.5
            vector = 1.2 * looks + direction(name, 128) + 0.5 * direction((who, shot), 128)
            rows.append([*vector / np.linalg.norm(vector), float(age), 0.99 if gender == "f" else 0.01])
        return np.array(rows, np.float32)

    def faces_at(self, path, boxes, orientation=None):
        return [self._face(f"someone in {path.name}", 0, box) for box in boxes]

    def _analyse(self, path):
        data = path.read_bytes()
        try:
            content = json.loads(data)
        except ValueError:
            return Skipped(path, "not a readable image")
        if content.get("locked"):
            return Skipped(path, "cannot be read: Permission denied", transient=True)
        return Analysis(
            path=Path(path),
            digest=digest_of(data),
            width=content.get("width", 4000),
            height=3000,
            embedded=Embedded(
                taken=datetime.fromisoformat(content["taken"]) if "taken" in content else None,
                scanned=content.get("scanned", False),
            ),
            faces=tuple(self._face(**face) for face in content["faces"] if face["who"] not in self.album.misses),
        )

    def _face(self, who, shot, box):
        crop = io.BytesIO()
        colour = tuple(digest_of(repr((who, shot)).encode())[:3])
        Image.new("RGB", (112, 112), colour).save(crop, "WEBP", lossless=True, method=0)
        self.album.sitters[crop.getvalue()] = (who, shot)
        embedding = self._embedding(who, shot)
        return Face(
            box=tuple(box), confidence=0.95, pixels=500, quality=0.95, embedding=embedding, crop=crop.getvalue()
        )

    def _embedding(self, who, shot):
        """Two shots of one person have a cosine near 0.85, and two people near 0."""
        size = self.pack.embedder.dimensions
        vector = direction((self.pack.name, who), size) + 0.42 * direction((self.pack.name, who, shot), size)
        return (vector / np.linalg.norm(vector)).astype(np.float32)


@pytest.fixture
def album(tmp_path, library, monkeypatch):
    album = Album(tmp_path.resolve() / "photos", library)
    album.folder.mkdir()
    for module in ("famtag.services.scanning.scan", "famtag.vision.workers"):
        monkeypatch.setattr(f"{module}.Workers", lambda pack, **_: ToyWorkers(album, pack))
    for module in ("famtag.services.scanning.scan", "famtag.services.packs"):
        monkeypatch.setattr(f"{module}.choose_pack", lambda name, _: pack_named(name or "arcface"))
    return album


@pytest.fixture
def family(album):
    """Scanned, with nobody named: Anna in four photos, Bert in three, Cleo in one."""
    album.add("anna1.jpg", "anna", taken="1960-05-01T10:00:00")
    album.add("anna2.jpg", "anna", taken="1975-07-09T12:30:00")
    album.add("bert.jpg", "bert")
    album.add("both.jpg", "anna", "bert", taken="1980-01-01T00:00:00")
    album.add("trip/all.jpg", "anna", "bert", "cleo")
    album.add("trip/view.jpg")
    album.scan()
    album.anna, album.bert, album.cleo = (face.person for face in album.faces("trip/all.jpg"))
    album.analysed.clear()
    return album
