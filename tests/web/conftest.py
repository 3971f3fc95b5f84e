"""The review page over the toy albums: through a test client, and in headless Chromium."""

import io
import shutil
import threading
from contextlib import contextmanager

import pytest
from PIL import Image
from werkzeug.test import Client

from famtag.web.app import create_app
from famtag.web.context import Options
from famtag.web.guard import Guard
from famtag.web.server import listen
from tests.family.conftest import bergs  # noqa: F401
from tests.library.conftest import album, family  # noqa: F401

PORT = 8765  # nothing listens there: the test client calls the application
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(autouse=True)
def _toy_pixels(monkeypatch):
    """A toy photo has no pixels to show."""
    blank = Image.new("RGB", (400, 300), "grey")
    for module in ("photo", "stranger"):
        monkeypatch.setattr(f"famtag.services.review.{module}.upright", lambda *_: blank)


class Site:
    """Asks as the page itself does."""

    def __init__(self, library):
        self.app = create_app(Options(library))
        self.guard = Guard(self.app, "127.0.0.1", PORT)
        self.client, self.origin = Client(self.guard), f"http://127.0.0.1:{PORT}"
        self.prefix = self.guard.link.removeprefix(self.origin)

    def ask(self, path, **options):
        return self.client.open(path, base_url=self.origin, buffered=True, **options)

    def get(self, path="", **options):
        return self.ask(self.prefix + path.removeprefix(self.prefix), **options)

    def post(self, path, **fields):
        return self.get(path, method="POST", data=fields, headers={"Origin": self.origin})

    def page(self, path=""):
        from lxml.html import fromstring

        response = self.get(path)
        assert response.status_code == 200, response.text
        return fromstring(f"<div>{response.text}</div>")

    def tiles(self, path=""):
        """Their ids, through every page of a grid."""
        page = self.page(path)
        found = page.xpath("//li[contains(@class, 'tile')]/@id")
        return found + [one for more in page.xpath("//li[@id='more']/a/@href") for one in self.tiles(more)]

    def upload(self, data, name="old.jpg", **fields):
        return self.post("who", picture=(io.BytesIO(data), name), **fields)


@pytest.fixture
def site(library):
    return Site(library)


@contextmanager
def serving(library):
    server, guard = listen(0, Options(library))
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    yield guard.link
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(server.close)


@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=QUIET) as browser:
        yield browser


def _is_foreseen(line):
    """An edit that was refused, or the page of someone who is gone."""
    return "status of 400" in line.text or ("status of 404" in line.text and "/people/" in line.location["url"])


@pytest.fixture
def page(chromium, library):
    """A test fails if its page logs an error, breaks the content security policy or asks another host."""
    problems = []
    with serving(library) as link, chromium.new_context(base_url=link, reduced_motion="reduce") as context:
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda line: _is_foreseen(line) or problems.append(line.text))
        page.on("request", lambda request: request.url.startswith((link, "data:")) or problems.append(request.url))
        yield page
    assert not problems
