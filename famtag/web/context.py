"""What every page needs: the library that is served, and the values in its request."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from flask import abort, current_app, g, request
from werkzeug.routing import BaseConverter

from famtag.services.review.people import Card, cards
from famtag.settings import PathLike
from famtag.store.journal import entries
from famtag.store.library import Db
from famtag.store.opening import open_library

UPLOAD_MEGABYTES = 50
UPLOAD_BYTES = UPLOAD_MEGABYTES * 10**6
PAGE, LONGEST_PAGE = 120, 3000  # tiles: at a time, and in a grid that is drawn again after an edit
LARGEST_ID = 10**15
ID = f"int(max={LARGEST_ID})"  # in a route

# A loaded network serves one caller at a time.
networks = threading.Lock()


@dataclass(frozen=True)
class Options:
    library: Path
    models_dir: PathLike | None = None
    device: str | None = None


class PersonId(BaseConverter):
    """In a route, "p7" is 7."""

    regex = "p[0-9]{1,15}"

    def to_python(self, value: str) -> int:
        return int(value[1:])


def options() -> Options:
    served: Options = current_app.config["FAMTAG"]
    return served


@contextmanager
def reading() -> Iterator[Db]:
    """One snapshot for a page. Nothing stays open between requests, so other commands are free to do anything."""
    with open_library(options().library) as lib, lib.read() as db:
        g.latest_edit = next(iter(entries(db, limit=1)), None)
        yield db


def numbers(name: str) -> list[int]:
    """Those in a value such as "4,17"."""
    return [int(one) for one in re.findall(r"[0-9]{1,15}", request.values.get(name, ""))]


def number(name: str) -> int | None:
    return next(iter(numbers(name)), None)


def page_size() -> int:
    return min(max(number("count") or 0, PAGE), LONGEST_PAGE)


def chosen(name: str, choices: tuple[str, ...]) -> str:
    """The first choice is the default."""
    return given if (given := request.args.get(name, choices[0])) in choices else abort(404)


def person_in(db: Db, name: str) -> Card | None:
    """None if the request names nobody, or somebody who has been merged away since."""
    return next(iter(cards(db, numbers(name)[:1]).values()), None)


def here(**changes: object) -> str:
    """This page's address with some values changed; None takes one away."""
    values = {key: value for key, value in (request.args.to_dict() | changes).items() if value is not None}
    return f"{request.script_root}{request.path}?{urlencode(values, safe=',')}".removesuffix("?")
