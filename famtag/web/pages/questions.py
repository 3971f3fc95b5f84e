"""What grouping is unsure of, one question at a time. Those that the user skipped are in the address."""

from flask import Blueprint, abort, render_template

from famtag.services.review import questions, upkeep
from famtag.services.review.people import cards
from famtag.store import browsing
from famtag.web.context import numbers, person_in, reading

routes = Blueprint("questions", __name__)


@routes.get("/merges")
def merges() -> str:
    skip = numbers("skip")
    with reading() as db:
        about = person_in(db, "about")
        question = questions.next_merge(
            db, about.number if about else None, set(zip(skip[::2], skip[1::2], strict=False))
        )
        return render_template("merges.html", question=question, about=about, skip=skip, owed=upkeep.owed(db))


@routes.get("/compare")
def compare() -> str:
    """Two people whom the user chose."""
    with reading() as db:
        two = cards(db, numbers("people"))
        question = questions.side_by_side(db, *two) if len(two) == 2 else abort(404)
        return render_template("merges.html", question=question, about=None, skip=[], owed=None)


@routes.get("/look-alikes")
def look_alikes() -> str:
    skip = numbers("skip")
    with reading() as db:
        about = person_in(db, "about")
        person_id = about.number if about else None
        return render_template(
            "look_alikes.html",
            question=questions.next_open_face(db, person_id, skip),
            left=browsing.count_open_faces(db, person_id) - len(skip),
            about=about,
            skip=skip,
            owed=upkeep.owed(db),
        )
