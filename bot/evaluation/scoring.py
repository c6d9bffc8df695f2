"""Asks one labelled question, and judges what Citewell does with it at each threshold."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Self

from pydantic import BeforeValidator, ConfigDict, model_validator

from bot.evaluation.matching import holds
from bot.questions import QuestionRow, as_list
from core.engine import Engine
from core.types import Answer, Outcome, Refusal, SmallTalk

Alternatives = Annotated[tuple[str, ...], BeforeValidator(as_list)]


class Verdict(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"  # Any answer to an unanswerable question is wrong too.
    REFUSED = "refused"  # An unanswerable question, as it should be.
    MISSED = "missed"  # Refused, though the documents hold the answer.


class LabelledQuestion(QuestionRow):
    """A row of an evaluation file: a question, and what a right reply to it holds."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    answers: Alternatives  # Any one suffices. Empty when the documents hold no answer.
    all_of: Annotated[tuple[Alternatives, ...], BeforeValidator(as_list)] = ()
    answerable: bool | None = None
    gold_docs: Alternatives = ()

    @property
    def expected(self) -> tuple[tuple[str, ...], ...]:
        """A right reply holds one phrase of each group."""
        return self.all_of or ((self.answers,) if self.answers else ())

    @model_validator(mode="after")
    def _labels_agree(self) -> Self:
        if self.answerable not in (None, bool(self.expected)):
            raise ValueError('"answers" must be empty exactly when "answerable" is false')
        return self

    def judge(self, outcome: Outcome | SmallTalk) -> Verdict:
        if not isinstance(outcome, Answer):
            return Verdict.MISSED if self.expected else Verdict.REFUSED
        reply = "\n".join(f"{part.heading}\n{part.text}" for part in outcome.statements)
        found = [any(holds(reply, phrase) for phrase in group) for group in self.expected]
        return Verdict.RIGHT if found and all(found) else Verdict.WRONG


@dataclass(frozen=True)
class ScoredQuestion:
    id: str | int
    labelled: LabelledQuestion
    outcome: Outcome | SmallTalk  # At the threshold of the settings.
    verdicts: dict[float, Verdict]  # By threshold.

    @property
    def verdict(self) -> Verdict:
        return self.labelled.judge(self.outcome)


def score_question(
    engine: Engine,
    sources: frozenset[str],
    id: str | int,
    labelled: LabelledQuestion,
    thresholds: Iterable[float],
) -> ScoredQuestion:
    """Asks the question, and stores nothing in the audit trail.

    The cascade stops at the first attempt that passes, so another threshold may bring another
    answer, not just more or fewer. The question is asked again wherever that could happen.
    """
    question = labelled.asked_of(sources)
    seen = [engine.ask(question, record=False)]
    verdicts = {}
    for threshold in thresholds:
        outcome = next((outcome for outcome in seen if _is_same_at(outcome, threshold)), None)
        if outcome is None:
            outcome = engine.ask(question, record=False, threshold=threshold)
            seen.append(outcome)
        verdicts[threshold] = labelled.judge(outcome)
    return ScoredQuestion(id, labelled, seen[0], verdicts)


def _is_same_at(outcome: Outcome | SmallTalk, threshold: float) -> bool:
    """Whether each attempt would pass or fail at this threshold just as it did."""
    if isinstance(outcome, SmallTalk) or outcome.explanation.threshold == threshold:
        return True
    why = outcome.explanation
    failed = why.attempts if isinstance(outcome, Refusal) else why.attempts[:-1]
    if any((attempt.support or 0.0) >= threshold for attempt in failed):
        return False
    return isinstance(outcome, Refusal) or why.support.value >= threshold
