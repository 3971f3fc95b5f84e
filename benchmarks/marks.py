"""The faces that TSKinFace and WIDER FACE mark in their photos."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image


def family_marks(data):
    """Each photo's marked faces, as boxes in 0..1."""
    source = data / "tskinface" / "source"
    photos = {path.stem: path for path in source.glob("*/*") if path.suffix.lower() == ".jpg"}
    marks = defaultdict(list)
    for listing in sorted(source.glob("*_information/*FaceList*")):
        for name, _, *numbers in filter(None, map(str.split, listing.read_text().splitlines())):
            x, y, radius = map(float, numbers)
            marks[photos[Path(name.split("\\")[-1]).stem]].append((x - radius, y - radius, x + radius, y + radius))
    return {path: np.array(boxes) / (Image.open(path).size * 2) for path, boxes in marks.items()}


def wider_marks(data):
    """Each photo's boxes in 0..1, and which of them count as easy, medium and hard."""
    from scipy.io import loadmat  # the other benchmarks run without it

    truth = data / "wider" / "ground_truth"
    table = loadmat(truth / "wider_face_val.mat")
    levels = {level: loadmat(truth / f"wider_{level}_val.mat")["gt_list"] for level in ("easy", "medium", "hard")}
    marks = {}
    for event, (event_name,) in enumerate(table["event_list"]):
        for photo, (name,) in enumerate(table["file_list"][event, 0]):
            if (path := data / "wider" / "images" / event_name[0] / f"{name[0]}.jpg").exists():
                boxes = table["face_bbx_list"][event, 0][photo, 0].astype(float)
                boxes[:, 2:] += boxes[:, :2]
                chosen = {level: lists[event, 0][photo, 0].ravel().astype(int) - 1 for level, lists in levels.items()}
                marks[path] = (boxes / (Image.open(path).size * 2), chosen)
    return marks
