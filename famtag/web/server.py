"""Serving the review page on this machine."""

import errno
import logging
import os
import socket
import threading
import webbrowser
from contextlib import suppress

from waitress.server import BaseWSGIServer, create_server

from famtag.errors import FamtagError
from famtag.settings import PathLike, library_folder, requested_device
from famtag.store.opening import library_exists, open_library
from famtag.web.app import create_app
from famtag.web.context import UPLOAD_BYTES, Options
from famtag.web.guard import Guard

LOOPBACK = "127.0.0.1"
THREADS = 8  # a browser asks for six things at once, and an edit may be waiting for a scan

log = logging.getLogger(__name__)


def review(
    *,
    port: int = 0,
    browser: bool = True,
    library: PathLike | None = None,
    models_dir: PathLike | None = None,
    device: str | None = None,
) -> None:
    """Print the link to the review page, open it in a `browser`, and serve it until Ctrl-C. Port 0 is any free one."""
    options = Options(library_folder(library), models_dir, requested_device(device))
    if library_exists(options.library):
        with open_library(options.library):  # migrates it, or says here what is wrong with it
            pass
    server, guard = listen(port, options)
    with suppress(KeyboardInterrupt):
        print(guard.link, flush=True)
        log.info("Anyone on this machine who has that link can see the photos. Ctrl-C stops the page.")
        if browser:  # in a thread, since a browser in the terminal does not return
            threading.Thread(target=webbrowser.open, args=[guard.link_for_one_use()], daemon=True).start()
        server.run()
    server.close()


def listen(port: int, options: Options) -> tuple[BaseWSGIServer, Guard]:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        reason = os.strerror(getattr(error, "errno", None) or errno.EINVAL)
        raise FamtagError(
            f"Cannot listen on port {port}: {reason}.", hint="Leave out --port, and famtag takes a free one."
        ) from error
    guard = Guard(create_app(options), *listener.getsockname())
    # A grid of faces always queues. Waitress's other messages may quote a path, and with it the token.
    logging.getLogger("waitress").setLevel(logging.CRITICAL)
    server = create_server(guard, sockets=[listener], threads=THREADS, max_request_body_size=UPLOAD_BYTES + 2**16)
    assert isinstance(server, BaseWSGIServer)  # with one socket, there is one server
    return server, guard
