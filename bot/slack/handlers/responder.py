"""Takes a request to its one reply, however often a crash or Slack makes it start over."""

import logging
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace

from bot.slack.access.directory import DirectoryError
from bot.slack.delivery.courier import Courier, Response
from bot.slack.delivery.queue import RequestQueue
from bot.slack.delivery.requests import Kind, Request, conversation_of
from bot.slack.views import messages
from bot.slack.views.blocks import notice
from core.errors import CitewellError

log = logging.getLogger(__name__)

_MAX_CRASHES = 4  # After this many, the request itself may be what kills the process.

Handler = Callable[[Request], Response]


class Responder:
    def __init__(
        self, queue: RequestQueue, courier: Courier, handlers: Mapping[Kind, Handler]
    ) -> None:
        self._queue = queue
        self._courier = courier
        self._handlers = handlers

    def respond(self, request: Request) -> None:
        """Raises when the request should be tried again."""
        may_be_posted = request.sent and not request.ephemeral
        if may_be_posted and (reply_ts := self._courier.find_reply(request)):
            self._finish(request, reply_ts)
            return
        shows_work = request.kind is Kind.QUESTION
        with self._courier.working(request) if shows_work else nullcontext():
            response = self._compose(request)
        request = replace(
            request,
            ephemeral=response.ephemeral,
            channel_kind=response.channel_kind,
            outcome_id=response.outcome_id,
        )
        if not response.reply:
            self._finish(request, None)
        elif self._queue.begin_reply(request):
            self._finish(request, self._courier.deliver(request, response))
        if (shows_work and response.ephemeral) or request.kind is Kind.DELETED:
            self._courier.set_status(request, "")

    def _compose(self, request: Request) -> Response:
        apology = messages.FAILED
        try:
            if request.crashes < _MAX_CRASHES:
                return self._handlers[request.kind](request)
            log.error("Request %d was under way in %d crashes.", request.id, request.crashes)
        except CitewellError as error:
            log.error("Request %d failed: %s", request.id, error)
            apology = messages.AUDIENCE_UNKNOWN if isinstance(error, DirectoryError) else apology
        except Exception:
            log.exception("Request %d failed.", request.id)
        if not request.is_awaited:
            return Response()
        return Response(notice(apology), ephemeral=request.kind is not Kind.QUESTION)

    def _finish(self, request: Request, reply_ts: str | None) -> None:
        if reply_ts and not request.thread_ts:  # A shared answer starts a thread of its own.
            conversation = conversation_of(request.channel, reply_ts)
            request = replace(request, thread_ts=reply_ts, conversation=conversation)
        self._queue.finish(replace(request, reply_ts=reply_ts))
        outcome = f", outcome {request.outcome_id}" if request.outcome_id else ""
        log.info(
            "Handled request %d: %s in %s%s.", request.id, request.kind, request.channel, outcome
        )
