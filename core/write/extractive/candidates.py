"""Score every sentence, row and code block of the best passages, and quote the likeliest."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.check.weights import Signals, weigh
from core.draft import Hit
from core.models.local import Models
from core.models.reader import Spans
from core.question.query import Form, Query, mentions
from core.search.retrieve import head
from core.text.layout import Unit, units
from core.text.words import NUMBER, has_pair
from core.write.extractive.rows import look_up

_SHORTLIST = 8  # Units that the reranker scores one by one.
_POINTS_AWAY = re.compile(
    r"\b(?:see|learn (?:more|about|how)|refer to|this (?:article|topic|section))\b", re.I
)


@dataclass(frozen=True)
class Candidate:
    hit: Hit
    unit: Unit
    margin: float  # By which the reader's answer inside the unit beats "no answer".
    signals: Signals
    chance: float = 0.0  # Of being the unit that answers, if any of them does.


def candidates(
    query: Query, hits: Sequence[Hit], models: Models, weights: Signals
) -> list[Candidate]:
    """The likeliest first."""
    read = models.reader.read([(query.spoken, head(hit) + hit.passage.chunk.text) for hit in hits])
    found = [
        candidate
        for rank, (hit, spans) in enumerate(zip(hits, read, strict=True))
        for candidate in _of_passage(query, hit, spans, rank)
    ]
    exact = [c for c in found if not query.missing_identifiers(head(c.hit) + _scope(c))]
    found = sorted(exact or found, key=lambda c: -weigh(weights, c.signals))[:_SHORTLIST]
    scores = models.reranker.scores(query.text, [head(c.hit) + c.unit.text for c in found])
    found = [
        replace(c, signals={**c.signals, "unit": score})
        for c, score in zip(found, scores, strict=True)
    ]
    odds = [math.exp(weigh(weights, candidate.signals)) for candidate in found]
    total = sum(odds)
    weighed = (replace(c, chance=odd / total) for c, odd in zip(found, odds, strict=True))
    return sorted(weighed, key=lambda candidate: -candidate.chance)


def _scope(candidate: Candidate) -> str:
    """A row speaks for itself alone; a sentence may be about what its passage names."""
    return candidate.unit.text if candidate.unit.kind == "row" else candidate.hit.passage.chunk.text


def _of_passage(query: Query, hit: Hit, spans: Spans, rank: int) -> list[Candidate]:
    above, text = head(hit), hit.passage.chunk.text
    about = hit.via is None or mentions(
        hit.passage.chunk.searchable.removesuffix(text), hit.via.name
    )
    found = []
    every = units(text)
    for place, unit in enumerate(every):
        span = spans.best(len(above) + unit.start, len(above) + unit.end)
        if span is None or not (about or (hit.via and mentions(unit.text, hit.via.name))):
            continue
        row = look_up(query, unit.text) if unit.kind == "row" else None
        if row and row.cell:
            answer = unit.text[slice(*row.cell)]
        else:
            answer = text[span.start - len(above) : span.end - len(above)]
        nearby = text[every[max(place - 1, 0)].start : every[min(place + 1, len(every) - 1)].end]
        signals = {
            "passage": hit.score,
            "rank": math.log1p(rank),
            "margin": span.margin * (not query.form.explains),
            "open_margin": span.margin * query.form.explains,
            "words_near": query.coverage(above + (unit.text if unit.kind == "row" else nearby)),
            "pairs": sum(has_pair(unit.text, *pair) for pair in query.pairs)
            / (len(query.pairs) + 1),
            "topic": query.coverage(above + text, query.topic_weights),
            "cell": row.named if row else 0.0,
            "number": query.form is Form.AMOUNT and bool(NUMBER.search(answer)),
            "opens": place == 0 and query.form.explains,
            "row": unit.kind == "row",
            "hop": bool(hit.via),
            "code": unit.kind == "code",
            "points_away": bool(_POINTS_AWAY.search(unit.text)),
        }
        found.append(Candidate(hit, unit, span.margin, signals))
    return found
