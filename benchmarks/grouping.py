"""How well a scan groups faces whose people are known: B-cubed precision and F.

    python benchmarks/grouping.py albums ALBUMS --models builtin [--faded] [--orders 2]

Layouts:
  albums  ALBUM/photos/ and ALBUM/truth.json: {"photos": {FILE: [{"person", "box"}]}}. Each album is a library.
  fiw     FAMILY/MEMBER/PHOTO_face.jpg. The faces of one photo are set side by side again, all in one library.
  lfw     PERSON/IMAGE. Every eighth person, starting with the second.
  fgnet   001A02.JPG: person 1, aged 2.

A face that is not found adds no recall, and one that is nobody's counts as a person of its own.
"""

import argparse
import json
import random
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from famtag.services.grouping.identity import questions
from famtag.services.people.listings import faces
from famtag.services.scanning.scan import scan

INSTALMENTS = 8
CELL, FACE = 224, 124


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float

    def __str__(self):
        f = 2 * self.precision * self.recall / (self.precision + self.recall)
        return f"F {f:.3f}, precision {self.precision:.3f}, recall {self.recall:.3f}"


def b_cubed(labels):
    """`labels` holds (group, person) for each face, and the group is None where the face was not found."""
    found = [label for label in labels if label[0] is not None]
    agree, group_size, person_size = Counter(found), Counter(g for g, _ in found), Counter(p for _, p in labels)
    return Score(
        sum(agree[label] / group_size[label[0]] for label in found) / len(found),
        sum(agree[label] / person_size[label[1]] for label in found) / len(labels),
    )


# Each layout gives libraries, and a library is {photo: [(person, box)]}.


def albums(folder, _scratch):
    for truth in sorted(folder.glob("*/truth.json")):
        photos = json.loads(truth.read_text(encoding="utf-8"))["photos"]
        yield {truth.parent / "photos" / name: [(s["person"], s["box"]) for s in photos[name]] for name in photos}


def fiw(folder, scratch):
    cuts = defaultdict(dict)
    for path in sorted(folder.glob("*/*/*.jpg")):
        cuts[f"{path.parts[-3]}-{path.name.split('_')[0]}.jpg"][path.parts[-3:-1]] = path
    library = {}
    for name, sitters in cuts.items():
        columns = int(np.ceil(np.sqrt(len(sitters))))
        rows = int(np.ceil(len(sitters) / columns))
        sheet, boxes = Image.new("RGB", (columns * CELL, rows * CELL), "grey"), []
        for place, (person, path) in enumerate(sitters.items()):
            row, column = divmod(place, columns)
            face = Image.open(path)
            face.thumbnail((FACE, FACE))
            sheet.paste(face, (column * CELL + (CELL - face.width) // 2, row * CELL + (CELL - face.height) // 2))
            boxes.append((person, (column / columns, row / rows, (column + 1) / columns, (row + 1) / rows)))
        sheet.save(scratch / name, quality=92)
        library[scratch / name] = boxes
    yield library


def lfw(folder, _scratch):
    people = sorted(folder.iterdir())[1::8]
    yield {path: [(one.name, (0.35, 0.35, 0.65, 0.65))] for one in people for path in sorted(one.iterdir())}


def fgnet(folder, _scratch):
    yield {path: [(path.name[:3], (0.2, 0.2, 0.8, 0.8))] for path in sorted(folder.iterdir())}


def faded(library, scratch):
    """As an old print: grey, soft, with half the contrast and some grain."""
    grain, copies = np.random.default_rng(0), {}
    for number, (path, sitters) in enumerate(library.items()):
        grey = np.asarray(Image.open(path).convert("L").filter(ImageFilter.GaussianBlur(0.8)))
        pixels = 90 + grey / 2 + grain.normal(0, 3, grey.shape)
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(copy := scratch / f"{number}.jpg", quality=92)
        copies[copy] = sitters
    return copies


def scanned(library, models, order):
    """The label of each known face, and each merge suggestion's probability with whether it is right.

    Order 0 is one scan. The others shuffle the photos and scan them in instalments.
    """
    photos = list(library)
    parts = INSTALMENTS if order else 1
    random.Random(order).shuffle(photos)
    with tempfile.TemporaryDirectory() as home:
        for part in range(min(parts, len(photos))):
            scan(photos[part::parts], library=home, models=models)
        found = defaultdict(list)
        for face in faces(library=home):
            found[Path(face.photo)].append(face)
        merges = questions(library=home).merges
    labels = [(group_in(box, found[path]), person) for path in library for person, box in library[path]]
    mostly = {group: person for (group, person), _ in Counter(labels).most_common()[::-1]}
    return labels, [(m.probability, mostly[m.a] == mostly[m.b]) for m in merges if m.a in mostly and m.b in mostly]


def group_in(box, found):
    for face in found:
        x, y = np.reshape(face.box, (2, 2)).mean(axis=0)
        if box[0] <= x <= box[2] and box[1] <= y <= box[3]:
            return face.person or face.id
    return None


def main():
    layouts = {layout.__name__: layout for layout in (albums, fiw, lfw, fgnet)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("layout", choices=layouts)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--models", default="builtin")
    parser.add_argument("--faded", action="store_true")
    parser.add_argument("--orders", type=int, default=0, help=f"also scan so many times in {INSTALMENTS} instalments")
    given = parser.parse_args()

    labels, merges = defaultdict(list), defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        scratch = Path(scratch).resolve()
        for number, library in enumerate(layouts[given.layout](given.folder.resolve(), scratch)):
            library = faded(library, scratch) if given.faded else library
            for order in range(given.orders + 1):
                found, suggested = scanned(library, given.models, order)
                labels[order] += [(group and (number, group), (number, person)) for group, person in found]
                merges[order] += suggested

    print(f"{len(labels[0])} faces of {len({person for _, person in labels[0]})} people: {b_cubed(labels[0])}")
    for low, high in ((0, 0.5), (0.5, 1.1)):
        if band := [merge for merge in merges[0] if low <= merge[0] < high]:
            said, right = np.mean(band, axis=0)
            print(f"{len(band)} merge suggestions from {low}: {said:.0%} on average, and {right:.0%} are right")
    for order in range(1, given.orders + 1):
        both = [(a, b) for (a, _), (b, _) in zip(labels[order], labels[0], strict=True) if a and b]
        print(f"Order {order}: {b_cubed(labels[order])}. Against one scan: {b_cubed(both)}")


if __name__ == "__main__":
    main()
