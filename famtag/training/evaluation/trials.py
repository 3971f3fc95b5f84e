"""Pairs and triads whose truth is known: read from a list, or drawn from families."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from famtag.errors import FamtagError
from famtag.formats.reading import located, read_text
from famtag.kinship.lists import LARGEST, read_list
from famtag.kinship.relations import BY_CODE, RELATIONS, TRIADS, parse_code, relation_between
from famtag.settings import PathLike, user_path
from famtag.training.evaluation.metrics import Bools
from famtag.training.families import UNKNOWN, Families
from famtag.training.methods.sampling import negatives
from famtag.vision.results import Ints

DRAWS = 3  # pictures drawn for each pair or triad of relatives

LABELS = dict.fromkeys(("1", "1.0", "true", "yes"), True) | dict.fromkeys(("0", "0.0", "false", "no"), False)

Row: TypeAlias = tuple[Sequence[Path], str, bool]


@dataclass(frozen=True)
class Trials:
    """Either pairs, with the elder first, or triads of father, mother and child."""

    paths: NDArray[Any]  # by trial and person: an image, or a folder of one person's images
    codes: NDArray[np.str_]  # empty where no relation is given
    related: Bools

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Trials":
        paths, codes, related = zip(*rows, strict=True)
        return cls(np.array(paths, dtype=object), np.array(codes), np.array(related))

    def __len__(self) -> int:
        return len(self.related)

    def __getitem__(self, chosen: Bools | Ints) -> "Trials":
        return Trials(self.paths[chosen], self.codes[chosen], self.related[chosen])

    @property
    def relation(self) -> Ints:
        """For pairs: an index into RELATIONS, or UNKNOWN."""
        return np.array([BY_CODE[code].index if code else UNKNOWN for code in self.codes])

    def among(self, usable: Container[Path]) -> "Trials":
        return self[np.array([all(path in usable for path in row) for row in self.paths], bool)]

    def linked_groups(self) -> Ints:
        """Stands in for each trial's family where that is not known: related trials link the images in them."""
        image = np.unique(self.paths.astype(str), return_inverse=True)[1].reshape(self.paths.shape)
        group, links = np.arange(image.max() + 1), image[self.related]
        while (group[links] != group[links[:, :1]]).any():
            np.minimum.at(group, links, group[links].min(axis=1, keepdims=True))
        return group[image[:, 0]]

    def faces(self, families: Families) -> Ints:
        """Each image's number among the faces of `families`, or UNKNOWN."""
        number = {path: face for face, path in enumerate(families.paths)}
        return np.array([[number.get(path, UNKNOWN) for path in row] for row in self.paths])


def read_lists(files: Sequence[PathLike], families: Families | None) -> tuple[Trials | None, Trials | None]:
    """The pairs and the triads in CSV files and RFIW's lists."""
    rows: list[Row] = []
    for file in map(user_path, files):
        if file.suffix.lower() != ".txt":
            found = _csv_rows(file)
        elif families:
            found = _rfiw_rows(file, families)
        else:
            raise FamtagError(f"{file} is read as an RFIW list, which needs its faces.", hint="Give their folder too.")
        if not found:
            raise FamtagError(f"{file} is empty.", hint="Give a list with one pair or triad on each line.")
        rows += found
    pairs, triads = ([row for row in rows if len(row[0]) == people] for people in (2, 3))
    return Trials.of(pairs) if pairs else None, Trials.of(triads) if triads else None


def _rfiw_rows(file: Path, families: Families) -> list[Row]:
    """One of RFIW's lists. A line has two or three faces, a tag, and 1 or 0; it may begin with its number."""
    faces = {face_key(path): face for face, path in enumerate(families.paths)}
    rows: list[Row] = []
    for line, text in enumerate(read_text(file, LARGEST).splitlines(), 1):
        if not (words := text.split()):
            continue
        *names, tag, label = words[words[0].isdecimal() :] if len(words) > 3 else ("", "")
        with located(f"{file}, line {line}"):
            if len(names) not in (2, 3) or label not in ("0", "1") or (rows and len(names) != len(rows[0][0])):
                raise FamtagError(
                    "not two faces (or three on every line), a relation and 1 or 0.",
                    hint="Give one of RFIW's lists, or a .csv file with the columns a,b,rel,label.",
                )
            people = [_face_named(name, faces) for name in names]
            code = _corrected(parse_code(tag, len(names)), families.female[families.member[people]])
        rows.append(([families.paths[face] for face in people], code, label == "1"))
    return rows


def _csv_rows(file: Path) -> list[Row]:
    """A list as `verify --pairs` takes it, with a column `label`."""
    rows: list[Row] = []
    for row in read_list(file):
        with located(f"{file}, line {row.line}"):
            label = row.cells.get("label", "")
            if label.lower() not in LABELS:
                raise FamtagError(f"the label is {label!r}.", hint="Give a column `label`: 1 if related, else 0.")
            paths = [path.resolve() for path in row.paths]
            rows.append((paths, parse_code(row.rel, len(paths)) if row.rel else "", LABELS[label.lower()]))
    return rows


def draw_pairs(families: Families, rng: np.random.Generator) -> Trials:
    """A few pictures of each two relatives, and as many negatives."""
    return _with_negatives(families.pairs, [relation.code for relation in RELATIONS], families, rng)


def draw_triads(families: Families, rng: np.random.Generator) -> Trials | None:
    """The same for each child of two parents, if two families or more have one."""
    if len(set(families.family[families.triads[:, 0]])) < 2:
        return None
    return _with_negatives(families.triads, list(TRIADS), families, rng)


def face_key(path: Path | str) -> str:
    """FAMILY/MID#/NAME.jpg, which names a face wherever its data set lies."""
    return "/".join(PureWindowsPath(path).parts[-3:])  # takes both kinds of slash


def _with_negatives(people: Ints, codes: list[str], families: Families, rng: np.random.Generator) -> Trials:
    people = people.repeat(DRAWS, axis=0)
    kin = np.unique(np.c_[families.pick_faces(people[:, :-1], rng), people[:, -1]], axis=0)
    rows = np.r_[kin, negatives(kin, families, rng)]
    paths = np.array(families.paths, dtype=object)[rows[:, :-1]]
    return Trials(paths, np.array(codes)[rows[:, -1]], np.arange(len(rows)) < len(kin))


def _face_named(name: str, faces: dict[str, int]) -> int:
    key = face_key(name)
    if key not in faces:
        raise FamtagError(f"the folder of families has no {key}.", hint="Give the folder that the list was made for.")
    return faces[key]


def _corrected(code: str, female: Ints) -> str:
    """RFIW's grandparent tags name the wrong genders."""
    if code in TRIADS or BY_CODE[code].kind != "grandparent" or UNKNOWN in female:
        return code
    return relation_between("grandparent", *map(bool, female)).code
