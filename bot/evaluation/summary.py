"""Adds trials up: totals, routes, rungs, the threshold table and the misses."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass

from bot.evaluation.trial import Trial, Verdict
from bot.report import plain_text
from core.store.trail import Record
from core.types import Answer, Explanation, Refusal, SmallTalk

THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
WRONG_COSTS = 2  # Right answers: a wrong answer is worse than a refusal.
LEAST_GAIN = 2  # One question more or less is chance, and no reason to change a setting.


@dataclass(frozen=True)
class Tally:
    right: int = 0
    wrong: int = 0
    refused: int = 0
    missed: int = 0

    @classmethod
    def of(cls, verdicts: Iterable[Verdict]) -> "Tally":
        return cls(**Counter(verdict.value for verdict in verdicts))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    @property
    def questions(self) -> int:
        return self.right + self.wrong + self.refused + self.missed

    @property
    def merit(self) -> int:
        return self.right - WRONG_COSTS * self.wrong


@dataclass(frozen=True)
class Miss:
    id: str | int
    verdict: Verdict
    question: str
    expected: tuple[tuple[str, ...], ...]
    expected_documents: tuple[str, ...]
    got: str  # The answer, or the reason for the refusal.
    documents: tuple[str, ...]  # Those cited, or the closest pages.
    support: float


@dataclass(frozen=True)
class Summary:
    answerable: int
    unanswerable: int
    totals: Tally
    by_type: dict[str, Tally]
    by_complexity: dict[str, Tally]
    by_rung: dict[str, Tally]  # Of delivered answers alone, since a refusal tries every rung.
    by_threshold: dict[float, Tally]
    votes_by_threshold: dict[float, Tally]  # Empty unless voted answers were drawn on.
    threshold: float
    suggested_threshold: float
    misses: tuple[Miss, ...]


def summarize(trials: Sequence[Trial], threshold: float, records: Iterable[Record] = ()) -> Summary:
    """The votes on these records weigh in the suggestion, as much as one question each."""
    voted = list(_voted(records))
    answerable = sum(bool(trial.case.expected) for trial in trials)
    delivered = [trial for trial in trials if isinstance(trial.outcome, Answer)]
    by_threshold = {
        each: Tally.of(trial.verdicts[each] for trial in trials) for each in trials[0].verdicts
    }
    votes = {each: Tally.of(_at(each, *vote) for vote in voted) for each in by_threshold}
    both = {each: tally + votes[each] for each, tally in by_threshold.items()}
    return Summary(
        answerable=answerable,
        unanswerable=len(trials) - answerable,
        totals=Tally.of(trial.verdict for trial in trials),
        by_type=_grouped(trials, lambda why: why.type),
        by_complexity=_grouped(trials, lambda why: why.complexity),
        by_rung=_grouped(delivered, lambda why: why.strategy),
        by_threshold=by_threshold,
        votes_by_threshold=votes if voted else {},
        threshold=threshold,
        suggested_threshold=suggest(both, threshold, answerable < len(trials)),
        misses=tuple(_miss(t) for t in trials if t.verdict in (Verdict.WRONG, Verdict.MISSED)),
    )


def suggest(table: dict[float, Tally], current: float, may_lower: bool) -> float:
    """The threshold of most merit, and of those the nearest.

    Without unanswerable questions the table hides what a lower one costs, so none is suggested.
    """
    allowed = [each for each in table if may_lower or each >= current]
    best = max(allowed, key=lambda each: (table[each].merit, -round(abs(each - current), 6), each))
    return best if table[best].merit - table[current].merit >= LEAST_GAIN else current


def _voted(records: Iterable[Record]) -> Iterator[tuple[float, bool]]:
    """Each voted answer's support, and whether most found it helpful. A tie says nothing."""
    for record in records:
        balance = sum(1 if vote.helpful else -1 for vote in record.votes)
        if balance and isinstance(record.outcome, Answer):
            yield record.outcome.explanation.support.value, balance > 0


def _at(threshold: float, support: float, helpful: bool) -> Verdict:
    if support >= threshold:
        return Verdict.RIGHT if helpful else Verdict.WRONG
    return Verdict.MISSED if helpful else Verdict.REFUSED


def _grouped(trials: Sequence[Trial], key: Callable[[Explanation], str]) -> dict[str, Tally]:
    groups = defaultdict(list)
    for trial in trials:
        outcome = trial.outcome
        name = "small talk" if isinstance(outcome, SmallTalk) else str(key(outcome.explanation))
        groups[name].append(trial.verdict)
    largest_first = sorted(groups, key=lambda name: -len(groups[name]))
    return {name: Tally.of(groups[name]) for name in largest_first}


def _miss(trial: Trial) -> Miss:
    outcome, case = trial.outcome, trial.case
    got, pages, support = "It was taken for small talk.", [], 0.0
    if isinstance(outcome, Answer):
        got, pages = plain_text(outcome), [page.document for page in outcome.citations]
    elif isinstance(outcome, Refusal):
        got, pages = outcome.explanation.reason, [page.document for page in outcome.closest]
    if not isinstance(outcome, SmallTalk):
        support = outcome.explanation.support.value
    documents = tuple(dict.fromkeys(pages))
    return Miss(
        trial.id,
        trial.verdict,
        case.question,
        case.expected,
        case.gold_docs,
        got,
        documents,
        support,
    )
