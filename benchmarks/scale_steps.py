"""The parts of scale.py that need more than a command. Each is a process: scale_steps.py STEP FOLDER [SIZES]."""

import json
import os
import pickle
import sys
import time
from pathlib import Path

NEW_PHOTOS, BATCHES, SAMPLE, NAS_SECONDS = 100, 3, 500, 0.005


def generate(folder, *sizes):
    from scale_library import Population, portrait, write_library

    population = Population(*sizes)
    write_library(population, folder / "library", folder / "Pictures")
    new = population.further_photos([folder / f"New{batch}" for batch in range(BATCHES)], NEW_PHOTOS)
    (folder / "new.pickle").write_bytes(pickle.dumps(list(new)))
    portrait().save(folder / "a.jpg")
    portrait().rotate(8).save(folder / "b.jpg")


def group(folder):
    """`famtag regroup`, with a sample of its search among faces checked against an exact one."""
    from famtag.grouping import index, linking
    from famtag.grouping.thresholds import THRESHOLDS

    def checked(vectors, queries, k):
        if not len(vectors):
            return index.nearest(vectors, queries, k)
        linking.nearest = index.nearest  # the later searches are among looks
        scores, rows = index.nearest(vectors, queries, k)
        sample = slice(None, None, max(len(queries) // SAMPLE, 1))
        alike, exact = (part[:, 1:] for part in index.exactly(vectors, queries[sample], k))  # the first is itself
        found = (exact[:, :, None] == rows[sample][:, None]).any(axis=2)
        shares = {"all": found.mean(), "linked": found[alike >= THRESHOLDS["arcface"].tight].mean()}
        (folder / "neighbours.json").write_text(json.dumps(shares))
        return scores, rows

    linking.nearest = checked
    command("regroup")


def read_traits(folder, *sizes):
    """Stands in for the kin model's reading of everyone's best faces, which is analysis. Prints grouping's score."""
    import numpy as np
    from scale_library import Population

    from famtag.kinship.model import load_kin_model
    from famtag.kinship.profiles import BEST_FACES
    from famtag.store.family import traits
    from famtag.store.grouping import groups, likenesses
    from famtag.store.opening import open_library

    population = Population(*sizes)
    with open_library() as lib, lib.write() as db:
        best = sorted(traits.best_faces(db, likenesses.everybody(db).tolist(), BEST_FACES))
        traits.save_traits(db, best, load_kin_model().fingerprint, population.traits(np.array(best) - 1))
        links = groups.links(db)
    found = -np.arange(1, len(population.who) + 1)
    found[links["face"] - 1] = links["person"]
    both, grouped, true = (
        counts[place]
        for labels in (found << 32 | population.who, found, population.who)
        for _, place, counts in [np.unique(labels, return_inverse=True, return_counts=True)]
    )
    print(f"{(both / grouped).mean():.3f}, {(both / true).mean():.3f}")


def choose(_folder):
    """Whom the commands are about: the most photographed person, two middling ones, and the best proposal."""
    import famtag

    people = famtag.people()
    regulars = [one for one in people if one.faces >= 10]
    usual, other = regulars[len(regulars) // 2], regulars[len(regulars) * 9 // 10]
    face = famtag.faces(usual.id, limit=1)[0]
    chosen = {"top": people[0].id, "usual": usual.id, "other": other.id, "face": face.id, "photo": face.photo}
    proposal = getattr(famtag.next_question(), "id", 0)  # if proposing failed, the other rows are still measured
    print(json.dumps(chosen | {"proposal": proposal, "people": len(people), "most": people[0].photos}))


def add(folder, batch):
    """`famtag scan` of one folder of new photos, whose analysis is at hand."""
    from famtag.vision.workers import Workers

    analyses = {one.path: one for one in pickle.loads((folder / "new.pickle").read_bytes())}
    Workers.analyse = lambda _, paths: (analyses[path] for path in paths)
    command("scan", str(folder / f"New{batch}"))


def nas(folder):
    """`famtag scan`, with a wait before each look at a photo or at a folder of them."""
    pictures = str(folder / "Pictures")

    def slowed(operation):
        def slow(path, *arguments, **options):
            if str(path).startswith(pictures):
                time.sleep(NAS_SECONDS)
            return operation(path, *arguments, **options)

        return slow

    for name in ("stat", "lstat", "scandir"):
        setattr(os, name, slowed(getattr(os, name)))
    command("scan")


def command(*arguments):
    from famtag.cli.main import main

    sys.argv[1:] = arguments
    main()


if __name__ == "__main__":
    steps = {step.__name__: step for step in (generate, group, read_traits, choose, add, nas)}
    steps[sys.argv[1]](Path(sys.argv[2]), *map(int, sys.argv[3:]))
