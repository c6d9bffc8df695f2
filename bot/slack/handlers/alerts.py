"""Tells the admin channel once when a source keeps failing or recovers, and of invalid settings."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from bot.root import Citewell
from bot.slack.access.audience import Audience
from bot.slack.access.directory import DirectoryError
from bot.slack.delivery.courier import Response
from bot.slack.delivery.requests import Kind, Request, RequestLog
from bot.slack.markup import escape
from bot.slack.views import blocks, messages
from bot.slack.views.blocks import Message
from core.store.sync_states import SyncState, sync_states

_FAILURES = 3  # In a row. Fewer are often a passing outage.


class Alerts:
    def __init__(self, app: Citewell, audience: Audience, bot: str) -> None:
        self._app = app
        self._audience = audience
        self._bot = bot

    def due(self, states: Sequence[SyncState]) -> Iterator[Request]:
        """Yields the alerts to post. Each has the same key on every replica, so it posts once."""
        if not (channel := self._app.settings.admin_channel):
            return
        if fault := self._app.settings_fault:
            yield self._request(f"settings:{fault.edit}", channel, fault.message)
        for state in states:
            last = RequestLog(self._app.database).latest(self._bot, state.name)
            is_alerted = last is not None and last.key.startswith("failing:")
            if state.failures >= _FAILURES and not is_alerted:
                key = f"failing:{state.name}:{state.succeeded_at}:{last and last.id}"
            elif last and is_alerted and not state.failures:
                key = f"recovered:{last.id}"
            else:
                continue
            yield self._request(key, channel, state.name)

    def tell(self, request: Request) -> Response:
        """Gives names and causes only if the channel may see the sources that they may tell of."""
        visible = frozenset[str]()
        with suppress(DirectoryError):
            visible = self._audience.scope(request).sources
        if request.key.startswith("settings:"):
            cause = f" {blocks.cut(request.text, 600)}" if visible >= self._app.source_names else ""
            text = messages.INVALID_SETTINGS.format(cause=cause)
        else:
            text = self._about_source(request, request.text in visible)
        return Response((Message(escape(text), (blocks.section(text),)),), False)

    def _about_source(self, request: Request, is_visible: bool) -> str:
        subject, cause = messages.HIDDEN_SOURCE, ""
        if is_visible:
            subject = f"The source “{request.text}”"
            states = sync_states(self._app.database, [request.text])
            cause = "".join(f" {blocks.cut(s.error, 600)}" for s in states if s.error)
        if request.key.startswith("failing:"):
            return messages.FAILING.format(subject=subject, times=_FAILURES, cause=cause)
        return messages.RECOVERED.format(subject=subject)

    def _request(self, key: str, channel: str, text: str) -> Request:
        return Request(
            key=key,
            kind=Kind.ALERT,
            user_id=self._bot,
            channel=channel,
            conversation=f"alert:{text}",
            text=text,
        )
