"""Someone's known relatives, and who else in the library is likely to be one."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from famtag.errors import FamtagError
from famtag.family.kindred import gendered, kindred
from famtag.family.network import Role
from famtag.family.proposing import CERTAIN, Beliefs
from famtag.grouping.index import nearest
from famtag.kinship.comparison import Comparison, probability
from famtag.kinship.model import KinModel, load_kin_model
from famtag.kinship.profiles import Profiles
from famtag.kinship.relations import RELATIONS, Kind, relation_between
from famtag.progress import Progress, no_progress
from famtag.services.family.proposing import beliefs_about
from famtag.services.family.told import told
from famtag.services.family.trees import tree_around
from famtag.services.grouping import candidates
from famtag.services.kinship.profiles import stored_profiles, update_profiles
from famtag.services.kinship.subjects import InLibrary, Operand, Source, Subject, locate, study
from famtag.services.packs import pack_of
from famtag.services.resolve import called, person_key
from famtag.settings import PathLike
from famtag.store.grouping.questions import merges
from famtag.store.library import Db
from famtag.store.opening import open_library
from famtag.store.people import details_of, face_count, link_of, names_of
from famtag.vision.vectors import unit
from famtag.vision.workers import Workers

CANDIDATES = 100  # by each of the two embeddings, and as many again who stand for the library's crowd
CLOSE_KIN = 4  # how many parents, children, siblings and grandparents a person typically has in a library
STRANGER = -1.5  # the comparator's median evidence for two strangers of any ancestry
ONE_PERSON = 0.5  # from this chance on, someone is left out as the same person
SAME_PERSON = 0.9  # and from this one, an image stands for them

# The known roles that have a code, with whether the relative is the elder.
CODED: dict[str, tuple[Kind, bool]] = {
    "parent": ("parent", True),
    "child": ("parent", False),
    "grandparent": ("grandparent", True),
    "grandchild": ("grandparent", False),
    "sibling": ("sibling", True),
}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Relative:
    person: str
    name: str | None
    relation: str  # one of the eleven codes; for a known relative whom none fits, the role
    role: str  # what this person is, or would be, to the one asked about, such as "mother"
    probability: float  # of being a parent, child, sibling, grandparent or grandchild; 1 if known
    faces: int  # of theirs that were compared
    known: bool = False  # confirmed, or implied by what is confirmed


def relatives(
    who: Operand,
    *,
    limit: int = 10,
    kin_model: PathLike | None = None,
    library: PathLike | None = None,
    models: str | None = None,
    models_dir: PathLike | None = None,
    device: str | None = None,
    progress: Progress | None = None,
) -> list[Relative]:
    """The relatives of a face's owner, of a person, or of whoever is in an image or a folder.

    First all who are known, then the `limit` likeliest of the others.
    """
    if limit < 1:
        raise FamtagError(f"Cannot list {limit} relatives.", hint="Ask for one or more.")
    model, progress = load_kin_model(kin_model), progress or no_progress
    with open_library(library) as lib:
        source, pack = locate(who, lib), pack_of(lib, models, models_dir)
        with lib.read() as db:
            if isinstance(source, InLibrary) and source.face and (link := link_of(db, source.face)):
                source = InLibrary(person=link.person_id)
            person = source.person if isinstance(source, InLibrary) else None
            if person and not face_count(db, person) and (known := known_relatives(db, person)):
                return list(known.values())
        with Workers(pack, models_dir=models_dir, device=device) as workers:
            subject = study([source], lib, workers, model, progress)[source]
            if isinstance(subject, FamtagError):
                raise subject
            with lib.read() as db:
                themself, sure = (person, 1.0) if person else _recognised(db, source, subject)
            person = themself if sure >= SAME_PERSON else None
            update_profiles(lib, workers, progress, model=model)
        with lib.read() as db:
            ids, everyone = stored_profiles(db, model)
            if not ids:
                return []
            known = known_relatives(db, person) if person else {}
            left_out = {themself, *known, *_other_selves(db, themself)}
            # Only the shipped model's evidence can be weighed with the rest of what the library shows.
            beliefs = beliefs_about(db, person) if person and not kin_model else None
            weighed = _weighed(beliefs, person) if beliefs and person else {}
            rows = {*_candidates(subject.profile, everyone, model, limit + len(left_out))}
            rows |= {row for row, one in enumerate(ids) if one in weighed}
            others = [row for row in sorted(rows) if ids[row] not in left_out]
            guesses = _guesses(db, subject, ids, everyone, others, model, pack.name) if others else {}
    if weighed:
        least = min(chance for chance, _, _ in weighed.values())  # the others were not even candidates
        guesses = {one: _in_context(guess, weighed.get(one), least) for one, guess in guesses.items()}
    if sure < 1:  # their relatives are known only if it is them
        known = {one: replace(kin, probability=round(sure, 4), known=False) for one, kin in known.items()}
    return [*known.values(), *sorted(guesses.values(), key=lambda guess: -guess.probability)[:limit]]


def known_relatives(db: Db, person: int) -> dict[int, Relative]:
    found, gender = {}, details_of(db, person).gender
    for one, role in kindred(tree_around(db), person).items():
        details = details_of(db, one)
        code = words = gendered(role, details.gender)
        if role in CODED and {gender, details.gender} <= {"female", "male"}:
            kind, is_elder = CODED[role]
            female = (details.gender == "female", gender == "female")
            code = relation_between(kind, *(female if is_elder else female[::-1])).code
        found[one] = Relative(person_key(one), details.name, code, words, 1.0, 0, known=True)
    return found


def _other_selves(db: Db, person: int | None) -> list[int]:
    others = [a + b - person for a, b, chance in merges(db, person) if chance >= ONE_PERSON] if person else []
    for other in others:
        log.info("%s may be the same person, and is left out: see `famtag questions`.", called(db, other))
    return others


def _guesses(
    db: Db, subject: Subject, ids: list[int], everyone: Profiles, rows: list[int], model: KinModel, pack: str
) -> dict[int, Relative]:
    """By resemblance alone, the strongest first."""

    def compared(rows: Sequence[int]) -> Comparison:
        return model.compare(subject.profile[[0] * len(rows)], everyone[rows], pack)

    people = [ids[row] for row in rows]
    names, (female, born) = names_of(db, people), told(db, people).T
    guess = compared(rows).guess(subject.female, female, older=born - subject.born)
    # Where everybody has one ancestry, everybody resembles everybody. In a small library they may really all be kin.
    usual = float(np.median(compared(range(0, len(ids), 1 + len(ids) // CANDIDATES)).guess().evidence))
    prior = min(CLOSE_KIN / len(ids), 0.5)
    chances = probability(guess.evidence - max(usual - STRANGER, 0) * (1 - 2 * prior), prior)
    return {
        people[place]: Relative(
            person=person_key(people[place]),
            name=names[people[place]],
            relation=RELATIONS[guess.relation[place]].code,
            role=RELATIONS[guess.relation[place]].roles[0 if guess.swapped[place] else 1],
            probability=round(float(chances[place]), 4),
            faces=int(everyone.faces[rows[place]]),
        )
        for place in np.argsort(-guess.evidence, kind="stable")
    }


def _weighed(beliefs: Beliefs, person: int) -> dict[int, tuple[float, str, str]]:
    """For each of the person's candidates: the chance of kinship, and the likeliest code and role."""
    people = beliefs.clues.people
    female = dict(zip(people.ids.tolist(), (beliefs.female > 0.5).tolist(), strict=True))
    found = {}
    for other, chances in beliefs.roles_towards(person).items():
        by_role = {role: float(chances[Role[role.upper()]]) for role in CODED}
        kind, is_elder = CODED[role := max(by_role, key=lambda role: by_role[role])]
        code = relation_between(kind, *(female[one] for one in ((other, person) if is_elder else (person, other)))).code
        found[other] = min(sum(by_role.values()), CERTAIN), code, gendered(role, "female" if female[other] else "male")
    return found


