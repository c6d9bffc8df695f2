"""Asks the engine for someone in Slack, and stores what erasure and follow-ups will need."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from bot.root import Citewell
from bot.slack.delivery.watches import Watches
from bot.slack.trail import Trail
from core.insight.freshness import Freshness
from core.types import Outcome, Question, Refusal, SmallTalk


def ask(
    app: Citewell,
    question: Question,
    speakers: Collection[str],
    threshold: float | None = None,
    notices: Sequence[str] = (),
) -> Outcome | SmallTalk:
    """`speakers` are the people whose words the question and its history hold."""
    watches = Watches(app.database)
    change = watches.latest_change()
    outcome = app.engine.ask(question, record=False, threshold=threshold)
    if isinstance(outcome, SmallTalk):
        return outcome
    outcome = replace(outcome, notices=(*notices, *outcome.notices))
    _record(app, outcome, speakers)
    if days := days_watched(app, outcome):
        seen: set[int] = set()
        if isinstance(outcome, Refusal):
            seen = freshness(app).seen_near(outcome, app.source_names)
        # If a sync wrote meanwhile, the refusal may have missed any of that text.
        watches.start(outcome.id, days, change, seen if watches.latest_change() == change else ())
    return outcome


def refuse(
    app: Citewell, question: Question, speakers: Collection[str], reason: str
) -> Outcome | SmallTalk:
    """Stores a refusal for which nothing is searched. No later document can change it."""
    outcome = app.engine.ask(replace(question, sources=frozenset()), record=False)
    if isinstance(outcome, SmallTalk):
        return outcome
    explanation = replace(outcome.explanation, reason=reason, attempts=())
    outcome = replace(outcome, question=question, explanation=explanation)
    _record(app, outcome, speakers)
    return outcome


def _record(app: Citewell, outcome: Outcome, speakers: Collection[str]) -> None:
    Trail(app.database).link(outcome.id, speakers)
    app.answers.record(outcome)


def days_watched(app: Citewell, outcome: Outcome) -> int:
    settings = app.settings
    return settings.answer_later_days if isinstance(outcome, Refusal) else settings.outdated_days


def freshness(app: Citewell) -> Freshness:
    return Freshness(app.library, app.models)
