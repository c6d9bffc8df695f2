"""The two ways that Slack reaches the bot: a socket that the bot opens, or signed requests."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import cast
from wsgiref.types import WSGIApplication

from slack_bolt import App
from slack_bolt.adapter.socket_mode.websocket_client import SocketModeHandler
from slack_bolt.adapter.wsgi import SlackRequestHandler
from slack_sdk import WebClient
from slack_sdk.socket_mode.websocket_client import SocketModeClient

from bot.operations.web import Routes, listening
from bot.slack.api import APP_TOKEN_CURE, FAILURES, checking
from bot.slack.manifest import EVENTS_PATH

log = logging.getLogger(__name__)

_PING_S = 5

IsConnected = Callable[[], bool]


@contextmanager
def socket_mode(app: App, app_token: str) -> Iterator[IsConnected]:
    """Connects with websocket-client, as the SDK's built-in client spins after a dropped link."""
    client = SocketModeHandler(app, app_token, ping_interval=_PING_S).client
    client.on_open_listeners.append(lambda _: log.info("Connected to Slack in Socket Mode."))
    closed = threading.Event()
    try:
        client.wss_uri = socket_address(app.client, app_token)
        client.connect()
        threading.Thread(target=_replace_when_silent, args=(client, closed), daemon=True).start()
        yield client.is_connected
    finally:
        closed.set()
        client.close()


def socket_address(client: WebClient, app_token: str) -> str:
    """Checks the app-level token. Slack sends nothing there until someone connects."""
    with checking("SLACK_APP_TOKEN", APP_TOKEN_CURE):
        return str(client.apps_connections_open(app_token=app_token)["url"])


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
def http_mode(app: App, port: int, routes: Routes) -> Iterator[IsConnected]:
    """Serves Slack's requests, and `routes` to whoever can reach the port."""
    slack = {EVENTS_PATH: cast(WSGIApplication, SlackRequestHandler(app, EVENTS_PATH))}
    with listening({**routes, **slack}, "0.0.0.0", port, "PORT"):
        log.info("Listening for Slack on port %d, at %s.", port, EVENTS_PATH)
        yield lambda: True
