"""What `/explain`, its message shortcut and `/citewell` say. All of it goes to the caller alone."""

import datetime as dt
from collections.abc import Iterator

from bot.slack import blocks, messages
from bot.slack.audience import Audience
from bot.slack.blocks import Message, cut, notice
from bot.slack.courier import Response
from bot.slack.why import trace
from core.store.answers import AnswerLog
from core.store.requests import Request, RequestLog
from core.store.runs import SourceStatus
from ingest_jobs.schedule import Schedule
from ingest_jobs.sync import Syncer

_UNREAD_SHOWN = 3


class Explaining:
    def __init__(self, audience: Audience, requests: RequestLog, answers: AnswerLog) -> None:
        self._audience = audience
        self._requests = requests
        self._answers = answers

    def by_id_or_last(self, request: Request) -> Response:
        if request.text:
            return self._explain(request, self._requests.replies_with(request.text))
        if last := self._requests.replies_to(request.user_id, request.channel)[-1:]:
            return self._explain(request, last)
        return Response(notice(messages.NOTHING_TO_EXPLAIN))

    def by_message(self, request: Request) -> Response:
        replies = self._requests.replies_at(request.channel, request.message_ts)
        return self._explain(request, replies)

    def _explain(self, request: Request, replies: list[Request]) -> Response:
        """An answer that is missing and one that is forbidden look the same."""
        for reply in replies:
            outcome = self._answers.get(reply.outcome_id or "")
            if outcome and self._audience.may_explain(request.user_id, reply, outcome):
                return Response(trace(outcome))
        return Response(notice(messages.NOT_EXPLAINABLE))


class Syncing:
    def __init__(self, audience: Audience, syncer: Syncer, schedule: Schedule) -> None:
        self._audience = audience
        self._syncer = syncer
        self._schedule = schedule

    def status(self, request: Request) -> Response:
        """Of the caller's sources alone. Causes may name paths and hosts, so are for admins."""
        visible = self._audience.of_person(request.user_id)
        if not (statuses := [each for each in self._syncer.status() if each.source in visible]):
            return Response(notice(messages.NO_SOURCES))
        is_admin = self._audience.is_admin(request.user_id)
        lines = [line for status in statuses for line in _status_lines(status, is_admin)]
        text = "\n".join(["What you can search:", *lines])
        body = blocks.rich_text([blocks.paragraph([blocks.run(cut(text, blocks.BLOCKS_CHARS))])])
        return Response((Message(blocks.fallback_text(text), (body,)),))

    def sync(self, request: Request) -> Response:
        if not self._audience.is_admin(request.user_id):
            return Response(notice(messages.ADMINS_ONLY))
        self._schedule.trigger()
        return Response(notice(messages.SYNC_STARTED))


def _status_lines(status: SourceStatus, is_admin: bool) -> Iterator[str]:
    synced = f"synced {_ago(status.last_success)}" if status.last_success else "not synced yet"
    facts = [_count(status.documents, "document"), synced]
    facts += ["syncing now"] * status.running
    facts += [f"{_count(len(status.unread), 'file')} could not be read"] * bool(status.unread)
    facts += ["the last sync failed"] * bool(status.error)
    yield f"• {status.source}: {', '.join(facts)}"
    if is_admin:
        causes = [f"{unread.path}: {unread.cause}" for unread in status.unread[:_UNREAD_SHOWN]]
        yield from (f"      {cut(cause, 300)}" for cause in [status.error, *causes] if cause)


def _ago(then: dt.datetime) -> str:
    seconds = (dt.datetime.now(dt.UTC) - then).total_seconds()
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= size:
            return f"{_count(int(seconds // size), unit)} ago"
    return "just now"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
