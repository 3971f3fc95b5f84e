"""How right the proposed relations are, where the family is known.

    python benchmarks/family.py albums ALBUMS --models builtin [--keep FOLDER]

Trials:
  albums   ALBUM/photos/ and ALBUM/truth.json, with "photos" as for grouping.py and "relations": [[kind, a, b]].
           Also answers famtag's questions truthfully, and counts how many it takes to complete each family.
  library  Two folders: FIW families, and LFW. All the families and every fourth LFW person are one library.
  roles    TSKinFace's whole photos, every third one, as one library: a father, a mother and their children in each.
  ages     FG-NET. In one library each person's photos under 12 and over 20: is one person proposed as two relatives?
"""

import argparse
import json
import shutil
import tempfile
from collections import Counter, defaultdict
from itertools import combinations, pairwise
from pathlib import Path

import grouping
import numpy as np
from PIL import Image

from famtag import FamtagError
from famtag.family.tree import MUTUAL, Link, Tree
from famtag.kinship.relations import RELATIONS
from famtag.services.family.relation_edits import confirm, reject, relate
from famtag.services.family.relations import next_question, propose
from famtag.services.family.trees import confirmed_tree
from famtag.services.grouping.identity import questions
from famtag.services.people.listings import faces
from famtag.services.scanning.scan import scan
from famtag.store.opening import open_library
from famtag.training.families import read_families

LIKELY, WORTH_ANSWERING = 0.8, 0.5
BANDS = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 1)


def claim(kind, a, b):
    return (kind, *sorted((a, b))) if kind in MUTUAL else (kind, a, b)


class Trial:
    """A scanned library, with who each of its people mostly is."""

    def __init__(self, photos, home, models):
        self.home = home
        scan(list(photos), library=home, models=models)
        self.proposals = propose(library=home)
        found = defaultdict(list)
        for face in faces(library=home):
            found[Path(face.photo)].append(face)
        votes = Counter((grouping.group_in(box, found[path]), who) for path in photos for who, box in photos[path])
        ranked = [(group, who) for (group, who), _ in votes.most_common() if isinstance(group, str)]
        self.who = dict(reversed(ranked))
        self.largest_group = {who: group for group, who in reversed(ranked) if self.who[group] == who}

    def meaning(self, relation):
        return claim(relation.kind, self.who.get(relation.a, "?"), self.who.get(relation.b, "?"))


def report(trials):
    """`trials` pairs each with its true relations."""
    total = top = covered = 0
    judged = []
    for trial, truth in trials:
        claims = [trial.meaning(one) for one in trial.proposals]
        judged += [(one.probability, meant in truth) for one, meant in zip(trial.proposals, claims, strict=True)]
        total += len(truth)
        top += len(truth & set(claims[: len(truth)]))
        covered += len(truth & {trial.meaning(one) for one in trial.proposals if one.probability >= LIKELY})
    said, right = np.array(judged).T
    print(f"{total} relations: R-precision {top / total:.3f}")
    print(f"Likely proposals: {right[said >= LIKELY].mean():.1%} right, covering {covered / total:.1%}")
    for low, high in pairwise(BANDS):
        if (band := (low <= said) & (said < high)).any():
            print(
                f"  {low} to {high}: {band.sum()} proposals say {said[band].mean():.0%}, {right[band].mean():.0%} right"
            )


def answers_needed(trial, truth, scratch):
    """Answers, then links entered by hand, to settle every true relation among the people that the scan found."""
    library = shutil.copytree(trial.home, scratch / "answered", dirs_exist_ok=True)
    group = trial.largest_group
    wanted = {claim(kind, group[a], group[b]) for kind, a, b in truth if a in group and b in group}
    answers = 0
    while (question := next_question(library=library)) and question.probability >= WORTH_ANSWERING:
        answers += 1
        right = [one for one in wanted if {question.a, question.b} == set(one[1:])]
        try:
            if not right:
                reject(question.id, library=library)
            elif right[0] == claim(question.kind, question.a, question.b):
                confirm(question.id, elder=question.a, library=library)
            else:  # "no, it is this other relation" is one answer
                relate(right[0][1], right[0][0], right[0][2], library=library)
        except FamtagError:  # the labels contradict each other
            reject(question.id, library=library)
    with open_library(library) as lib, lib.read() as db:
        by_hand = links_to_enter(confirmed_tree(db), wanted)
    return Counter(links=len(wanted), answers=answers, by_hand=by_hand, fewest=links_to_enter(Tree(), wanted))


def links_to_enter(tree, wanted):
    """By someone who leaves out whatever is implied: siblings first, then parents, partners and grandparents."""
    order, entered = ("sibling", "parent", "partner", "grandparent"), 0
    for kind, a, b in sorted(wanted, key=lambda one: (order.index(one[0]), one)):
        link = Link.of(int(a[1:]), int(b[1:]), kind)
        if link not in tree.settled(link[:2]):
            tree.add(link)
            entered += 1
    return entered


