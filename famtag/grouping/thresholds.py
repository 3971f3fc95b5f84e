"""Each pack's figures, as plain data. docs/grouping.md says what the user sees when one is off."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Thresholds:
    """All on the scale of the pack's cosine."""

    same_picture: float  # faces this alike are copies of one exposure
    tight: float  # faces this alike are one look of one person, whoever else is in the library
    least: float  # what a match needs, however empty the library
    lead: float  # how far it must also stand above the crowd: the other people whom those faces resemble
    never_met: float  # the most that is let off two groups who are often in company, but never in each other's
    even_odds: float  # the lead over the crowd at which a match is as likely right as wrong
    spread: float  # how much more multiplies those odds by e
    measured: bool = True  # False: reasoned from how the network was trained, and never run with its weights

    @property
    def lowest(self) -> float:
        return self.least - self.never_met

    @property
    def strict(self) -> float:
        """For faces that are hardly evidence."""
        return (self.least + self.tight) / 2


_ARCFACE = Thresholds(
    same_picture=0.89, tight=0.55, least=0.37, lead=0.15, never_met=0.07, even_odds=0.17, spread=0.055
)

THRESHOLDS = {
    "arcface": _ARCFACE,
    "builtin": Thresholds(
        same_picture=0.93, tight=0.63, least=0.46, lead=0.16, never_met=0.09, even_odds=0.225, spread=0.065
    ),
    # The same loss and training set as `arcface`, so the same scale; a deeper network only widens the gaps.
    "arcface-r50": replace(_ARCFACE, measured=False),
    # Trained without an angular margin, so strangers and relatives score far higher. These err towards splitting.
    "facenet": Thresholds(
        same_picture=0.95, tight=0.78, least=0.66, lead=0.2, never_met=0.06, even_odds=0.35, spread=0.08, measured=False
    ),
}
