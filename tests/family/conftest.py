"""The toy albums of the library's tests, with a family in them."""

import pytest

from famtag.services.people.face_edits import name
from tests.library.conftest import album  # noqa: F401

SITTERS = {
    "Dad": "berg/dad/m/41",
    "Mum": "lund/mum/f/38",
    "Girl": "berg+lund/girl/f/11",
    "Boy": "berg+lund/boy/m/8",
    "Gran": "lund/gran/f/68",
    "Friend": "kim/friend/m/35",
}
PHOTOS = [
    "Dad Mum Girl Boy",
    "Dad Mum Girl Boy",
    "Gran Mum Girl Boy",
    "Dad Mum",
    "Dad Mum",
    "Girl Boy",
    "Mum Girl",
    "Dad Boy",
    "Gran Mum",
    "Gran",
    "Friend",
]


@pytest.fixture
def bergs(album):  # noqa: F811
    """Scanned and named. `album.ids` holds each name's id."""
    for number, names in enumerate(PHOTOS):
        album.add(f"{number}.jpg", *(SITTERS[one] for one in names.split()))
    album.result = album.scan()
    album.ids = {}
    for number, names in enumerate(PHOTOS):
        for one, face in zip(names.split(), album.faces(f"{number}.jpg"), strict=True):
            if one not in album.ids:
                album.ids[one] = name(face.person, one).person
    return album
