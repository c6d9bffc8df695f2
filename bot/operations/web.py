"""A web server on its own threads, for Slack's requests and for monitoring."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress import wasyncore
from waitress.server import BaseWSGIServer, create_server

from core.errors import SettingsError

_MAX_REQUEST_BYTES = 2**20  # Slack's longest message is 40,000 characters.

Routes = Mapping[str, WSGIApplication]


@contextmanager
def listening(routes: Routes, host: str, port: int, variables: str) -> Iterator[None]:
    """`variables` names the settings to change if the address cannot be had."""
    sockets: dict[int, Any] = {}
    try:
        server: Any = create_server(
            partial(_route, routes),
            map=sockets,
            host=host,
            port=port,
            threads=8,
            max_request_body_size=_MAX_REQUEST_BYTES,
            ident="citewell",
        )
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else "No such address"
        raise SettingsError(
            f"Cannot listen on {host}, port {port}: {cause}. Change {variables}."
        ) from error
    thread = threading.Thread(target=server.run, name="http", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.task_dispatcher.shutdown(cancel_pending=False)
        # A name with two addresses gives two servers, and either one's trigger wakes their loop.
        one: Any = next(s for s in list(sockets.values()) if isinstance(s, BaseWSGIServer))
        one.trigger.pull_trigger(lambda: wasyncore.close_all(sockets))
        thread.join()


def _route(routes: Routes, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
    if found := routes.get(environ["PATH_INFO"]):
        return found(environ, start)
    start("404 Not Found", [("Content-Type", "text/plain")])
    return [b"Not found.\n"]
