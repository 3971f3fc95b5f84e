"""Who is this? A picture from outside the library."""

from base64 import b64encode

from flask import Blueprint, render_template, request

from famtag.services.resolve import find_person
from famtag.services.review.people import cards
from famtag.services.review.stranger import look_up
from famtag.web.context import networks, number, options, reading

routes = Blueprint("stranger", __name__)


@routes.get("/who")
def page() -> str:
    with reading():
        return render_template("stranger.html")


@routes.post("/who")
def answer() -> str:
    upload, served = request.files["picture"], options()
    with networks:
        found = look_up(
            upload.stream,
            upload.filename or "the picture",
            number("face"),
            library=served.library,
            models_dir=served.models_dir,
            device=served.device,
        )
    with reading() as db:
        mentioned = {one.person for one in found.candidates} | {one.person for one in found.relatives}
        people = cards(db, [find_person(db, one) for one in mentioned])
    return render_template(
        "parts/stranger.html", found=found, people={card.id: card for card in people.values()}, embedded=_embedded
    )


def _embedded(picture: bytes, kind: str) -> str:
    """Inside the answer, since nothing of the upload is kept to be asked for later."""
    return f"data:image/{kind};base64,{b64encode(picture).decode()}"
