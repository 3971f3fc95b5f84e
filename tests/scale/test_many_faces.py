import numpy as np

from famtag.grouping.faces import Faces, Known
from famtag.grouping.people import group_faces
from famtag.grouping.thresholds import THRESHOLDS
from famtag.vision.vectors import unit


def test_someone_with_hundreds_of_faces_is_not_their_own_crowd():
    """Three people of 300 faces. A fifth of the faces are too unlike the rest to join them at first sight."""
    random, count = np.random.default_rng(0), 900
    who, clarity = np.arange(count) % 3, np.where(np.arange(count) % 5, 0.7, 0.53)[:, None]
    people, noise = (unit(random.normal(size=(rows, 512))) for rows in (3, count))
    sure, undated, no = np.ones(count, np.float32), np.full(count, np.nan, np.float32), np.zeros(count, bool)
    faces = Faces(
        vectors=unit(clarity * people[who] + np.sqrt(1 - clarity**2) * noise).astype(np.float16),
        photo=np.arange(count),
        quality=sure,
        confidence=sure,
        first=undated,
        last=undated,
        collage=no,
        person=np.zeros(count, np.int64),
        confirmed=no,
        fixed=no,
    )
    found = group_faces(faces, Known(), THRESHOLDS["arcface"]).person
    assert len(set(found)) <= 6
    assert len(set(zip(found, who, strict=True))) == len(set(found))
