"""The grid of everybody, the faces that are nobody's, and what a name field offers."""

from flask import Blueprint, render_template, request

from famtag.services.review import people, questions, upkeep
from famtag.services.review.completion import complete
from famtag.store import browsing
from famtag.web.context import chosen, here, number, numbers, page_size, person_in, reading

routes = Blueprint("people", __name__)

GLIMPSE = 5  # faces of the person who is being named
# What Enter takes: a new name unless it is exactly somebody's; the first who fits; or that, with no new name offered.
PICKS = ("exact", "first", "only")


@routes.get("/")
def grid() -> str:
    group, search, after, limit = (
        chosen("show", people.GROUPS),
        request.args.get("q", ""),
        numbers("after"),
        page_size(),
    )
    with reading() as db:
        found = people.page_of_people(db, group, search, (after[0], after[-1]) if after else None, limit)
        more = len(found) == limit and here(after="{},{}".format(*found[-1].place), count=None)
        if after:
            return render_template("parts/people.html", people=found, more=more)
        return render_template(
            "people.html",
            people=found,
            more=more,
            group=group,
            search=search,
            sizes=people.group_sizes(db),
            owed=upkeep.owed(db),
            merge=questions.likeliest_merge(db),
            open_faces=browsing.count_open_faces(db),
        )


@routes.get("/faces/<any(hidden,unsorted):which>")
def other_faces(which: str) -> str:
    listed, before = browsing.ignored_faces if which == "hidden" else browsing.loose_faces, number("before")
    with reading() as db:
        faces, last = listed(db, before, page_size())
        shown = {"faces": people.tiles(db, faces), "more": last and here(before=last, count=None)}
        if before:
            return render_template("parts/faces.html", **shown)
        return render_template("other_faces.html", **shown, group=which, sizes=people.group_sizes(db))


@routes.get("/names")
def names() -> str:
    with reading() as db:
        about = person_in(db, "about")
        return render_template(
            "parts/names.html",
            typed=(typed := request.args.get("q", "")),
            found=complete(db, typed, about),
            glimpse=people.some_faces(db, about, GLIMPSE) if about and about.faces > 1 else [],
            pick=chosen("pick", PICKS),
            merges=about is not None,
        )
