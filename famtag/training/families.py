"""A data set in the layout of Families In the Wild: FAMILY/MID#/PHOTO_face#.jpg, and FAMILY/mid.csv."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from famtag.errors import FamtagError
from famtag.kinship.relations import TRIADS, Kind, relation_between
from famtag.settings import PathLike, user_path
from famtag.vision.results import CROP_PX, Ints, Pixels

# What the row's member is to the column's. The mirror cells (child, grandchild) repeat these.
KINDS: dict[str, Kind] = {"2": "sibling", "4": "parent", "6": "grandparent"}
SPOUSE = "5"
FEMALE = {"f": 1, "m": 0}
UNKNOWN = -1


@dataclass(frozen=True, kw_only=True)
class Families:
    """Faces and members are numbered, and keep their numbers in a fold."""

    paths: list[Path]  # by face
    member: Ints  # by face, ascending
    photo: Ints  # by face: equal for faces cut from one photo
    names: list[str]  # by member, like "F0001/MID3"
    family: Ints  # by member
    female: Ints  # by member: 1, 0 or UNKNOWN
    members: Ints  # those in use
    pairs: Ints  # rows of elder, younger and the relation's index; siblings stand once
    spouses: Ints  # rows of two members

    @cached_property
    def faces(self) -> Ints:
        """The faces of the members in use."""
        return np.flatnonzero(np.isin(self.member, self.members))

    @cached_property
    def face_counts(self) -> Ints:
        return np.bincount(self.member)

    @cached_property
    def triads(self) -> Ints:
        """Rows of father, mother, child and the place of their code in TRIADS."""
        rows = [
            (father, mother, child, code)
            for code, (of_father, of_mother) in enumerate(TRIADS.values())
            for mothers in [self.pairs[self.pairs[:, 2] == of_mother.index]]
            for father, child, _ in self.pairs[self.pairs[:, 2] == of_father.index]
            for mother in mothers[mothers[:, 1] == child, 0]
        ]
        return np.array(rows, np.int64).reshape(-1, 4)

    @cached_property
    def related(self) -> NDArray[np.bool_]:
        """By two members: whether they stand in one of the eleven relations."""
        related = np.zeros((len(self.names),) * 2, bool)
        related[self.pairs[:, :2], self.pairs[:, 1::-1]] = True
        return related

    def pick_faces(self, members: Ints, rng: np.random.Generator) -> Ints:
        """One face of each member, at random."""
        return np.searchsorted(self.member, members) + rng.integers(self.face_counts[members])

    def folds(self, count: int) -> Iterator[tuple["Families", "Families"]]:
        """For each fold, the families to fit on and the families held out."""
        fold = np.unique(self.family[self.members], return_inverse=True)[1] % count
        for number in range(count):
            yield self.only(self.members[fold != number]), self.only(self.members[fold == number])

    def only(self, members: Ints) -> "Families":
        pairs, spouses = (rows[np.isin(rows[:, :2], members).all(axis=1)] for rows in (self.pairs, self.spouses))
        return replace(self, members=members, pairs=pairs, spouses=spouses)


def families_in(faces: PathLike, tables: PathLike | None) -> Families:
    """From folders as the user named them."""
    folder, beside = (user_path(path).resolve() for path in (faces, tables or faces))
    if not any(beside.glob("*/mid.csv")):
        raise FamtagError(
            f"{beside} holds no FAMILY/mid.csv." if beside.is_dir() else f"There is no folder {beside}.",
            hint="Give a folder laid out like Families In the Wild, and --tables if its mid.csv files lie elsewhere.",
        )
    return read_families(folder, beside)


def read_families(faces: Path, tables: Path | None = None) -> Families:
    """Read the faces under `faces`. `tables` holds each family's mid.csv, if that lies elsewhere."""
    paths = sorted(faces.glob("*/MID*/*.jpg"), key=lambda path: (member_name(path), path.name))
    names, member = np.unique([member_name(path) for path in paths], return_inverse=True)
    number = {str(name): index for index, name in enumerate(names)}
    family_names, family = np.unique([name.split("/")[0] for name in number], return_inverse=True)
    female = np.full(len(names), UNKNOWN)
    links: set[tuple[int, int, str]] = set()
    for name in family_names:
        for row in _read_table((tables or faces) / name / "mid.csv"):
            if (a := number.get(f"{name}/MID{row['mid']}")) is not None:
                female[a] = FEMALE.get(row["gender"][:1], UNKNOWN)
                others = ((number.get(f"{name}/MID{column}", a), code) for column, code in row.items())
                links.update((a, b, code) for b, code in others if b != a)

    pairs, spouses = set(), set()
    for a, b, code in links:
        if code == SPOUSE:
            spouses.add((min(a, b), max(a, b)))
        elif code in KINDS and UNKNOWN not in female[[a, b]]:
            ordered = sorted((a, b), key=lambda one: (female[one], one)) if KINDS[code] == "sibling" else (a, b)
            pairs.add((*ordered, relation_between(KINDS[code], bool(female[a]), bool(female[b])).index))
    if len({family[pair[0]] for pair in pairs}) < 2:
        raise FamtagError(
            f"Found fewer than two families with relatives in {faces}.",
            hint="Faces go in FAMILY/MID1/NAME.jpg and relations in FAMILY/mid.csv, as in Families In the Wild.",
        )
    photos = [f"{path.parent.parent.name}/{path.stem.split('_face')[0]}" for path in paths]
    return Families(
        paths=paths,
        member=member,
        photo=np.unique(photos, return_inverse=True)[1],
        names=list(number),
        family=family,
        female=female,
        members=np.arange(len(names)),
        pairs=np.array(sorted(pairs)),
        spouses=np.array(sorted(spouses), dtype=np.int64).reshape(-1, 2),
    )


def member_name(face: Path) -> str:
    return f"{face.parent.parent.name}/{face.parent.name}"


def load_crops(paths: Sequence[Path]) -> Pixels:
    """Faces that are already aligned, as one array."""
    crops = np.empty((len(paths), CROP_PX, CROP_PX, 3), np.uint8)
    for crop, path in zip(crops, paths, strict=True):
        try:
            with Image.open(path) as image:
                crop[:] = np.asarray(image.convert("RGB").resize((CROP_PX, CROP_PX)))
        except OSError as error:
            raise FamtagError(f"Cannot read {path}: {error}", hint="Replace or remove that file.") from error
    return crops


def _read_table(path: Path) -> list[dict[str, str]]:
    if not path.exists():
        return []
    lines = path.read_text(encoding="utf-8-sig", errors="replace").lower().splitlines()  # only the names are not ASCII
    header, *rows = ([cell.strip() for cell in row] for row in csv.reader(lines or [""]))
    if not {"mid", "gender"} <= set(header):
        raise FamtagError(f"{path} lacks a MID or Gender column.", hint="Its header is like MID,1,2,3,Name,Gender.")
    return [dict(zip(header, row + [""] * len(header), strict=False)) for row in rows]
