"""The two ways that Slack reaches the bot: a socket that the bot opens, or signed requests."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from slack_bolt import App
from slack_bolt.adapter.socket_mode.websocket_client import SocketModeHandler
from slack_bolt.adapter.wsgi import SlackRequestHandler
from slack_sdk.socket_mode.websocket_client import SocketModeClient
from waitress import wasyncore
from waitress.server import create_server

from bot.slack.api import APP_TOKEN_CURE, FAILURES, checking
from bot.slack.manifest import EVENTS_PATH
from core.errors import SettingsError

log = logging.getLogger(__name__)

_PING_S = 5
_MAX_REQUEST_BYTES = 2**20  # Slack's longest message is 40,000 characters.


@contextmanager
def socket_mode(app: App, app_token: str) -> Iterator[None]:
    """On websocket-client: after a drop, the SDK's own client spins until its pings time out."""
    client = SocketModeHandler(app, app_token, ping_interval=_PING_S).client
    client.on_open_listeners.append(lambda _: log.info("Connected to Slack in Socket Mode."))
    closed = threading.Event()
    try:
        with checking("SLACK_APP_TOKEN", APP_TOKEN_CURE):
            client.wss_uri = app.client.apps_connections_open(app_token=app_token)["url"]
        client.connect()
        threading.Thread(target=_replace_when_silent, args=(client, closed), daemon=True).start()
        yield
    finally:
        closed.set()
        client.close()


def _replace_when_silent(client: SocketModeClient, closed: threading.Event) -> None:
    """The SDK sends pings over this client, but never checks that they are answered."""
    before = None
    while not closed.wait(3 * _PING_S):
        session = client.current_session
        heard = session and (session, session.last_pong_tm)
        if heard == before:
            log.warning("Slack has gone silent. Connecting again.")
            with suppress(*FAILURES):
                client.connect_to_new_endpoint(force=True)
        before = heard


@contextmanager
def http_mode(app: App, port: int) -> Iterator[None]:
    sockets: dict[int, Any] = {}
    try:
        server: Any = create_server(
            SlackRequestHandler(app, EVENTS_PATH),
            map=sockets,
            host="0.0.0.0",
            port=port,
            threads=8,
            max_request_body_size=_MAX_REQUEST_BYTES,
            ident="citewell",
        )
    except OSError as error:
        raise SettingsError(
            f"Cannot listen on port {port}: {error.strerror}. Set PORT to a free one."
        ) from error
    thread = threading.Thread(target=server.run, name="http", daemon=True)
    thread.start()
    log.info("Listening for Slack on port %d, at %s.", port, EVENTS_PATH)
    try:
        yield
    finally:
        server.task_dispatcher.shutdown(cancel_pending=False)
        server.trigger.pull_trigger(lambda: wasyncore.close_all(sockets))
        thread.join()
