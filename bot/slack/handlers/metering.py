"""Wraps the handling of requests, so that it is timed and counted in the metrics."""

import time
from collections.abc import Callable

from bot.operations import logs
from bot.operations.metrics import Metrics
from bot.slack.delivery.courier import Response
from bot.slack.delivery.requests import ASKING, Request
from bot.slack.handlers.responder import Handler
from core.store.answers import AnswerLog


def timed(respond: Callable[[Request], None], metrics: Metrics) -> Callable[[Request], None]:
    def timed_respond(request: Request) -> None:
        fields = logs.labelled(request=request.id, kind=request.kind, channel=request.channel)
        with fields, metrics.retries.count_exceptions():
            respond(request)
        metrics.reply_seconds.labels(request.kind).observe(time.time() - request.received_at)

    return timed_respond


def counted(handler: Handler, metrics: Metrics, answers: AnswerLog) -> Handler:
    def counted_handler(request: Request) -> Response:
        with metrics.errors.count_exceptions():
            response = handler(request)
        id = response.outcome_id if request.kind in ASKING else None
        if id and (outcome := answers.get(id)):
            metrics.count_outcome(outcome)
        return response

    return counted_handler
