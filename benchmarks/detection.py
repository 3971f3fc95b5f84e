"""How many faces each pack finds: in family photos, in sideways ones, in crowds, far away and in tight crops.

    python benchmarks/detection.py DATA [--packs arcface builtin] [--peer VENV/bin/python] [--every 10]

DATA holds tskinface, wider, fiw-aligned and rfiw-lists. The peer reads its models from FAMTAG_MODELS_DIR.
"""

import argparse
import json
import subprocess
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

import loky
import numpy as np
from inputs import FACELESS, faceless_picture
from marks import family_marks, wider_marks
from PIL import Image

from famtag import settings
from famtag.media.decode import upright
from famtag.vision.detection.detections import overlaps
from famtag.vision.packs import PACKS
from famtag.vision.results import Analysis
from famtag.vision.workers import Workers


def famtag_boxes(analyse, paths):
    found = {result.path: result.faces for result in analyse(paths) if isinstance(result, Analysis)}
    return [np.reshape([face.box for face in found.get(path, ())], (-1, 4)) for path in paths]


def peer_boxes(python, paths):
    command = [python, Path(__file__).with_name("peer.py"), settings.models_folder(), str(loky.cpu_count())]
    run = subprocess.run(command, input="\n".join(map(str, paths)), stdout=subprocess.PIPE, text=True, check=True)
    return [np.reshape(boxes, (-1, 4)) for boxes in json.loads(run.stdout).values()]


def matched(marks, boxes, overlap):
    """Which marks have a box of their own."""
    table, found = overlaps(marks, boxes), np.zeros(len(marks), bool)
    while table.size and table.max() >= overlap:
        mark, box = np.unravel_index(table.argmax(), table.shape)
        found[mark], table[mark], table[:, box] = True, 0, 0
    return found


def score_families(title, find, marks):
    boxes = find(list(marks))
    # The marks are circles around the face, so they overlap a detector's tighter box only in part.
    found = np.concatenate([matched(*pair, 0.25) for pair in zip(marks.values(), boxes, strict=True)])
    extras = sum(map(len, boxes)) - found.sum()
    print(f"  {title}: {found.mean():.2%} of {len(found)} faces; {extras} unmarked boxes in {len(marks)} photos")


def turned_copies(marks, folder):
    """The photos on their side or upside down, with no orientation tag."""
    turned = {}
    for index, (path, boxes) in enumerate(marks.items()):
        image = upright(path, 4096)
        for _ in range(1 + index % 3):
            image = image.transpose(Image.Transpose.ROTATE_90)
            boxes = np.stack([boxes[:, 1], 1 - boxes[:, 2], boxes[:, 3], 1 - boxes[:, 0]], axis=1)
        image.save(folder / f"{index}.jpg", quality=92)
        turned[folder / f"{index}.jpg"] = boxes
    return turned


def distant_copies(marks, folder):
    """Group photos shrunk until their faces are about 40 pixels wide, in the middle of 12 MP pictures of things.

    The pictures vary, since a texture that resembles tiny faces earns a closer look that a plain one does not.
    """
    grounds, distant = [faceless_picture(name, 0) for name in FACELESS], {}
    for index, (path, (boxes, _)) in enumerate(marks.items()):
        image = Image.open(path)
        widths = (boxes[:, 2] - boxes[:, 0]) * image.width
        if len(boxes) >= 5 and (scale := 40 / np.median(widths)) <= 1:
            ground = grounds[len(distant) % len(grounds)]
            size = (np.array(image.size) * scale).astype(int)
            corner = (ground.size - size) // 2
            photo = ground.copy()
            photo.paste(image.resize(tuple(size)), tuple(corner))
            photo.save(copy := folder / f"distant-{index}.jpg", quality=90)
            chosen = boxes[abs(widths * scale - 40) <= 4]
            distant[copy] = (chosen * np.tile(size, 2) + np.tile(corner, 2)) / (ground.size * 2)
    return distant


def score_distant(find, marks):
    found = np.concatenate([matched(*pair, 0.5) for pair in zip(marks.values(), find(list(marks)), strict=True)])
    print(f"  Faces of 36 to 44 pixels at 12 MP: {found.mean():.1%} of {len(found)}, in {len(marks)} photos")


def score_wider(find, marks):
    by_level, right, reported = defaultdict(list), 0, 0
    for (truth, chosen), boxes in zip(marks.values(), find(list(marks)), strict=True):
        found = matched(truth, boxes, 0.5)
        right, reported = right + found.sum(), reported + len(boxes)
        for level, indices in chosen.items():
            by_level[level].extend(found[indices])
    recalls = ", ".join(f"{level} {np.mean(found):.1%}" for level, found in by_level.items())
    print(f"  WIDER: {recalls}; precision {right / reported:.1%}, in {len(marks)} photos")


def crop_sets(data):
    words = (data / "rfiw-lists" / "val_choose.txt").read_text().split()
    listed = {data / word.replace("Validation/val-faces", "fiw-aligned/val") for word in words if word.endswith(".jpg")}
    return {"64x64 crops": sorted(data.glob("tskinface/cropped/*/*.jpg")), "aligned crops": sorted(listed)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--packs", nargs="*", default=["arcface", "builtin"], choices=PACKS)
    parser.add_argument("--peer", help="the Python of an environment that has insightface")
    parser.add_argument("--every", type=int, default=1, help="take only every n-th image")
    options = parser.parse_args()
    families = dict(list(family_marks(options.data).items())[:: options.every])
    wider = dict(list(wider_marks(options.data).items())[:: options.every])

    with tempfile.TemporaryDirectory() as folder:
        turned = turned_copies(dict(list(families.items())[::4]), Path(folder))
        distant = distant_copies(wider, Path(folder))

        def score_photos(name, find):
            print(name)
            score_families("TSKinFace", find, families)
            score_families("TSKinFace, turned", find, turned)
            score_wider(find, wider)
            score_distant(find, distant)

        if options.peer:
            score_photos("insightface", partial(peer_boxes, options.peer))
        for name in options.packs:
            with Workers(PACKS[name]) as workers:
                score_photos(name, partial(famtag_boxes, workers.analyse))
                for title, paths in crop_sets(options.data).items():
                    counts = [len(boxes) for boxes in famtag_boxes(workers.portraits, paths[:: options.every])]
                    print(f"  {title}: a face in {np.count_nonzero(counts)} of {len(counts)}")


if __name__ == "__main__":
    main()