def albums(folders, work, models):
    trials, effort = [], Counter()
    for file, photos in zip(sorted(folders[0].glob("*/truth.json")), grouping.albums(folders[0], work), strict=True):
        truth = {claim(*one) for one in json.loads(file.read_text(encoding="utf-8"))["relations"]}
        trials.append((Trial(photos, work / models / file.parent.name, models), truth))
        with tempfile.TemporaryDirectory() as scratch:
            effort += answers_needed(*trials[-1], Path(scratch))
    report(trials)
    print(
        f"Completing the families: {effort['answers']} answers and {effort['by_hand']} links by hand, "
        f"for {effort['links']} links. Entering only what is not implied takes {effort['fewest']}."
    )


def library(folders, work, models):
    (work / "sheets").mkdir(exist_ok=True)
    sheets, strangers = next(grouping.fiw(folders[0], work / "sheets")), next(grouping.lfw(folders[1], work))
    photos = {path: [("/".join(who), box) for who, box in sitters] for path, sitters in sheets.items()}
    trial, known = Trial(photos | strangers, work / models / "library", models), read_families(folders[0])
    links = [
        *((RELATIONS[index].kind, a, b) for a, b, index in known.pairs),
        *(("partner", *two) for two in known.spouses),
    ]
    report([(trial, {claim(kind, known.names[a], known.names[b]) for kind, a, b in links})])
    among_strangers = [one.probability for one in trial.proposals if "/" not in "".join(trial.meaning(one))]
    print(f"{len(set(trial.who))} people. Between strangers: {np.sum(np.array(among_strangers) >= LIKELY)} likely")


def roles(folders, work, models):
    photos, truth = defaultdict(list), set()
    for listing in sorted(folders[0].glob("*_information/*FaceList*")):
        for name, role, *circle in filter(None, map(str.split, listing.read_text(encoding="utf-8").splitlines())):
            path = folders[0] / name.replace("\\", "/")
            if path.exists() and int(path.stem.split("-")[1]) % 3 == 0:
                (x, y, radius), size = map(float, circle), Image.open(path).size
                box = np.array([x - radius, y - radius, x + radius, y + radius]) / (2 * size)
                photos[path].append((f"{path.stem}/{role}", box))
    for sitters in photos.values():
        for a, b in combinations(sorted((who for who, _ in sitters), key=lambda who: who[-1] in "SD"), 2):
            truth.add(claim(("partner", "parent", "sibling")[(a[-1] in "SD") + (b[-1] in "SD")], a, b))
    trial = Trial(photos, work / models / "roles", models)
    # Many photos show further people, whose roles nobody marked.
    trial.proposals = [one for one in trial.proposals if "?" not in trial.meaning(one)]
    report([(trial, truth)])
    proposed = {trial.meaning(one) for one in trial.proposals}
    for kind, count in Counter(one[0] for one in truth).items():
        print(f"{kind}: {sum(one[0] == kind for one in truth & proposed) / count:.1%} of {count} are proposed as such")
    families = [{who.split("/")[0] for who in trial.meaning(one)[1:]} for one in trial.proposals]
    across = [one.probability for one, both in zip(trial.proposals, families, strict=True) if len(both) > 1]
    print(f"{len(photos)} photos. Across photos: {len(across)} proposals, {sum(p >= 0.5 for p in across)} from 0.5")


def ages(folders, work, models):
    everything = next(grouping.fgnet(folders[0], work))
    photos = {path: who for path, who in everything.items() if not 12 <= int(path.name[4:6]) <= 20}
    trial = Trial(photos, work / models / "ages", models)
    split = {who for who, groups in Counter(trial.who.values()).items() if groups > 1}
    merges = [(trial.who.get(one.a), trial.who.get(one.b)) for one in questions(library=trial.home).merges]
    print(f"{len(split)} of {len(set(trial.who.values()))} people are in two groups or more.")
    right = [a for a, b in merges if a == b]
    print(f"{len(merges)} merges are suggested, {len(right)} rightly, for {len(set(right))} of those people.")
    own = [one.probability for one in trial.proposals if len(set(trial.meaning(one)[1:])) == 1]
    print(f"Proposed as their own relative: {len(own)} pairs of groups, at most {max(own, default=0):.0%}.")


def main():
    trials = {trial.__name__: trial for trial in (albums, library, roles, ages)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("trial", choices=trials)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--models", default="builtin")
    parser.add_argument("--keep", type=Path, help="keep the libraries here, so that the next run need not scan")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = (given.keep or Path(scratch)).resolve()
        work.mkdir(exist_ok=True)
        trials[given.trial]([folder.resolve() for folder in given.folders], work, given.models)


if __name__ == "__main__":
    main()
