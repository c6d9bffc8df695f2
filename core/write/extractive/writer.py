"""The extractive writer."""

from dataclasses import dataclass
from functools import partial

from core.check.relevance import evidence_signals
from core.check.weights import Weights, sigmoid, weigh
from core.library import Library
from core.models.local import Models
from core.query import Query
from core.retrieve import head
from core.write.draft import Brief, Draft, Evidence, Line
from core.write.extractive.candidates import candidates
from core.write.extractive.excerpt import excerpts


@dataclass(frozen=True)
class ExtractiveWriter:
    models: Models
    library: Library
    weights: Weights

    def write(self, brief: Brief) -> Draft:
        rarity = partial(self.library.rarity, sources=brief.question.sources)
        query = Query(brief.standalone, brief.topic, rarity)
        found = candidates(query, brief.hits, self.models, self.weights.unit)
        best = excerpts(found, query.form, self.library, 1)[0]
        c = best.candidate
        signals = {
            **evidence_signals(query, "", head(c.hit) + best.text, c.hit.score),
            "margin": c.span.margin,
        }
        span = (c.span.start - best.start, c.span.end - best.start)
        line = Line(best.text, (Evidence(c.hit.passage, best.text),), best.heading, span)
        return Draft("extractive", (line,), 1.0, sigmoid(weigh(self.weights.quote, signals)))
