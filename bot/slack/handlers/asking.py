"""Asks the engine for someone in Slack, and stores what erasure and follow-ups will need."""

from collections.abc import Collection

from bot.root import Citewell
from bot.slack.delivery.watches import Watches
from bot.slack.trail import Trail
from core.insight.freshness import Freshness
from core.types import Outcome, Question, Refusal, SmallTalk


def ask(
    app: Citewell, question: Question, speakers: Collection[str], threshold: float | None = None
) -> Outcome | SmallTalk:
    """`speakers` are the people whose words the question and its history hold."""
    watches = Watches(app.database)
    change = watches.latest_change()
    outcome = app.engine.ask(question, record=False, threshold=threshold)
    if isinstance(outcome, SmallTalk):
        return outcome
    Trail(app.database).link(outcome.id, speakers)
    app.answers.record(outcome)
    if days := days_watched(app, outcome):
        seen: set[int] = set()
        if isinstance(outcome, Refusal):
            seen = freshness(app).seen_near(outcome, app.source_names)
        # If a sync wrote meanwhile, the refusal may have missed any of that text.
        watches.start(outcome.id, days, change, seen if watches.latest_change() == change else ())
    return outcome


def days_watched(app: Citewell, outcome: Outcome) -> int:
    settings = app.settings
    return settings.answer_later_days if isinstance(outcome, Refusal) else settings.outdated_days


def freshness(app: Citewell) -> Freshness:
    return Freshness(app.database, app.library, app.models)
