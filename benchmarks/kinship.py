"""The shipped model as a user meets it: through detection and alignment, at the probability's own threshold.

    python benchmarks/kinship.py DATA [--models arcface] [rfiw] [tskinface] [looks]

DATA holds fiw-aligned, fiw, rfiw-lists, tskinface and fgnet.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from famtag.kinship.model import load_kin_model
from famtag.services.kinship.portraits import Portrait, find_portraits
from famtag.training.evaluation.metrics import auc
from famtag.training.shipped.sources import age_in, is_held_out
from famtag.vision.models.downloads import choose_pack
from famtag.vision.workers import Workers

TSKINFACE_FAMILIES = 150  # of each of FMD and FMS


def verify(title, rows, related, pack):
    """Through the command line. A row that fails counts as wrong."""
    with tempfile.TemporaryDirectory() as folder:
        with (listing := Path(folder, "pairs.csv")).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("a", "b", "rel"), *rows])
        command = [sys.executable, "-m", "famtag", "verify", "--pairs", listing, "--models", pack, "--json"]
        verdicts = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    right = np.mean([verdict["related"] == truth for verdict, truth in zip(verdicts, related, strict=True)])
    chances, related = np.nan_to_num(np.array([one["probability"] for one in verdicts], float)), np.array(related)
    print(
        f"{title}: {right:.1%} of {len(rows)} right, AUC {auc(chances, related):.3f}, "
        f"mean probability {chances[related].mean():.2f} for kin and {chances[~related].mean():.2f} for strangers, "
        f"{sum('error' in verdict for verdict in verdicts)} failed",
        flush=True,
    )


def rfiw(data, pack):
    text = (data / "rfiw-lists/val_choose.txt").read_text(encoding="utf-8").replace("Validation/val-faces/", "")
    lines, faces = [line.split() for line in text.splitlines()], data / "fiw-aligned/val"
    rows = [(faces / a, faces / b, code) for _, a, b, code, _ in lines]
    verify("val_choose.txt", rows, [line[-1] == "1" for line in lines], pack)


def tskinface(data, pack):
    """Each parent with their own child, and with the next family's. Nearly all of these people share one ancestry."""
    rows, related = [], []
    for group in ("FMD", "FMS"):
        children = sorted((data / "tskinface/cropped" / group).glob(f"*-{group[-1]}.jpg"))[:TSKINFACE_FAMILIES]
        for own, other in zip(children, np.roll(children, 1), strict=True):
            for parent in "FM":
                rows += [(own.with_stem(own.stem[:-1] + parent), child, parent + group[-1]) for child in (own, other)]
                related += [True, False]
    verify("TSKinFace", rows, related, pack)


def looks(data, pack):
    def read(paths):
        with Workers(choose_pack(pack, None)) as workers:
            found = find_portraits(workers, map(Portrait, paths))
            faces = {one.path: faces[0] for one, faces in found.items() if isinstance(faces, list)}
            traits = workers.encode(load_kin_model().encoder_file(), [face.crop for face in faces.values()])
        return list(faces), traits[:, -2], traits[:, -1] > 0.5

    paths, guessed, _ = read(filter(is_held_out, (data / "fgnet/images").iterdir()))
    ages = np.array([age_in(path) for path in paths])
    for who, these in (("all", ages >= 0), ("under 13", ages < 13), ("30 or over", ages >= 30)):
        print(f"Age, held-out FG-NET, {who}: off by {np.abs(guessed - ages)[these].mean():.1f} years on {these.sum()}")
    paths, _, female = read(sorted((data / "tskinface/cropped/FMD").glob("*-[FM].jpg")))
    right = female == np.array([path.stem.endswith("M") for path in paths])
    print(f"Gender, TSKinFace's parents: {right.mean():.1%} of {len(paths)} right")


def main():
    parts = {part.__name__: part for part in (rfiw, tskinface, looks)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    parser.add_argument("--models", default="builtin")
    options = parser.parse_intermixed_args()
    for name in options.parts or parts:
        parts[name](options.data.absolute(), options.models)


if __name__ == "__main__":
    main()
