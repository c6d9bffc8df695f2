"""What `/explain`, its message shortcut and `/citewell` say. All of it goes to the caller alone."""

import datetime as dt
from collections.abc import Iterator

from bot.root import Citewell
from bot.slack.access.audience import Audience
from bot.slack.delivery.courier import Response
from bot.slack.delivery.requests import Request, RequestLog
from bot.slack.views import blocks, messages
from bot.slack.views.blocks import Message, cut, notice
from bot.slack.views.explanation import trace
from core.settings.slack import Commands
from core.store.answers import AnswerLog
from core.store.runs import SourceStatus
from ingest_jobs.schedule import Schedule
from ingest_jobs.sync import Syncer

_UNREAD_SHOWN = 3


class ExplainCommand:
    def __init__(
        self, audience: Audience, requests: RequestLog, answers: AnswerLog, commands: Commands
    ) -> None:
        self._commands = commands
        self._audience = audience
        self._requests = requests
        self._answers = answers

    def by_id_or_last(self, request: Request) -> Response:
        if request.text:
            return self._explain(request, self._requests.replies_with(request.text))
        if last := self._requests.replies_to(request.user_id, request.channel)[-1:]:
            return self._explain(request, last)
        return Response(notice(messages.NOTHING_TO_EXPLAIN.format(commands=self._commands)))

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


class SyncCommands:
    def __init__(
        self, app: Citewell, audience: Audience, syncer: Syncer, schedule: Schedule
    ) -> None:
        self._app = app
        self._audience = audience
        self._syncer = syncer
        self._schedule = schedule

    def status(self, request: Request) -> Response:
        sources = self.describe(request.user_id)
        text = f"What you can search:\n{sources}" if sources else messages.NO_SOURCES
        if fault := self._app.settings_fault:
            is_admin = self._audience.is_admin(request.user_id)
            cause = f" {cut(fault.message, 600)}" if is_admin else ""
            text = f"{messages.INVALID_SETTINGS.format(cause=cause)}\n\n{text}"
        return Response((Message(blocks.fallback_text(text), (blocks.literal(text),)),))

    def describe(self, user: str) -> str:
        """Lists the sources that this person may see. Only admins get errors, which name paths."""
        visible, is_admin = self._audience.of_person(user), self._audience.is_admin(user)
        statuses = [each for each in self._syncer.status() if each.source in visible]
        return "\n".join(line for status in statuses for line in _status_lines(status, is_admin))

    def sync(self, request: Request) -> Response:
        if not self._audience.is_admin(request.user_id):
            return Response(notice(messages.ADMINS_ONLY))
        self._schedule.trigger()
        return Response(notice(messages.SYNC_STARTED.format(commands=self._app.settings.commands)))


def _status_lines(status: SourceStatus, is_admin: bool) -> Iterator[str]:
    synced = "not synced yet"
    if status.last_success:
        synced = f"synced {ago} ago" if (ago := _span(status.last_success)) else "synced just now"
    facts = [_count(status.documents, "document"), synced]
    if status.running:
        facts.append("syncing now")
    elif status.next_run:
        facts.append(f"next sync in {_span(status.next_run) or 'under a minute'}")
    if status.unread:
        facts.append(f"{_count(len(status.unread), 'file')} could not be read")
    if status.error:
        facts.append("the last sync failed")
    yield f"• {status.source}: {', '.join(facts)}"
    if is_admin:
        causes = [f"{unread.path}: {unread.cause}" for unread in status.unread[:_UNREAD_SHOWN]]
        yield from (f"      {cut(cause, 300)}" for cause in [status.error, *causes] if cause)


def _span(then: dt.datetime) -> str:
    """Spells the time between then and now in its largest unit, or "" if under a minute."""
    seconds = abs(dt.datetime.now(dt.UTC) - then).total_seconds()
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= size:
            return _count(int(seconds // size), unit)
    return ""


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
