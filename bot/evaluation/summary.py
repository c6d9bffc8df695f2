"""Adds scored questions up: totals, routes, rungs, the threshold table and the misses."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass

from bot.evaluation.scoring import ScoredQuestion, Verdict
from bot.report import plain_text
from core.insight.records import Record
from core.types import Answer, Explanation, Refusal, SmallTalk

THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
WRONG_COSTS = 2  # A wrong answer counts as the loss of this many right ones.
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
    def net_score(self) -> int:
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


def summarize(
    results: Sequence[ScoredQuestion], threshold: float, records: Iterable[Record] = ()
) -> Summary:
    """Each voted answer among `records` counts as one more question in the suggestion."""
    voted = list(_voted(records))
    answerable = sum(bool(result.labelled.expected) for result in results)
    delivered = [result for result in results if isinstance(result.outcome, Answer)]
    by_threshold = {
        each: Tally.of(result.verdicts[each] for result in results) for each in results[0].verdicts
    }
    votes = {each: Tally.of(_voted_verdict(each, *vote) for vote in voted) for each in by_threshold}
    both = {each: tally + votes[each] for each, tally in by_threshold.items()}
    return Summary(
        answerable=answerable,
        unanswerable=len(results) - answerable,
        totals=Tally.of(result.verdict for result in results),
        by_type=_grouped(results, lambda why: why.type),
        by_complexity=_grouped(results, lambda why: why.complexity),
        by_rung=_grouped(delivered, lambda why: why.strategy),
        by_threshold=by_threshold,
        votes_by_threshold=votes if voted else {},
        threshold=threshold,
        suggested_threshold=suggest(both, threshold, answerable < len(results)),
        misses=tuple(_miss(r) for r in results if r.verdict in (Verdict.WRONG, Verdict.MISSED)),
    )


def suggest(table: dict[float, Tally], current: float, may_lower: bool) -> float:
    """Returns the threshold with the best net score; the nearest to `current` wins a tie.

    Without unanswerable questions the table hides what a lower one costs, so none is suggested.
    """
    allowed = [each for each in table if may_lower or each >= current]
    best = max(
        allowed, key=lambda each: (table[each].net_score, -round(abs(each - current), 6), each)
    )
    return best if table[best].net_score - table[current].net_score >= LEAST_GAIN else current


def _voted(records: Iterable[Record]) -> Iterator[tuple[float, bool]]:
    """Yields each voted answer's support, and whether most found it helpful. Skips ties."""
    for record in records:
        balance = sum(1 if vote.helpful else -1 for vote in record.votes)
        if balance and isinstance(record.outcome, Answer):
            yield record.outcome.explanation.support.value, balance > 0


def _voted_verdict(threshold: float, support: float, helpful: bool) -> Verdict:
    if support >= threshold:
        return Verdict.RIGHT if helpful else Verdict.WRONG
    return Verdict.MISSED if helpful else Verdict.REFUSED


def _grouped(
    results: Sequence[ScoredQuestion], key: Callable[[Explanation], str]
) -> dict[str, Tally]:
    groups = defaultdict(list)
    for result in results:
        outcome = result.outcome
        name = "small talk" if isinstance(outcome, SmallTalk) else str(key(outcome.explanation))
        groups[name].append(result.verdict)
    largest_first = sorted(groups, key=lambda name: -len(groups[name]))
    return {name: Tally.of(groups[name]) for name in largest_first}


def _miss(result: ScoredQuestion) -> Miss:
    outcome, labelled = result.outcome, result.labelled
    got, pages, support = "It was taken for small talk.", [], 0.0
    if isinstance(outcome, Answer):
        got, pages = plain_text(outcome), [page.document for page in outcome.citations]
    elif isinstance(outcome, Refusal):
        got, pages = outcome.explanation.reason, [page.document for page in outcome.closest]
    if not isinstance(outcome, SmallTalk):
        support = outcome.explanation.support.value
    documents = tuple(dict.fromkeys(pages))
    return Miss(
        result.id,
        result.verdict,
        labelled.question,
        labelled.expected,
        labelled.gold_docs,
        got,
        documents,
        support,
    )
