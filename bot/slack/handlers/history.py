"""What was said earlier in a conversation, as far as the reply's readers may see it."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bot.report import plain_text as words_of
from bot.slack.access.audience import Scope
from bot.slack.api import FAILURES, Api, cause, every
from bot.slack.delivery.requests import Kind, Request, RequestLog
from bot.slack.incoming import is_from_person, looks_like_question, plain_text
from core.store.answers import AnswerLog
from core.types import Turn

log = logging.getLogger(__name__)

_EXCHANGES = 4
_DIRECT_MEMORY_S = 15 * 60  # How long a direct message outside any thread may follow the last.
_TURN_CHARS = 1000


@dataclass(frozen=True)
class SpokenTurn:
    turn: Turn
    speakers: frozenset[str]  # Whose words it holds.


class History:
    def __init__(self, api: Api, requests: RequestLog, answers: AnswerLog) -> None:
        self._api = api
        self._requests = requests
        self._answers = answers

    def before(self, request: Request, scope: Scope) -> tuple[SpokenTurn, ...]:
        """The last exchanges with the bot or, in a thread that it is new to, people's question."""
        if request.is_in_thread:
            earlier = self._requests.in_thread(request.conversation, request.thread_ts)
        elif request.is_direct:
            since = request.received_at - _DIRECT_MEMORY_S
            recent = self._requests.since(request.conversation, since)
            earlier = [each for each in recent if each.kind is not Kind.REVISIT]
        else:
            return ()
        exchanges = [r for r in earlier if r.id < request.id and r.sent and r.outcome_id]
        if exchanges or not request.is_in_thread:
            return tuple(t for r in exchanges[-_EXCHANGES:] for t in self._turns(r, request, scope))
        try:
            asked = self.question_above(request)
        except FAILURES as error:
            log.warning("Could not read a thread in %s (%s).", request.channel, cause(error))
            return ()
        return (replace(asked, turn=Turn("user", asked.turn.text[:_TURN_CHARS])),) if asked else ()

    def question_above(self, request: Request) -> SpokenTurn | None:
        """The thread's latest question before this message, or else the last thing said."""
        if not request.is_in_thread:
            return None
        read = self._api.reader.conversations_replies
        said = [
            SpokenTurn(Turn("user", text), frozenset([message["user"]]))
            for message in every("messages", read, channel=request.channel, ts=request.thread_ts)
            if is_from_person(message) and float(message["ts"]) < float(request.message_ts or 0)
            if (text := plain_text(message.get("text") or "", self._api.user_id))
        ]
        questions = [each for each in said if looks_like_question(each.turn.text)]
        return (questions or said)[-1] if said else None

    def _turns(self, earlier: Request, request: Request, scope: Scope) -> Iterator[SpokenTurn]:
        if not (outcome := self._answers.get(earlier.outcome_id or "")):
            return
        speakers = self._requests.speakers(outcome.id)
        yield SpokenTurn(Turn("user", outcome.question.text), speakers)
        same_readers = not earlier.ephemeral or (
            scope.ephemeral and earlier.user_id == request.user_id
        )
        if same_readers and outcome.question.sources <= scope.sources:
            yield SpokenTurn(Turn("assistant", words_of(outcome)[:_TURN_CHARS]), speakers)
