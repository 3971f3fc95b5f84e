"""Everything that changes the library. Each action is a POST that calls a service, and answers with a toast."""

import logging

from flask import Blueprint, abort, g, has_request_context, render_template, request, url_for

from famtag.errors import FamtagError
from famtag.services import editing
from famtag.services.editing import Edited
from famtag.services.family import relation_edits
from famtag.services.people import face_edits, merging, person_edits, photo_edits
from famtag.services.people.photo_edits import PhotoId
from famtag.services.resolve import namesakes, person_key
from famtag.services.review import certainty, upkeep
from famtag.store import browsing
from famtag.web.context import ID, networks, number, numbers, options, person_in, reading

routes = Blueprint("do", __name__, url_prefix="/do")


class _Notices(logging.Handler):
    """Keeps what a service warns of for the toast."""

    def emit(self, record: logging.LogRecord) -> None:
        if has_request_context():
            g.setdefault("notices", []).append(record.getMessage())


logging.getLogger("famtag.services").addHandler(_Notices(logging.WARNING))


def _toast(summary: str, *, undoable: bool = False, **then: object) -> str:
    """`then` tells the page where to `go`, what to `focus`, which `person` came of it, or whom to `compare`."""
    with reading():
        return render_template("parts/toast.html", summary=summary, edit=g.latest_edit if undoable else None, then=then)


def _done(edit: Edited, **then: object) -> str:
    return _toast(edit.summary, undoable=edit.changed, person=edit.person, **then)


def _selected() -> list[str]:
    """Faces, people or both."""
    return request.form.getlist("selected")


@routes.post("/undo")
def undo() -> str:
    with reading():
        if g.latest_edit and g.latest_edit.id != number("edit"):
            raise FamtagError(
                f"Something was changed after that: {g.latest_edit.summary}", hint="Undo takes that back first."
            )
    return _toast(f"Undone: {editing.undo(library=options().library).summary}")


@routes.post("/catch-up")
def catch_up() -> str:
    with networks:
        upkeep.catch_up(propose="propose" in request.form, library=options().library, device=options().device)
    return ""


@routes.post("/rank")
def rank() -> str:
    with reading() as db:
        certainty.least_certain_first(db, person_in(db, "who") or abort(404), measure_all=True)
    return ""


# People


@routes.post("/name")
def name() -> str:
    """Choosing someone whom the library knows says that the two are one. An empty name takes theirs away."""
    who, given = request.form["who"], request.form.get("name", "")
    if known := request.form.get("person"):
        edit = merging.merge(who, known, library=options().library)
        return _done(edit, go=url_for("person.page", person_id=edit.person) if "follow" in request.form else None)
    if not given.strip():
        return details()
    edit = face_edits.name(who, given, library=options().library)
    with reading() as db:
        others = [key for key in map(person_key, namesakes(db, given)) if key != edit.person]
    return _done(edit, compare=others and url_for("questions.compare", people=f"{edit.person},{others[0]}"))


@routes.post("/merge")
def merge() -> str:
    edit = merging.merge(request.form["who"], request.form["into"], library=options().library)
    return _done(edit, go=url_for("people.grid") if "leave" in request.form else None)


@routes.post("/details")
def details() -> str:
    """An empty field clears that detail."""
    given = {key: value.strip() for key, value in request.form.items() if key in person_edits.CLEARABLE}
    with reading():
        before = g.latest_edit
    person_edits.person(
        request.form["who"],
        born=given.get("born") or None,
        died=given.get("died") or None,
        gender=given.get("gender") or None,
        cover=next(iter(_selected()), None),
        twin=request.form.get("twin"),
        different_from=request.form.get("different"),
        clear=[key for key, value in given.items() if not value],
        library=options().library,
    )
    with reading():
        changed = g.latest_edit != before
    return _toast(g.latest_edit.summary if changed else "Nothing to change.", undoable=changed)


@routes.post("/hide-strangers")
def hide_strangers() -> str:
    with reading() as db:
        strangers = browsing.faces_of_strangers(db)
    return _done(face_edits.ignore(strangers, library=options().library))


# Faces

FACE_EDITS = {
    "accept": face_edits.accept,
    "reject": face_edits.reject_face,
    "ignore": face_edits.ignore,
    "unignore": face_edits.unignore,
}


@routes.post(f"/faces/<any({','.join(FACE_EDITS)}):verb>")
def faces(verb: str) -> str:
    return _done(FACE_EDITS[verb](_selected(), library=options().library))


@routes.post("/give")
def give() -> str:
    """To someone whom the library knows, or else to a new person, who need not have a name."""
    if known := request.form.get("person"):
        return _done(face_edits.move(_selected(), known, library=options().library))
    return _done(face_edits.split(_selected(), name=request.form.get("name") or None, library=options().library))


# Photos


@routes.post(f"/photos/<{ID}:photo_id>")
def photo(photo_id: int) -> str:
    """An empty date trusts the file again."""
    date, collage = request.form.get("date"), request.form.get("collage")
    edit = photo_edits.photo(
        PhotoId(photo_id),
        date=None if date is None else date.strip() or "file",
        collage=None if collage is None else collage == "yes",
        library=options().library,
    )
    return _done(edit)


@routes.post(f"/photos/<{ID}:photo_id>/faces")
def add_face(photo_id: int) -> str:
    box, served = request.form.getlist("box", float), options()
    with networks:
        edit = photo_edits.add_face(
            PhotoId(photo_id), box, library=served.library, models_dir=served.models_dir, device=served.device
        )
    return _done(edit, focus=f"name-{edit.faces[0]}")


# Relations


@routes.post("/confirm")
def confirm() -> str:
    ids = numbers("relations") or abort(400)
    return _done(relation_edits.confirm(ids, elder=request.form.get("elder"), library=options().library))


@routes.post("/reject")
def reject() -> str:
    return _done(relation_edits.reject(numbers("relations") or abort(400), library=options().library))


@routes.post("/relate")
def relate() -> str:
    """`kind` is what `person` is to `who`, such as "sibling" or "adoptive parent"."""
    nature, _, kind = request.form["kind"].rpartition(" ")
    one = request.form.get("person") or request.form["name"]
    edit = relation_edits.relate(one, kind, request.form["who"], nature=nature or "birth", library=options().library)
    return _done(edit)
