"""One person."""

from flask import Blueprint, abort, render_template

from famtag.services.review import person as views
from famtag.services.review import questions
from famtag.services.review.certainty import least_certain_first
from famtag.services.review.people import cards, tiles
from famtag.store import browsing
from famtag.web.context import here, number, page_size, person_in, reading

routes = Blueprint("person", __name__)


@routes.get("/people/<person:person_id>")
def page(person_id: int) -> str:
    start = number("start") or 0
    with reading() as db:
        person = cards(db, [person_id]).get(person_id) or abort(404)
        ranking = least_certain_first(db, person)
        faces = tiles(db, ranking.faces[start : start + page_size()])
        more = start + len(faces) < person.faces and here(start=start + len(faces), count=None)
        if start:
            return render_template("parts/faces.html", faces=faces, more=more)
        other = person_in(db, "or") or views.look_alike(db, person)
        return render_template(
            "person.html",
            person=person,
            faces=faces,
            more=more,
            ranked=ranking.complete,
            other=other if other != person else None,
            years=views.through_the_years(db, person),
            known=views.known_relatives(db, person),
            likely=views.likely_relatives(db, person),
            merge=questions.likeliest_merge(db, person_id),
            open_faces=browsing.count_open_faces(db, person_id),
        )
