"""What every request passes before Flask sees it.

The token is the first part of every path. A cookie would go to every other server on this machine, whatever its port.
"""

import secrets
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.utils import redirect
from werkzeug.wrappers import Response

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    def __init__(self, app: WSGIApplication, address: str, port: int) -> None:
        self._app, self._token, self._ticket = app, secrets.token_urlsafe(24), ""
        self._origin = f"http://{address}:{port}"
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (address, "localhost")}
        self.link = f"{self._origin}/{self._token}/"

    def link_for_one_use(self) -> str:
        """For starting a browser, whose arguments every user of this machine can read for as long as it runs."""
        self._ticket = secrets.token_urlsafe(24)
        return f"{self._origin}/{self._ticket}/"

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        def start(status: str, headers: list[tuple[str, str]], *error: Any) -> Any:
            return start_response(
                status, [*(one for one in headers if one[0] not in HEADERS), *HEADERS.items()], *error
            )

        return self._answerer(environ)(environ, start)

    def _answerer(self, environ: WSGIEnvironment) -> WSGIApplication:
        host, origin = environ.get("HTTP_HOST"), environ.get("HTTP_ORIGIN")
        if host not in self._hosts:  # another site's name, made to point at this machine
            return _refusal("This page answers only at the address that `famtag review` printed.")
        if origin != f"http://{host}" and (origin or environ["REQUEST_METHOD"] not in ("GET", "HEAD")):
            return _refusal("This request did not come from the review page.")
        given, slash, rest = environ["PATH_INFO"].removeprefix("/").partition("/")
        if _matches(given, self._ticket):
            self._ticket = ""
            return redirect(self.link)
        if not _matches(given, self._token):
            return _refusal("Open the link that `famtag review` printed. Each run has a new one.")
        environ.update(SCRIPT_NAME=f"/{self._token}", PATH_INFO=slash + rest)
        return self._app


def _matches(given: str, secret: str) -> bool:
    return bool(secret) and secrets.compare_digest(given.encode(), secret.encode())


def _refusal(reason: str) -> Response:
    return Response(reason, 403, mimetype="text/plain")
