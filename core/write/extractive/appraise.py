"""Gather what the models make of each quote, and judge its relevance by that."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from core.check.relevance import Grounds, Relevance, judge
from core.check.weights import Signals, sigmoid
from core.models.reader import Span, Spans
from core.question.query import Form, Query
from core.search.retrieve import Retriever, head
from core.text.words import share_found
from core.write.extractive.excerpt import Excerpt
from core.write.extractive.rows import Lookup, look_up

_READ_CHARACTERS = 900
_CONVINCED = 1.5  # The readers' mean margin, in logits, that a plain question of fact needs.
_WORTH_BOLD = -3.0  # The second reader's margin under which no words are singled out.


@dataclass(frozen=True)
class Appraisal:
    excerpt: Excerpt
    relevance: Relevance
    emphasis: tuple[int, int] | None  # The answer's own words, inside the excerpt.


def appraise(
    query: Query, quotes: Sequence[Excerpt], retriever: Retriever, weights: Signals
) -> list[Appraisal]:
    models = retriever.models
    texts = [head(quote.candidate.hit) + quote.text[:_READ_CHARACTERS] for quote in quotes]
    holding = models.beside(models.answerability.scores, query.spoken, texts)
    reread = models.second_reader.read([(query.spoken, text) for text in texts])
    judged = []
    for quote, spans, holds in zip(quotes, reread, holding.result(), strict=True):
        hit, unit = quote.candidate.hit, quote.candidate.unit
        row = look_up(query, unit.text) if unit.kind == "row" else None
        margin = (spans.margin + quote.candidate.margin) / 2
        agreement = sigmoid(holds) * sigmoid(margin / 2)
        signals = {
            "chance": math.log(quote.chance + 0.02),
            "second_reader": spans.margin,
            # The reranker leans on shared words, so it misses a paraphrase that readers follow.
            "paraphrase": agreement * sigmoid(-hit.score / 2),
            "lookup": math.sqrt(row.named) if row and row.cell else 0.0,
        }
        read = Grounds(
            quote=head(hit) + quote.text,
            passage=head(hit) + ("" if row else f"{hit.passage.chunk.text}\n") + quote.text,
            unit=unit.text,
            score=hit.score,
            holds=holds,
            doubted=margin < _CONVINCED,
            row=bool(row),
            decisive=query.plain and not (row and row.cell) and not hit.via,
        )
        relevance = judge(query, read, retriever, weights, signals)
        judged.append(Appraisal(quote, relevance, _emphasis(query, quote, row, spans)))
    return judged


def _emphasis(
    query: Query, quote: Excerpt, row: Lookup | None, spans: Spans
) -> tuple[int, int] | None:
    """Bold on the wrong words misleads, so in doubt there is none."""
    if row and row.cell:
        return row.cell
    text, above = quote.text, len(head(quote.candidate.hit))
    span: Span | None = spans.best(above, above + len(text))
    if not span or span.margin < _WORTH_BOLD or query.form is Form.STEPS or "```" in text:
        return None
    start, end = span.start - above, span.end - above
    while start and text[start - 1].isalnum():
        start -= 1
    while end < len(text) and text[end].isalnum():
        end += 1
    echoes = share_found(text[start:end], query.own) == 1
    return None if echoes or "\n" in text[start:end] else (start, end)
