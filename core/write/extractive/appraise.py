"""Gather what the models make of each quote, and judge its relevance by that."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from core.check.relevance import Reading, Relevance, judge
from core.check.weights import Signals
from core.query import Query
from core.retrieve import Retriever, head
from core.write.extractive.excerpt import Excerpt
from core.write.extractive.rows import look_up

_READ_CHARACTERS = 900
_CONVINCED = 1.0  # The readers' mean margin, in logits, that a plain question of fact needs.


@dataclass(frozen=True)
class Appraisal:
    excerpt: Excerpt
    relevance: Relevance


def appraise(
    query: Query, quotes: Sequence[Excerpt], retriever: Retriever, weights: Signals
) -> list[Appraisal]:
    texts = [head(quote.candidate.hit) + quote.text[:_READ_CHARACTERS] for quote in quotes]
    scores = retriever.models.reranker.scores(query.text, texts)
    reread = retriever.models.second_reader.read([(query.spoken, text) for text in texts])
    judged = []
    for quote, text, score, spans in zip(quotes, texts, scores, reread, strict=True):
        hit, unit = quote.candidate.hit, quote.candidate.unit
        row = look_up(query, unit.text) if unit.kind == "row" else None
        margin = (spans.margin + quote.candidate.span.margin) / 2
        strict = query.plain and not (row and row.cell) and not hit.via
        signals = {
            "quote": score,
            "chance": math.log(quote.chance + 0.02),
            "second_reader": spans.margin,
            "lookup": math.sqrt(row.named) if row and row.cell else 0.0,
        }
        context = text if row else f"{head(hit)}{hit.passage.chunk.text}\n{quote.text}"
        read = Reading(
            head(hit) + quote.text,
            context,
            unit.text,
            hit.score,
            doubted=margin < _CONVINCED,
            row=bool(row),
            decisive=strict,
        )
        judged.append(Appraisal(quote, judge(query, read, retriever, weights, signals)))
    return judged
