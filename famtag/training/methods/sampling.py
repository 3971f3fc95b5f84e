"""Drawing pairs of faces from families. A row is the elder's face, the younger's face and the relation's index."""

import numpy as np

from famtag.kinship.comparison import SIBLINGS
from famtag.training.families import Families
from famtag.vision.results import Ints


def kin_face_pairs(families: Families) -> Ints:
    """Every face of each member with every face of each of their relatives. Siblings stand once."""
    elder, younger, relation = families.pairs.T
    counts, first = families.face_counts, np.searchsorted(families.member, np.arange(len(families.names)))
    sizes = counts[elder] * counts[younger]
    pair = np.repeat(np.arange(len(sizes)), sizes)
    ahead, behind = np.divmod(np.arange(len(pair)) - (sizes.cumsum() - sizes)[pair], counts[younger[pair]])
    return np.column_stack([first[elder[pair]] + ahead, first[younger[pair]] + behind, relation[pair]])


def in_both_orders(rows: Ints) -> Ints:
    """The rows, and those of siblings once more the other way round."""
    return np.concatenate([rows, rows[SIBLINGS[rows[:, 2]]][:, [1, 0, 2]]])


def from_another_family(family: Ints, sort: Ints, rng: np.random.Generator) -> Ints:
    """For each row, a random row of the same sort but of another family; of any sort, if no other family has it.

    Needs rows of two families or more.
    """
    key = sort * (family.max() + 1) + family
    order = key.argsort(kind="stable")
    (start, end), (own_start, own_end) = (
        [np.searchsorted(values[order], values, side) for side in ("left", "right")] for values in (sort, key)
    )
    choices = (end - start) - (own_end - own_start)
    drawn = start + rng.integers(np.maximum(choices, 1))
    chosen: Ints = order[np.where(drawn < own_start, drawn, drawn + own_end - own_start) % len(order)]
    if choices.all():
        return chosen
    return np.where(choices > 0, chosen, from_another_family(family, np.zeros_like(sort), rng))


def negatives(rows: Ints, families: Families, rng: np.random.Generator) -> Ints:
    """Method A's negatives: each row's last face gives way to that of another family's row of the same relation."""
    member = families.member[rows[:, :-1]]
    # A brother and sister may stand in either order, and a stranger of the wrong gender would give the answer away.
    sort = rows[:, -1] * 2 + families.female[member[:, -1]]
    changed = rows.copy()
    changed[:, -2] = rows[from_another_family(families.family[member[:, 0]], sort, rng), -2]
    return changed


def even_kin_pairs(families: Families, count: int, rng: np.random.Generator) -> Ints:
    """Drawn evenly over families, then over a family's related people, then over their pictures."""
    _, starts, sizes = np.unique(families.family[families.pairs[:, 0]], return_index=True, return_counts=True)
    family = np.resize(rng.permutation(len(starts)), count)
    pairs = families.pairs[starts[family] + rng.integers(sizes[family])]
    return np.column_stack([families.pick_faces(pairs[:, :2], rng), pairs[:, 2]])