def _in_context(guess: Relative, weighed: tuple[float, str, str] | None, least: float) -> Relative:
    chance, code, role = weighed or (min(guess.probability, least), guess.relation, guess.role)
    return replace(guess, probability=round(chance, 4), relation=code, role=role)


def _candidates(one: Profiles, everyone: Profiles, model: KinModel, limit: int) -> list[int]:
    spaces = (model.vectors(everyone.traits), model.vectors(one.traits)), (everyone.identity, one.identity)
    count = min(max(CANDIDATES, limit + 1), len(everyone))
    return sorted({int(row) for known, query in spaces for row in nearest(unit(known), unit(query), count)[1][0]})


def _recognised(db: Db, source: Source, subject: Subject) -> tuple[int | None, float]:
    """Whom an image or a loose face probably shows, and how probably. They would else be their own best relative."""
    if isinstance(source, InLibrary) and source.face:
        likeliest = candidates.for_face(db, source.face, 1)
    else:
        likeliest = candidates.for_outsider(db, subject.profile.identity, 1)
    for person, chance in likeliest.items():
        if chance >= SAME_PERSON:
            log.info("This seems to be %s, so these are their relatives.", called(db, person))
        elif chance >= ONE_PERSON:
            log.info("This may be %s, who is left out: see `famtag who`.", called(db, person))
        if chance >= ONE_PERSON:
            return person, min(chance, CERTAIN)
    return None, 0
