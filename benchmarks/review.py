"""How long each page and action of `famtag review` takes in a given library.

    python benchmarks/review.py LIBRARY [--cpu]

LIBRARY is one that has been grouped and has proposals, such as `benchmarks/scale.py --keep DIR` leaves; use a copy.
Every action is undone again. Requests go to the application in this process, and so leave out the socket and the
browser. A page gets its first time and the median of five more; the modules are imported beforehand. --cpu counts
processor time.
"""

import argparse
import re
import statistics
import time
from pathlib import Path

import famtag
from famtag.web.app import create_app
from famtag.web.context import Options

REPEATS = 5


def pages(top, usual, last, face, photo):
    return {
        "People": "/",
        "People, the last page": f"/?after={last.photos},{last.id[1:]}",
        "People, unnamed": "/?show=unnamed",
        "People, seen once": "/?show=strangers",
        "People, searched": "/?q=an",
        "Name completion": f"/names?q=Anna+B&about={top.id}",
        f"A person with {usual.faces:,} faces": f"/people/{usual.id}",
        f"A person with {top.faces:,} faces": f"/people/{top.id}",
        "The end of their faces": f"/people/{top.id}?start={top.faces - 1}",
        "Unsorted faces": "/faces/unsorted",
        "Hidden faces": "/faces/hidden",
        "A thumbnail": f"/faces/{face}.webp",
        "A photo's page": photo,
        "Same person?": "/merges",
        "Two people side by side": f"/compare?people={top.id},{usual.id}",
        "A or B?": "/look-alikes",
        "Relations": "/relations",
        "Relations of the most photographed": f"/relations?about={top.id}",
        "Tree": "/tree",
        "Tree with every proposal": f"/tree?person={top.id}&least=20",
        "Who is this?": "/who",
    }


def actions(top, usual, other, face, photo, proposal):
    return {
        "Name": ("/do/name", {"who": usual.id, "name": "Anna Berg"}),
        f"Name {top.faces:,} faces": ("/do/name", {"who": top.id, "name": "Anna Berg"}),
        "Merge": ("/do/merge", {"who": other.id, "into": usual.id}),
        "Accept a face": ("/do/faces/accept", {"selected": face}),
        "Move a face": ("/do/give", {"selected": face, "person": other.id}),
        "Split off a face": ("/do/give", {"selected": face}),
        "Not them": ("/do/faces/reject", {"selected": face}),
        "Hide a person": ("/do/faces/ignore", {"selected": other.id}),
        "Hide all who are seen once": ("/do/hide-strangers", {}),
        "Set a birth": ("/do/details", {"who": usual.id, "born": "1950"}),
        "Date a photo": (f"/do{photo.partition('?')[0]}", {"date": "2005"}),
        "Confirm": ("/do/confirm", {"relations": proposal.id, "elder": proposal.a}),
        "Reject": ("/do/reject", {"relations": proposal.id}),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--cpu", action="store_true")
    given = parser.parse_args()
    library, clock = given.library.absolute(), time.process_time if given.cpu else time.perf_counter
    client = create_app(Options(library)).test_client()

    def timed(path, fields=None):
        start = clock()
        response = client.get(path) if fields is None else client.post(path, data=fields)
        assert response.status_code == 200, (path, response.text)
        return 1000 * (clock() - start)

    people = famtag.people(library=library)
    regulars = [one for one in people if one.faces >= 10]
    top, usual, other = people[0], regulars[len(regulars) // 2], regulars[-1]
    photo, face = re.search(r'href="(/photos/\d+)\?face=(\d+)', client.get(f"/people/{usual.id}").text).groups()
    print(f"{sum(one.faces for one in people):,} faces of {len(people):,} people\n")

    print("| Page | First, ms | Again, ms |\n|---|---|---|")
    for title, path in pages(top, usual, people[-1], face, photo).items():
        first, *again = (timed(path) for _ in range(1 + REPEATS))
        print(f"| {title} | {first:.0f} | {statistics.median(again):.0f} |", flush=True)

    print("\n| Action | ms | Its undo, ms |\n|---|---|---|")
    print(f"| Rank the rest of {top.faces:,} faces | {timed(f'/do/rank?who={top.id}', {}):.0f} | |")
    # With a confirmed face each, grouping cannot make the two part of someone else between the actions.
    faces = ([one.id for one in famtag.faces(who.id, library=library) if one.id != int(face)] for who in (usual, other))
    anchored = famtag.accept([theirs[0] for theirs in faces], library=library)
    for title, (path, fields) in actions(top, usual, other, face, photo, famtag.next_question(library=library)).items():
        before, taken = famtag.history(library=library), timed(path, fields)
        edits = famtag.history(library=library)
        undone = f"{timed('/do/undo', {'edit': edits[0].id}):.0f}" if edits != before else "changed nothing"
        print(f"| {title} | {taken:.0f} | {undone} |", flush=True)
        timed("/do/catch-up", {})  # so that no action pays for the grouping that the one before left owed
    if anchored.changed:
        famtag.undo(library=library)


if __name__ == "__main__":
    main()
