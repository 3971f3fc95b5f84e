"""One photo, and every picture that a page shows. They are asked for by id: no path comes from a request."""

from flask import Blueprint, Response, abort, render_template

from famtag.services.review.photo import photo_jpeg, photo_view
from famtag.store import listings
from famtag.web.context import ID, chosen, number, reading

routes = Blueprint("photo", __name__)

SIZES = {"large": 2000, "small": 500}  # pixels along the longer side


@routes.get(f"/photos/<{ID}:photo_id>")
def page(photo_id: int) -> str:
    with reading() as db:
        return render_template("photo.html", photo=photo_view(db, photo_id) or abort(404), marked=number("face"))


@routes.get(f"/photos/<{ID}:photo_id>.jpg")
def picture(photo_id: int) -> Response:
    with reading() as db:
        jpeg = photo_jpeg(db, photo_id, SIZES[chosen("size", tuple(SIZES))])
    return Response(jpeg or abort(404), mimetype="image/jpeg")


@routes.get(f"/faces/<{ID}:face_id>.webp")
def face(face_id: int) -> Response:
    with reading() as db:
        return Response(listings.crops(db, [face_id]).get(face_id) or abort(404), mimetype="image/webp")
