"""Choose the quote that answers, or one for each side of a comparison, and judge its relevance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean

from core.check.weights import Weights
from core.draft import OFF_TOPIC, Brief, Draft, Evidence, Hit, Line, Side
from core.models.local import Models
from core.question.query import Query
from core.search.library import Library
from core.search.retrieve import Retriever, head
from core.text.words import share_found
from core.types import ModelCall
from core.write.extractive.appraise import Appraisal, appraise
from core.write.extractive.candidates import candidates
from core.write.extractive.excerpt import Excerpt, excerpts

_NAME = "extractive"
_RUNNER_UP = 0.2  # A second quote is appraised only with this chance of holding the answer.


@dataclass(frozen=True)
class ExtractiveWriter:
    models: Models
    library: Library
    weights: Weights

    def write(self, brief: Brief) -> Draft:
        retriever = Retriever(self.library, self.models, brief.question.sources)
        query = retriever.query(brief.standalone, brief.topic)
        hits = [hit for hit in brief.hits if hit.score > OFF_TOPIC]
        whole = self.appraised(query, hits, retriever)
        options = [[one] for one in whole if all(_names(one.excerpt, side) for side in brief.sides)]
        sides = [self._for_side(side, retriever) for side in brief.sides]
        if sides and all(sides):
            options.append([side[0] for side in sides])
        if not options:
            lacking = [
                side.name for side, found in zip(brief.sides, sides, strict=True) if not found
            ]
            problem = f"Nothing was found to compare for “{lacking[0]}”." if lacking else ""
            return Draft(_NAME, problem=problem)
        chosen = max(options, key=_relevance)
        weakest = min((part.relevance for part in chosen), key=lambda relevance: relevance.value)
        quoted = {part.excerpt.text: part for part in chosen}.values()
        lines = [line for part in quoted for line in _lines(part)]
        if len(quoted) < len(brief.sides):  # Bold would single out one side.
            lines = [replace(line, emphasis=None) for line in lines]
        pieces = sum(self.models.reranker.count(hit.passage.chunk.searchable) for hit in hits)
        calls = (ModelCall("local readers", pieces, 0, 0.0),)
        return Draft(
            _NAME, tuple(lines), 1.0, _relevance(chosen), problem=weakest.problem, calls=calls
        )

    def appraised(self, query: Query, hits: Sequence[Hit], retriever: Retriever) -> list[Appraisal]:
        """The likeliest quotes from these passages, the most relevant first."""
        found = candidates(query, hits, self.models, self.weights.unit)
        quotes = excerpts(found, query.form, self.library, most=2)
        quotes = quotes[:1] + [quote for quote in quotes[1:] if quote.chance >= _RUNNER_UP]
        judged = appraise(query, quotes, retriever, self.weights.quote)
        return sorted(judged, key=lambda one: -one.relevance.value)

    def _for_side(self, side: Side, retriever: Retriever) -> list[Appraisal]:
        query = retriever.query(side.question, rewritten=True)
        found = self.appraised(query, side.hits, retriever)
        return [one for one in found if _names(one.excerpt, side)]


def _names(excerpt: Excerpt, side: Side) -> bool:
    return share_found(side.name, head(excerpt.candidate.hit) + excerpt.text) >= 0.6


def _relevance(parts: Sequence[Appraisal]) -> float:
    """A side's question is cut from a longer one and reads badly, so one side may vouch a little
    for the other. Never for a near miss."""
    values = [max(part.relevance.value, 1e-9) for part in parts]
    return min(values) if any(p.relevance.ruled_out for p in parts) else geometric_mean(values)


def _lines(part: Appraisal) -> list[Line]:
    hit, text = part.excerpt.candidate.hit, part.excerpt.text
    line = Line(text, (Evidence(hit.passage, text),), part.excerpt.heading, part.emphasis)
    if hit.via is None:
        return [line]
    bridge = hit.via.evidence
    return [Line(bridge.quote, (bridge,), bridge.passage.chunk.path), line]
