"""The Flask application: its pages, and how it answers when something is wrong."""

import mimetypes

from flask import Flask, render_template, request
from flask.logging import default_handler
from flask.typing import ResponseReturnValue
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from famtag.errors import FamtagError
from famtag.services.periods import in_years
from famtag.services.wording import counted, percent
from famtag.store.opening import library_exists
from famtag.web import actions, wording
from famtag.web.context import UPLOAD_BYTES, UPLOAD_MEGABYTES, Options, PersonId, here, options
from famtag.web.pages import family, people, person, photo, questions, stranger

PROBLEMS = {
    404: ("There is no such page.", "What it showed may have been merged or forgotten."),
    413: (f"That file is larger than {UPLOAD_MEGABYTES} MB.", "Save a smaller copy, or crop it around the face."),
    500: ("Something went wrong in famtag.", "The terminal that runs `famtag review` has the details."),
}


def create_app(served: Options) -> Flask:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say text/plain, which no module loads as
    app = Flask(__name__)
    app.config.update(FAMTAG=served, MAX_CONTENT_LENGTH=UPLOAD_BYTES + 2**12)
    app.logger.handlers, app.logger.propagate = [default_handler], False  # famtag's own prints no traceback
    app.jinja_options = {
        "trim_blocks": True,
        "lstrip_blocks": True,
        "finalize": wording.readable,
        "undefined": StrictUndefined,
    }
    for words in (counted, percent, in_years, wording.in_words, wording.without_ids, wording.with_commands):
        app.add_template_filter(words)
    app.jinja_env.globals.update(
        here=here, upload_bytes=UPLOAD_BYTES, upload_megabytes=UPLOAD_MEGABYTES, too_large=PROBLEMS[413]
    )
    app.url_map.converters["person"] = PersonId
    for part in (people, person, photo, questions, family, stranger, actions):
        app.register_blueprint(part.routes)
    app.before_request(_welcome)
    app.register_error_handler(FamtagError, lambda error: _problem(400, error.message, error.hint))
    app.register_error_handler(HTTPException, _http_problem)
    return app


def _welcome() -> ResponseReturnValue | None:
    """Until there is a library, every page says how to start one."""
    is_page = request.method == "GET" and request.endpoint not in (None, "static", "photo.face", "photo.picture")
    return render_template("welcome.html") if is_page and not library_exists(options().library) else None


def _http_problem(error: HTTPException) -> ResponseReturnValue:
    status = error.code or 500
    return _problem(status, *PROBLEMS.get(status, ("famtag cannot do that.", "Load the page again.")))


def _problem(status: int, message: str, hint: str) -> ResponseReturnValue:
    template = "parts/problem.html" if request.method == "POST" else "problem.html"
    return render_template(template, message=message, hint=hint, may_pass=status == 400), status
