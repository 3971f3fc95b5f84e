"""Real JPEGs and sidecars. Only the networks are stood in for: a JPEG's comment says who is in it, and where."""

import json
import os
import shutil
import subprocess
from itertools import count
from xml.sax.saxutils import escape

import pytest
from PIL import Image

import famtag
from famtag.formats.frames import Frame, to_upright
from famtag.media.digest import digest_of
from famtag.media.metadata import read_embedded
from famtag.vision.packs import pack_named
from famtag.vision.results import Analysis, Turned
from tests.library.conftest import Album, ToyWorkers

SIZE = (400, 300)
PLACES = [(0.1, 0.2, 0.25, 0.45), (0.4, 0.3, 0.55, 0.55), (0.7, 0.1, 0.85, 0.35)]  # in the stored frame
EMPTY_PLACE = (0.3, 0.7, 0.45, 0.95)
NAMESPACES = (
    'xmlns:m="http://www.metadataworkinggroup.com/schemas/regions/" xmlns:a="http://ns.adobe.com/xmp/sType/Area#" '
    'xmlns:d="http://ns.adobe.com/xap/1.0/sType/Dimensions#" xmlns:tiff="http://ns.adobe.com/tiff/1.0/" '
    'xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:xmp="http://ns.adobe.com/xap/1.0/" '
    'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:other="urn:other/"'
)


def packet(*regions, size=SIZE, more=""):
    """XMP as another program might spell it. A region is a name for the next of PLACES, or a name and a box."""
    entries = ""
    for at, region in enumerate(regions):
        name, (left, top, right, bottom) = (region, PLACES[at]) if isinstance(region, str) else region
        area = f'a:x="{(left + right) / 2}" a:y="{(top + bottom) / 2}" a:w="{right - left}" a:h="{bottom - top}"'
        entries += f"<r:li><r:Description><m:Name>{escape(name)}</m:Name><m:Area {area}/></r:Description></r:li>"
    dimensions = f'<m:AppliedToDimensions d:w="{size[0]}" d:h="{size[1]}"/>'
    listed = f"<m:Regions r:parseType='Resource'>{dimensions}<m:RegionList><r:Bag>{entries}</r:Bag></m:RegionList>"
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<r:Description r:about="" {NAMESPACES}>{listed + "</m:Regions>" if regions else ""}{more}</r:Description>'
        "</r:RDF></x:xmpmeta>"
    ).encode()


def picasa_face(box, contact):
    return f"rect64({int(''.join(f'{round(side * 65535):04x}' for side in box), 16):x}),{contact}"


class Photos(Album):
    def __init__(self, folder, library):
        super().__init__(folder, library)
        self._sitters, self._clock = {}, count(10**18, 10**9)

    def add(self, name, *people, **details):
        self._sitters[name] = [[who, next(self._shots)] for who in people], next(self._shots)
        return self.change(name, **details)

    def change(self, name, xmp=b"", orientation=1, taken=None):
        path, exif = self.folder / name, Image.Exif()
        path.parent.mkdir(parents=True, exist_ok=True)
        exif[0x0112] = orientation
        if taken:
            exif.get_ifd(0x8769)[0x9003] = taken
        Image.new("RGB", SIZE).save(path, "JPEG", comment=json.dumps(self._sitters[name]), xmp=xmp, exif=exif)
        return self.write(name, path.read_bytes())

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        os.utime(path, ns=(now := next(self._clock), now))
        return path

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def names(self, name):
        return [(face.name, face.source) for face in self.faces(name)]

    def listed(self, name):
        return next(one for one in famtag.photos() if str(self.folder / name) in (one.path, *one.paths))

    def state(self):
        return famtag.faces(), famtag.faces(only="ignored"), famtag.photos(), famtag.people(), famtag.history()

    def files(self):
        paths = (path for path in self.folder.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


class CommentWorkers(ToyWorkers):
    def analyse(self, items):
        for item in items:
            path = item.path if isinstance(item, Turned) else item
            self.album.before_each(path)
            self.album.analysed.append(path.name)
            embedded = read_embedded(path)
            frame = Frame(SIZE, item.orientation if isinstance(item, Turned) else embedded.orientation)
            with Image.open(path) as image:
                sitters, _ = json.loads(image.info["comment"])
            yield Analysis(
                path=path,
                digest=digest_of(path.read_bytes()),
                width=frame.upright_size[0],
                height=frame.upright_size[1],
                faces=tuple(
                    self._face(*sitter, to_upright(box, frame.orientation))
                    for sitter, box in zip(sitters, PLACES, strict=False)
                    if sitter[0] not in self.album.misses
                ),
                orientation=frame.orientation,
                embedded=embedded,
            )


@pytest.fixture
def album(tmp_path, library, monkeypatch):
    album = Photos(tmp_path.resolve() / "photos", library)
    album.folder.mkdir()
    for module in ("famtag.services.scanning.scan", "famtag.services.tagging.digikam", "famtag.vision.workers"):
        monkeypatch.setattr(f"{module}.Workers", lambda pack, **_: CommentWorkers(album, pack))
    monkeypatch.setattr("famtag.services.packs.choose_pack", lambda name, _: pack_named(name or "arcface"))
    for module in (
        "famtag.services.scanning.scan",
        "famtag.services.tagging.digikam",
    ):  # relations are not at issue here
        monkeypatch.setattr(f"{module}.update_proposals", lambda *_: None)
    return album


@pytest.fixture(scope="session")
def exiftool():
    """Runs ExifTool. With no option, it gives the XMP of each file, as structures."""
    if not shutil.which("exiftool"):
        pytest.skip("ExifTool is not installed")

    def run(*arguments):
        writing = str(arguments[0]).startswith("-")
        options = ["-q", "-overwrite_original"] if writing else ["-json", "-struct", "-n", "-xmp:all", "-warning"]
        done = subprocess.run(["exiftool", *options, *arguments], capture_output=True, check=True)
        return None if writing else json.loads(done.stdout)

    return run
