"""Record a question's attempts as they happen, and turn them into its outcome."""

import datetime as dt
import secrets
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from core.check.weights import sigmoid
from core.documents import Passage
from core.draft import NEAR_TOPIC, OFF_TOPIC, Brief, Draft, Hit
from core.search.rungs import Inquiry
from core.types import (
    NO_SUPPORT,
    Answer,
    Attempt,
    Citation,
    ClosePage,
    Explanation,
    Outcome,
    Page,
    Question,
    RankedPage,
    Refusal,
    Statement,
    Strategy,
    Support,
)

_CLOSE_SCORES = (-9.5, NEAR_TOPIC)  # The reranker logit that a first page needs, and any other.
_CLOSEST = 3
_EXCERPT = 300
_NOTHING = "No synced document that this reply may draw on comes near the question."
_SHORTFALLS = {
    "relevance": "The closest text doesn't clearly answer this question.",
    "claim support": "The documents don't back what was drafted.",
    "semantic support": "What was drafted strays from its evidence.",
}


@dataclass(frozen=True)
class _Try:
    strategy: Strategy
    brief: Brief
    draft: Draft
    support: Support
    passed: bool

    @property
    def reason(self) -> str:
        if not self.passed:
            if self.brief.hits[0].score < OFF_TOPIC:
                return _NOTHING
            told = not self.draft.lines or self.support.weakest == "relevance"
            return (told and self.draft.problem) or _SHORTFALLS[self.support.weakest]
        if self.draft.writer == "extractive":
            return "The answer is quoted word for word, from text that was judged to answer this."
        return "Each claim was checked against the text that it cites, and is backed by it."


class Trace:
    def __init__(self, question: Question, threshold: float) -> None:
        self._question, self._threshold = question, threshold
        self._asked_at, self._started = dt.datetime.now(dt.UTC), time.perf_counter()
        self._seconds: defaultdict[str, float] = defaultdict(float)
        self._attempts: list[Attempt] = []
        self._tries: list[_Try] = []

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self._seconds[stage] += time.perf_counter() - started

    @property
    def last_draft(self) -> Draft | None:
        return self._tries[-1].draft if self._tries else None

    def is_new(self, brief: Brief) -> bool:
        return bool(brief.hits) and all(brief != earlier.brief for earlier in self._tries)

    def skip(self, strategy: Strategy, queries: tuple[str, ...]) -> None:
        self._attempts.append(Attempt(strategy, queries, None, "It found no new evidence."))

    def add(
        self,
        strategy: Strategy,
        queries: tuple[str, ...],
        brief: Brief,
        draft: Draft,
        support: Support,
    ) -> bool:
        """Whether the draft is to be delivered."""
        passed = bool(draft.lines) and support.value >= self._threshold
        self._tries.append(_Try(strategy, brief, draft, support, passed))
        text = draft.raw or "\n".join(line.text for line in draft.lines)
        self._attempts.append(
            Attempt(strategy, queries, support.value, self._tries[-1].reason, text)
        )
        return passed

    def outcome(self, inquiry: Inquiry, notices: tuple[str, ...]) -> Outcome:
        best = max(self._tries, key=lambda t: (t.passed, t.support.value), default=None)
        common: dict[str, Any] = {
            "id": secrets.token_hex(6),
            "question": self._question,
            "standalone": inquiry.query.text,
            "asked_at": self._asked_at,
            "seconds": time.perf_counter() - self._started,
            "explanation": self._explanation(inquiry, best),
        }
        if best is None or not best.passed:
            return Refusal(**common, notices=notices, closest=_closest(inquiry.hits))
        lines = best.draft.lines
        cited = list(dict.fromkeys(evidence for line in lines for evidence in line.evidence))
        statements = tuple(
            Statement(
                line.text,
                tuple(cited.index(e) + 1 for e in line.evidence),
                line.heading,
                line.emphasis,
            )
            for line in lines
        )
        citations = tuple(Citation(**_place(e.passage), quote=e.quote) for e in cited)
        notices = (*best.draft.notices, *notices)
        return Answer(**common, notices=notices, statements=statements, citations=citations)

    def _explanation(self, inquiry: Inquiry, best: _Try | None) -> Explanation:
        drafts = [tried.draft for tried in self._tries]
        return Explanation(
            strategy=self._attempts[-1].strategy,
            type=inquiry.route.type,
            complexity=inquiry.route.complexity,
            writer=best.draft.writer if best else "none",
            rewrites=tuple(dict.fromkeys(q for attempt in self._attempts for q in attempt.queries)),
            passages=tuple(map(_ranked, best.brief.hits)) if best else (),
            support=best.support if best else NO_SUPPORT,
            threshold=self._threshold,
            reason=best.reason if best else _NOTHING,
            attempts=tuple(self._attempts),
            claims=best.draft.claims if best else (),
            notes=tuple(dict.fromkeys(note for draft in drafts for note in draft.notes)),
            calls=(*inquiry.calls, *(call for draft in drafts for call in draft.calls)),
            stage_seconds=dict(self._seconds),
        )


def _closest(hits: Sequence[Hit]) -> tuple[ClosePage, ...]:
    """The best passage of each of the best documents."""
    pages: dict[tuple[str, str], ClosePage] = {}
    for hit in hits:
        if hit.score > _CLOSE_SCORES[bool(pages)]:
            excerpt = hit.passage.chunk.text[:_EXCERPT]
            pages.setdefault(hit.passage.origin, ClosePage(**_place(hit.passage), excerpt=excerpt))
    return tuple(pages.values())[:_CLOSEST]


def _ranked(hit: Hit) -> RankedPage:
    excerpt = hit.passage.chunk.text[:_EXCERPT]
    return RankedPage(**_place(hit.passage), score=sigmoid(hit.score), excerpt=excerpt)


def _place(passage: Passage) -> dict[str, Any]:
    chunk = passage.chunk
    where = (
        passage.source,
        passage.document,
        chunk.title,
        chunk.section,
        chunk.location,
        chunk.page,
    )
    return vars(Page(*where, passage.date, passage.url))
