import sys

import pytest

from famtag.media.patterns import Patterns, as_pattern
from famtag.media.walk import Found, walk

FILES = {
    "a": "a.jpg",
    "b": "b.PNG",
    "c": "2019/Screenshots/c.png",
    "d": "2019/[old] Cafe\u0301/d.jpg",
    "e": "2019 e.jpg",
    "f": "My Screenshots/f.jpg",
}


@pytest.fixture
def root(tmp_path, monkeypatch):
    root = tmp_path.resolve() / "above" / "Photos"
    for name in FILES.values():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"data")
    monkeypatch.chdir(root)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(root.parent))
    return root


def left_out(root, typed):
    patterns = Patterns([as_pattern(typed)])
    found = {one.path for one in walk(root, patterns) if isinstance(one, Found)}
    assert found == {root / name for name in FILES.values() if not patterns.hide(root / name, root)}
    return "".join(letter for letter, name in FILES.items() if root / name not in found)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        *((typed, "c") for typed in ("Screenshots", " screenshots/ ", "Screenshots/*", "**/Screenshots/**")),
        *((typed, "c") for typed in ("*/screenshots/*", "2019\\Screenshots\\", "Photos/2019/Screenshots")),
        *((typed, "c") for typed in ("./2019/Screenshots", "~/Photos/2019/Screenshots", "2019/**/*.png")),
        *((typed, "bc") for typed in ("*.png", ".png", "**/*.PNG", "*.[p]ng")),
        *((typed, "d") for typed in ("[old] Caf\u00e9", "[old]*", "{root}/2019/*/d.jpg")),
        ("*screenshot*", "cf"),
        ("2019*", "cde"),
        ("2019*/", "cd"),
        ("./*.png", "b"),
        ("above", ""),
        ("*bov*", ""),
        ("/2019", ""),
    ],
)
def test_patterns_as_people_type_them(root, typed, expected):
    assert left_out(root, typed.format(root=root)) == expected


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_a_path_typed_through_a_link(root, tmp_path):
    (tmp_path / "link").symlink_to(root)
    assert left_out(root, str(tmp_path / "link/2019")) == "cd"
