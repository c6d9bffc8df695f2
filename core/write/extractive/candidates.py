"""Score every sentence, row and code block of the best passages, and quote the likeliest."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.check.weights import Signals, weigh
from core.layout import CELL_BREAK, Unit, units
from core.models.local import Models
from core.models.reader import Span, Spans
from core.query import Form, Query, mentions
from core.retrieve import head
from core.words import NUMBER, content_words, has_pair, stem
from core.write.draft import Hit

_POINTS_AWAY = re.compile(
    r"\b(?:see|learn (?:more|about|how)|refer to|this (?:article|topic|section))\b", re.I
)


@dataclass(frozen=True)
class Candidate:
    hit: Hit
    unit: Unit
    span: Span  # The reader's answer inside the unit, counted in the passage's text.
    signals: Signals
    chance: float = 0.0  # Of being the unit that answers, if any of them does.

    @property
    def answer(self) -> str:
        return self.hit.passage.chunk.text[self.span.start : self.span.end]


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
    found = exact or found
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
    about = hit.via is None or mentions(hit.passage.chunk.title, hit.via.name)
    asked = {stem(word) for word in query.weights}
    found = []
    every = units(text)
    for place, unit in enumerate(every):
        span = spans.best(len(above) + unit.start, len(above) + unit.end)
        if span is None or not (about or (hit.via and mentions(unit.text, hit.via.name))):
            continue
        span = replace(span, start=span.start - len(above), end=span.end - len(above))
        answer = text[span.start : span.end]
        nearby = text[every[max(place - 1, 0)].start : every[min(place + 1, len(every) - 1)].end]
        signals = {
            "passage": hit.score,
            "rank": math.log1p(rank),
            "margin": span.margin * (not query.form.explains),
            "open_margin": span.margin * query.form.explains,
            "words": query.coverage(unit.text),
            "words_near": query.coverage(above + (unit.text if unit.kind == "row" else nearby)),
            "pairs": sum(has_pair(unit.text, *pair) for pair in query.pairs)
            / (len(query.pairs) + 1),
            "topic": query.coverage(above + text, query.topic_weights),
            "cell": _cell_match(query, unit),
            "number": query.form is Form.AMOUNT and bool(NUMBER.search(answer)),
            "echo": {stem(word) for word in content_words(answer)} <= asked,
            "opens": place == 0 and query.form.explains,
            "steps": query.form is Form.STEPS and _leads_steps(every[place : place + 2]),
            "crowd": math.log(len(every)),
            "row": unit.kind == "row",
            "code": unit.kind == "code",
            "points_away": bool(_POINTS_AWAY.search(unit.text)),
        }
        found.append(Candidate(hit, unit, span, signals))
    return found


def _cell_match(query: Query, unit: Unit) -> float:
    """How much of the question is a cell's whole value, as "Oslo" is of the right row."""
    if unit.kind != "row":
        return 0.0
    asked = {stem(word): weight for word, weight in query.weights.items()}
    cells = [
        {stem(w) for w in content_words(c.split(": ", 1)[-1])} for c in unit.text.split(CELL_BREAK)
    ]
    named = {word for cell in cells if cell <= asked.keys() for word in cell}
    return sum(asked[word] for word in named) / (sum(asked.values()) or 1)


def _leads_steps(pair: Sequence[Unit]) -> bool:
    return pair[-1].kind in ("item", "code")
