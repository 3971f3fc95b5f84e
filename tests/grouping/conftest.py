"""Sitters with made-up embeddings, and a studio whose photos of them go through the real scan."""

from contextlib import nullcontext
from datetime import datetime
from types import SimpleNamespace

import numpy as np
import pytest

from famtag.media.digest import digest_of
from famtag.media.embedded import Embedded
from famtag.services.people import listings
from famtag.services.scanning import scan as scan_service
from famtag.vision.crops import to_webp
from famtag.vision.packs import pack_named
from famtag.vision.results import Analysis, Face


def unit(vector):
    return (vector / np.linalg.norm(vector)).astype(np.float32)


class Studio:
    """A sitter is a unit vector. Two shots of one have a cosine of 0.7, and of two sitters 0.7 times theirs."""

    def __init__(self, folder):
        self.folder, self.random, self.photos = folder, np.random.default_rng(0), {}
        self._crop = to_webp(np.zeros((112, 112, 3), np.uint8))

    def sitter(self, like=None, by=0.0):
        own = unit(self.random.normal(size=512))
        return own if like is None else unit(by * like + np.sqrt(1 - by**2) * unit(own - (own @ like) * like))

    def growing(self, baby, years, by=0.8):
        """A child, year by year."""
        ages = [baby]
        while len(ages) < years:
            ages.append(self.sitter(ages[-1], by))
        return ages

    def shoot(self, *sitters, year=None, scanned=False, quality=0.9, confidence=0.9):
        path = self.folder / f"{len(self.photos)}.jpg"
        path.write_text(path.name)
        faces = tuple(
            Face(
                box=(at / len(sitters), 0.1, (at + 0.9) / len(sitters), 0.9),
                confidence=confidence,
                pixels=200,
                quality=quality,
                embedding=self.sitter(sitter, 0.7**0.5),
                crop=self._crop,
            )
            for at, sitter in enumerate(sitters)
        )
        self.photos[path] = Analysis(
            path=path,
            digest=digest_of(path.read_bytes()),
            width=800,
            height=600,
            embedded=Embedded(
                taken=datetime(year, 6, 1) if year else None,
                scanned=scanned,
            ),
            faces=faces,
        )
        return path

    def series(self, count, *sitters, **details):
        return [self.shoot(*sitters, **details) for _ in range(count)]

    def scan(self, photos=None, **options):
        return scan_service.scan(photos or self.folder, **options)

    def face(self, photo, at=0):
        return listings.faces(photo=photo)[at]

    def people_in(self, *photos, at=0):
        """The people of the faces at that place, with None for nobody."""
        return {self.face(photo, at).person for photo in photos}


@pytest.fixture
def studio(tmp_path, monkeypatch):
    studio = Studio(tmp_path.resolve())

    def analyse(paths):
        return (studio.photos[path] for path in paths)

    workers = nullcontext(SimpleNamespace(analyse=analyse, portraits=analyse))
    for module in ("famtag.services.scanning.scan", "famtag.services.grouping.candidates"):
        monkeypatch.setattr(f"{module}.Workers", lambda *_, **__: workers)
    monkeypatch.setattr("famtag.services.packs.choose_pack", lambda *_: pack_named("arcface"))
    monkeypatch.setattr(scan_service, "update_proposals", lambda *_: None)
    return studio
