"""The tasks that a kin model is scored on."""

from dataclasses import dataclass, replace

import numpy as np

from famtag.errors import FamtagError
from famtag.kinship.comparison import FEMALE, Comparison
from famtag.kinship.model import KinModel
from famtag.kinship.profiles import Profiles
from famtag.progress import Progress
from famtag.training.evaluation import metrics
from famtag.training.evaluation.faces import Encoded
from famtag.training.evaluation.metrics import Bools, Labels
from famtag.training.evaluation.report import Naming, Score, Search
from famtag.training.evaluation.trials import Trials
from famtag.training.evaluation.verdicts import Verdicts
from famtag.training.families import UNKNOWN, Families
from famtag.vision.results import Floats, Ints
from famtag.vision.vectors import cosine, unit

CHILD_YEARS = 13


@dataclass(frozen=True)
class Judge:
    model: KinModel
    encoded: Encoded
    families: Families | None  # what is known of the people in the trials
    pack: str | None = None

    def pairs(self, trials: Trials) -> Verdicts:
        """As `verify` judges: by the relation's expert, or by attention where no relation is given."""
        comparison, relation = self.compare(trials), trials.relation
        evidence = np.where(relation == UNKNOWN, comparison.guess().evidence, comparison.given(relation))
        return self._verdicts(trials, evidence)

    def pair_tasks(self, trials: Trials) -> dict[str, Verdicts]:
        comparison, tasks = self.compare(trials), {"pairs": self.pairs(trials)}
        if people := self._people(trials):
            tasks["people"] = self.pairs(people)
        tasks["pairs_no_relation"] = replace(tasks["pairs"], evidence=comparison.guess().evidence)
        if not np.isnan(female := self.genders(trials)).any():
            tasks["pairs_genders_known"] = replace(tasks["pairs"], evidence=comparison.guess(*female.T).evidence)
        return tasks

    def triad_terms(self, trials: Trials) -> Floats:
        father, mother, child = self._profiles(trials)
        seems_female = (child.traits[:, -1] > 0.5) & self.model.card.looks
        daughter = np.where(trials.codes == "", seems_female, trials.codes == "FMD")
        return self.model.triad_terms(father, mother, child, daughter, self.pack)

    def triad_tasks(self, trials: Trials) -> dict[str, Verdicts]:
        """The model's own pooling of the two parents, then the mean probability and the sum of log-odds."""
        terms, weights = self.triad_terms(trials), np.array(self.model.card.triad, np.float32)
        own = self._verdicts(trials, terms @ weights)
        tasks = {
            "triads": own,
            "triads_by_mean": replace(own, evidence=terms[:, 0]),
            "triads_by_confidence": replace(own, evidence=terms[:, 1]),
        }
        if people := self._people(trials):
            tasks["triads_of_people"] = self._verdicts(people, self.triad_terms(people) @ weights)
        return tasks

    def slices(self, trials: Trials, verdicts: Verdicts, rng: np.random.Generator) -> dict[str, Score]:
        """Pairs that are harder, or more like a real library's."""
        parts: dict[str, Bools] = {}
        if (faces := self._faces(trials)) is not None and self.families:
            parts["different_photos"] = np.not_equal(*self.families.photo[faces].T)
        if (same := self.same_gender(trials)) is not None:
            parts |= {"same_gender": same, "opposite_gender": ~same}
        if self.model.card.looks:
            parts["children"] = np.any([side.traits[:, -2] < CHILD_YEARS for side in self._profiles(trials)], axis=0)
        scores = {name: verdicts.score(chosen) for name, chosen in parts.items() if chosen.any()}
        if against := self._against_spouses(trials, rng):
            scores["spouses_as_negatives"] = self.pairs(against).score()
        return scores

    def naming(self, trials: Trials) -> dict[str, Naming]:
        """Of the related pairs, from their faces alone and with what else a user may know."""
        chosen = trials.related & (trials.relation != UNKNOWN)
        if not chosen.any():
            return {}
        kin, family = trials[chosen], self._family(trials)[chosen]
        comparison, female = self.compare(kin), self.genders(kin)
        guesses = {"faces_alone": comparison.guess(), "elder_known": comparison.guess(elder_first=True)}
        if not np.isnan(female).any():
            guesses["genders_known"] = comparison.guess(*female.T)
        if people := self._people(kin):
            guesses["people"] = self.compare(people).guess()
        right = {name: guess.relation == kin.relation for name, guess in guesses.items()}
        return {
            name: Naming(count=len(hits), accuracy=float(hits.mean()), interval=metrics.interval(hits, family))
            for name, hits in right.items()
        }

    def search(self, families: Families, progress: Progress) -> Search:
        """Each person, with all their faces, against everyone else. A hit stands in one of the eleven relations."""
        folder = {member: path.parent for member, path in zip(families.member, families.paths, strict=True)}
        members = [member for member in families.members if folder[member] in self.encoded.rows]
        people, count = self.encoded.profiles(folder[member] for member in members), len(members)
        evidence = np.zeros((count, count), np.float32)
        for one in range(1, count):
            comparison = self.model.compare(people[np.full(one, one)], people[np.arange(one)], self.pack)
            evidence[one, :one] = evidence[:one, one] = comparison.guess().evidence
            progress("Searching", one * (one + 1) // 2, count * (count - 1) // 2)
        vectors = unit(self.model.vectors(people.traits))
        (mean_precision, rank5), (cosine_map, cosine_rank5) = (
            metrics.search_quality(scores, families.related[np.ix_(members, members)])
            for scores in (evidence, vectors @ vectors.T)
        )
        return Search(people=count, map=mean_precision, rank5=rank5, cosine_map=cosine_map, cosine_rank5=cosine_rank5)

    def genders(self, trials: Trials) -> Floats:
        """By trial and person: 1 female, 0 male, NaN where mid.csv does not say."""
        if (faces := self._faces(trials)) is None or not self.families:
            return np.full(trials.paths.shape, np.nan, np.float32)
        female = self.families.female[self.families.member[faces]]
        return np.where(female == UNKNOWN, np.nan, female).astype(np.float32)

    def same_gender(self, trials: Trials) -> Bools | None:
        """By mid.csv, or else by the relation given. None unless it is known for every pair."""
        if not np.isnan(female := self.genders(trials)).any():
            return np.asarray(female[:, 0] == female[:, 1])
        return None if UNKNOWN in trials.relation else np.equal(*FEMALE[0, trials.relation].T)

    def _profiles(self, trials: Trials) -> list[Profiles]:
        return [self.encoded.profiles(column) for column in trials.paths.T]

    def compare(self, trials: Trials) -> Comparison:
        a, b = self._profiles(trials)
        return self.model.compare(a, b, self.pack)

    def _verdicts(self, trials: Trials, evidence: Floats) -> Verdicts:
        *elders, younger = (self.model.vectors(side.traits) for side in self._profiles(trials))
        likeness = np.mean([cosine(elder, younger) for elder in elders], axis=0)
        return Verdicts(evidence, likeness, trials.related, self._family(trials))

    def _faces(self, trials: Trials) -> Ints | None:
        """The faces' numbers, if all are in the folder of families."""
        faces = trials.faces(self.families) if self.families else None
        return None if faces is None or UNKNOWN in faces else faces

    def _people(self, trials: Trials) -> Trials | None:
        """The same trials with all of each person's faces."""
        if self._faces(trials) is None:
            return None
        return replace(trials, paths=np.array([[path.parent for path in row] for row in trials.paths]))

    def _family(self, trials: Trials) -> Labels:
        """The first person's family."""
        faces = self._faces(trials)
        if faces is None or not self.families:
            family = trials.linked_groups()
        else:
            family = self.families.family[self.families.member[faces[:, 0]]]
        if len(set(family)) < 2 or len(set(trials.related)) < 2:
            raise FamtagError(
                "Too few trials to score.", hint="Give related and unrelated ones, from two families or more."
            )
        return family

    def _against_spouses(self, trials: Trials, rng: np.random.Generator) -> Trials | None:
        """The related pairs and as many of spouses, all with no relation given."""
        if self._faces(trials) is None or not self.families or not len(self.families.spouses):
            return None
        kin = trials.paths[trials.related]
        faces = self.families.pick_faces(np.resize(self.families.spouses, (len(kin), 2)), rng)
        paths = np.r_[kin, np.array(self.families.paths, dtype=object)[faces]]
        return Trials(paths, np.full(len(paths), ""), np.arange(len(paths)) < len(kin)).among(self.encoded.rows)
