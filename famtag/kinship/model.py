"""A kin model: an encoder for faces, a comparator for pairs of people, and a card of fitted figures.

The shipped model is the folder famtag/weights. One from `famtag train` is a zip file of the same three names:

- encoder.onnx: aligned faces, uint8 [N, 112, 112, 3], to traits [N, D]. The mean of traits describes a person.
- comparator.onnx: traits of a [N, D], of b [N, D] and both face counts [N, 2], to the eleven experts' log-odds
  [N, 11] and the attention's log-weights [N, 11], with a in each relation's first role.
- card.json: see `Card`.
"""

import io
import json
import zipfile
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from famtag.errors import FamtagError
from famtag.files import write_atomically
from famtag.kinship.comparison import Comparison, blend_terms, triad_terms
from famtag.kinship.profiles import Profiles
from famtag.kinship.relations import BY_CODE, TRIADS
from famtag.media.digest import digest_of
from famtag.settings import PathLike, user_path
from famtag.vision.models.cache import keep, kept, model_cache
from famtag.vision.results import Floats
from famtag.vision.runtimes.runtime import Network, load_network
from famtag.vision.vectors import cosine

SHIPPED = Path(__file__).parent.parent / "weights"
PARTS = ("encoder.onnx", "comparator.onnx", "card.json")
LARGEST = 4 * 2**30  # bytes, unpacked


@dataclass(frozen=True, kw_only=True)
class Card:
    name: str
    triad: list[float]  # a weight for each of `triad_terms`
    blends: dict[str, list[float]] = field(default_factory=dict)  # by pack, a weight for each of `blend_terms`
    looks: bool = False  # the last two traits are the age and the probability of being female


@dataclass(frozen=True)
class KinModel:
    encoder: bytes = field(repr=False)  # empty if the model was fitted on embeddings from elsewhere
    comparator: bytes = field(repr=False)
    card: Card

    @cached_property
    def fingerprint(self) -> str:
        """Equal for models whose traits can be compared."""
        return digest_of(self.encoder).hex()[:16]

    def encoder_file(self) -> Path:
        """The encoder on disk, where workers can load it."""
        if not self.encoder:
            raise FamtagError(
                f"The kin model {self.card.name!r} was fitted on precomputed embeddings and cannot read photos.",
                hint="Use it with `famtag eval`, or train one on a backbone.",
            )
        name = f"kin-{self.fingerprint}.onnx"
        return model_cache() / name if kept(name) else keep(name, self.encoder)

    def vectors(self, traits: Floats) -> Floats:
        """The part of the traits whose cosine measures resemblance."""
        return traits[..., :-2] if self.card.looks else traits

    def compare(self, a: Profiles, b: Profiles, pack: str | None = None) -> Comparison:
        """Compare row by row. `pack` names the source of the identity embeddings, to blend their cosine in."""
        runs = [self._network(x.traits, y.traits, np.c_[x.faces, y.faces]) for x, y in ((a, b), (b, a))]
        experts, attention = (np.stack(orders, axis=1) for orders in zip(*runs, strict=True))
        if pack in self.card.blends:
            rest = (column[:, None, None] for column in (cosine(a.identity, b.identity), a.faces, b.faces))
            experts = blend_terms(experts, *rest) @ np.array(self.card.blends[pack], np.float32)
        return Comparison(experts, attention)

    def triad_evidence(
        self, father: Profiles, mother: Profiles, child: Profiles, daughter: ArrayLike, pack: str | None = None
    ) -> Floats:
        """The log-odds that each child is that couple's."""
        return self.triad_terms(father, mother, child, daughter, pack) @ np.array(self.card.triad, np.float32)

    def triad_terms(
        self, father: Profiles, mother: Profiles, child: Profiles, daughter: ArrayLike, pack: str | None = None
    ) -> Floats:
        fathers, mothers = (
            self.compare(parent, child, pack).given(np.where(daughter, of_daughter.index, of_son.index))
            for parent, of_daughter, of_son in zip((father, mother), TRIADS["FMD"], TRIADS["FMS"], strict=True)
        )
        return triad_terms(fathers, mothers, self.compare(father, mother, pack).given(BY_CODE["SIBS"].index))

    def parts(self) -> dict[str, bytes]:
        card = json.dumps(asdict(self.card), indent=2) + "\n"
        return dict(zip(PARTS, (self.encoder, self.comparator, card.encode()), strict=True))

    def save(self, file: Path) -> None:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, data in self.parts().items():
                archive.writestr(name, data)
        write_atomically(file, packed.getvalue())

    @cached_property
    def _network(self) -> Network:
        return load_network(self.comparator, full_precision=True)


def load_kin_model(file: PathLike | None = None) -> KinModel:
    """The model in a file from `famtag train`, or else the shipped one."""
    try:
        parts = _unpack(user_path(file)) if file else [(SHIPPED / name).read_bytes() for name in PARTS]
        encoder, comparator, card = parts
        return KinModel(encoder, comparator, Card(**json.loads(card)))
    except (OSError, zipfile.BadZipFile, KeyError, TypeError, ValueError) as error:
        raise FamtagError(
            f"Cannot read the kin model {file or SHIPPED}: {error}",
            hint="Give a file that `famtag train` wrote." if file else "Install famtag again.",
        ) from error


def _unpack(file: Path) -> list[bytes]:
    with zipfile.ZipFile(file) as archive:
        if sum(archive.getinfo(name).file_size for name in PARTS) > LARGEST:
            raise ValueError(f"it unpacks to more than {LARGEST >> 30} GB")
        return [archive.read(name) for name in PARTS]
