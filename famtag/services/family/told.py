"""What the user has said of people's genders and births, as the kin model and the proposals take it."""

from collections.abc import Sequence

import numpy as np

from famtag.store.family import kin
from famtag.store.library import Db
from famtag.vision.results import Floats

FEMALE = {"female": 1, "male": 0}


def told(db: Db, person_ids: Sequence[int]) -> Floats:
    """For each person, NaN where nothing was said: 1 if female and 0 if male, and the year of birth."""
    said, row = np.full((len(person_ids), 2), np.nan, np.float32), {who: at for at, who in enumerate(person_ids)}
    for who, gender, earliest, latest in kin.details_of(db, person_ids):
        said[row[who]] = (
            FEMALE.get(gender, np.nan),
            (earliest.year + latest.year) / 2 if earliest and latest else np.nan,
        )
    return said
