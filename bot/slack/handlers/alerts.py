"""Tells the admin channel once when a source keeps failing, and once when it recovers."""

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
        for state in states:
            last = RequestLog(self._app.database).latest(self._bot, state.name)
            is_alerted = last is not None and last.key.startswith("failing:")
            if state.failures >= _FAILURES and not is_alerted:
                key = f"failing:{state.name}:{state.succeeded_at}:{last and last.id}"
            elif last and is_alerted and not state.failures:
                key = f"recovered:{last.id}"
            else:
                continue
            yield Request(
                key=key,
                kind=Kind.ALERT,
                user_id=self._bot,
                channel=channel,
                conversation=f"alert:{state.name}",
                text=state.name,
            )

    def tell(self, request: Request) -> Response:
        """Names the source and its error only if the channel is in that source's audience."""
        subject, cause = messages.HIDDEN_SOURCE, ""
        with suppress(DirectoryError):
            if request.text in self._audience.scope(request).sources:
                subject = f"The source “{request.text}”"
                states = sync_states(self._app.database, [request.text])
                cause = "".join(f" {blocks.cut(s.error, 600)}" for s in states if s.error)
        if request.key.startswith("failing:"):
            text = messages.FAILING.format(subject=subject, times=_FAILURES, cause=cause)
        else:
            text = messages.RECOVERED.format(subject=subject)
        return Response((Message(escape(text), (blocks.section(text),)),), False)
