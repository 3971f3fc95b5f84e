"""Whether two people, or a couple and a child, look related."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

import numpy as np

from famtag.errors import FamtagError
from famtag.grouping.thresholds import THRESHOLDS
from famtag.kinship.comparison import probability
from famtag.kinship.lists import read_list
from famtag.kinship.model import KinModel, load_kin_model
from famtag.kinship.notices import Appearance, notices
from famtag.kinship.profiles import AGREEMENT
from famtag.kinship.relations import BY_CODE, RELATIONS, TRIADS, parse_code
from famtag.progress import Progress, no_progress
from famtag.services.kinship.subjects import InLibrary, Operand, Source, Subject, locate, may_be_in_library, study
from famtag.settings import PathLike, user_path
from famtag.vision.models.downloads import choose_pack
from famtag.vision.vectors import cosine
from famtag.vision.workers import Workers

if TYPE_CHECKING:
    from famtag.store.library import Library


@dataclass(frozen=True, kw_only=True)
class Verdict:
    operands: list[str]
    relation: str | None = None  # the one asked about, or else the likeliest
    probability: float | None = None
    related: bool | None = None  # the probability is a half or more
    prior: float | None = None
    resemblance: float | None = None  # the probability at even odds
    swapped: bool = False  # no relation was given, and the second operand has the likeliest one's first role
    same_person: bool = False  # two of the operands seem to show one person
    notices: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class FailedRow(Verdict):
    line: int
    error: str
    hint: str


@dataclass(frozen=True)
class _Question:
    operands: Sequence[Operand]
    code: str | None


class Options(TypedDict, total=False):
    prior: float  # how likely kinship was before the faces were seen; by default 0.5
    kin_model: PathLike | None
    library: PathLike | None
    models: str | None
    models_dir: PathLike | None
    device: str | None
    progress: Progress | None


def verify(
    a: Operand, b: Operand, c: Operand | None = None, /, *, rel: str | None = None, **options: Unpack[Options]
) -> Verdict:
    """Judge a pair, the elder first, or a father, a mother and a child.

    Each is an image, a folder of one person's images, a face or a person.
    """
    (answer,) = _answer([_question([a, b] if c is None else [a, b, c], rel)], Path(), **options)
    if isinstance(answer, FamtagError):
        raise answer
    return answer


def verify_pairs(file: PathLike, *, rel: str | None = None, **options: Unpack[Options]) -> list[Verdict]:
    """Judge each row of a CSV file, in order. One that fails gives a `FailedRow`. `rel` serves rows with none."""
    if rel:
        parse_code(rel, 3 if rel.strip().upper() in TRIADS else 2)
    path = user_path(file)
    rows = read_list(path)
    questions: list[_Question | FamtagError] = []
    for row in rows:
        try:
            questions.append(_question(row.operands, row.rel or rel))
        except FamtagError as error:
            questions.append(error)
    answers = iter(_answer([one for one in questions if isinstance(one, _Question)], path.parent, **options))
    verdicts = []
    for row, question in zip(rows, questions, strict=True):
        answer = next(answers) if isinstance(question, _Question) else question
        if isinstance(answer, FamtagError):
            answer = FailedRow(operands=row.written, line=row.line, error=answer.message, hint=answer.hint)
        verdicts.append(answer)
    return verdicts


def _question(operands: Sequence[Operand], rel: str | None) -> _Question:
    return _Question(operands, parse_code(rel, len(operands)) if rel else None)


def _answer(
    questions: list[_Question],
    folder: Path,
    *,
    prior: float = 0.5,
    kin_model: PathLike | None = None,
    library: PathLike | None = None,
    models: str | None = None,
    models_dir: PathLike | None = None,
    device: str | None = None,
    progress: Progress | None = None,
) -> list[Verdict | FamtagError]:
    if not 0 < prior < 1:
        raise FamtagError(f"A prior cannot be {prior}.", hint="Give a probability between 0 and 1, like 0.1.")
    model = load_kin_model(kin_model)
    operands = list(dict.fromkeys(operand for question in questions for operand in question.operands))
    with _library_for(operands, folder, library) as lib:
        sources: dict[Operand, Source | FamtagError] = {}
        for operand in operands:
            try:
                sources[operand] = locate(operand, lib, folder)
            except FamtagError as error:
                sources[operand] = error
        found = [source for source in sources.values() if not isinstance(source, FamtagError)]
        if lib and any(isinstance(source, InLibrary) for source in found):
            from famtag.services.packs import pack_of

            pack = pack_of(lib, models, models_dir)
        else:
            pack = choose_pack(models, models_dir)
        with Workers(pack, models_dir=models_dir, device=device) as workers:
            studied = study(found, lib, workers, model, progress or no_progress)
    subjects = {operand: one if isinstance(one, FamtagError) else studied[one] for operand, one in sources.items()}
    answers: list[Verdict | FamtagError] = []
    for question in questions:
        people = [subjects[operand] for operand in question.operands]
        failure = next((one for one in people if isinstance(one, FamtagError)), None)
        ready = [one for one in people if isinstance(one, Subject)]
        answers.append(failure or _judge(question, ready, model, pack.name, prior))
    return answers


def _library_for(
    operands: list[Operand], folder: Path, library: PathLike | None
) -> "AbstractContextManager[Library | None]":
    if not any(may_be_in_library(operand, folder) for operand in operands):
        return nullcontext()
    from famtag.store.opening import library_exists, open_library

    return open_library(library) if library_exists(library) else nullcontext()


def _judge(question: _Question, people: list[Subject], model: KinModel, pack: str, prior: float) -> Verdict:
    labels, code, swapped = [str(operand) for operand in question.operands], question.code, False
    seen = [_appearance(label, one, model) for label, one in zip(labels, people, strict=True)]
    a, b, *child = (one.profile for one in people)
    if child:
        code = code or ("FMD" if seen[2].female > 0.5 else "FMS")
        evidence = model.triad_evidence(a, b, child[0], [code == "FMD"], pack)
    elif code:
        evidence = model.compare(a, b, pack).given([BY_CODE[code].index])
    else:
        guess = model.compare(a, b, pack).guess(
            people[0].female, people[1].female, older=people[1].born - people[0].born
        )
        evidence, code, swapped = guess.evidence, RELATIONS[guess.relation[0]].code, bool(guess.swapped[0])
    twice, perhaps, limits = [], [], THRESHOLDS[pack]
    for (first, one), (second, other) in combinations(zip(labels, people, strict=True), 2):
        likeness = cosine(one.profile.identity, other.profile.identity)[0]
        if likeness >= limits.strict or (one.person and one.person == other.person):
            twice.append(f"{first} and {second} seem to show the same person, or identical twins.")
        elif likeness >= limits.least:
            perhaps.append(f"{first} and {second} are so alike that they may be one person at two ages.")
    chance = round(float(probability(evidence, prior)[0]), 4)
    return Verdict(
        operands=labels,
        relation=code,
        probability=chance,
        related=chance >= 0.5,
        prior=prior,
        resemblance=round(float(probability(evidence)[0]), 4),
        swapped=swapped,
        same_person=bool(twice),
        notices=twice + perhaps + list(notices(seen, code if child else question.code)),
    )


def _appearance(label: str, subject: Subject, model: KinModel) -> Appearance:
    traits = subject.profile.traits[0]
    seen = (*traits[-2:], np.linalg.norm(traits[:-2])) if model.card.looks else (np.nan, 0.5, 1)
    age, female, clarity = map(float, seen)
    clarity /= np.sqrt(AGREEMENT + (1 - AGREEMENT) / subject.profile.faces[0])
    return Appearance(label, age, female if np.isnan(subject.female) else subject.female, clarity, subject.born)
