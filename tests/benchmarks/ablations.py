"""Answer question sets with one part of the cascade taken away at a time.

    python -m tests.benchmarks.ablations WORK SET [SET ...]

Takes the same arguments as fit_relevance, and writes WORK/NAME.ABLATION.jsonl for scoring.
"""

from dataclasses import replace
from unittest.mock import patch

from core.check.support import Judge
from core.check.weights import Weights
from core.search.library import Library
from core.search.retrieve import Retriever
from core.types import Strategy
from tests.benchmarks.question_sets import from_command_line

_search, _rank, _measure = Library.search, Retriever.rank, Judge.measure


def dense_only(library, text, vector, *rest):
    return _search(library, text if vector is None else None, vector, *rest)


def in_search_order(retriever, question, passages, via=()):
    """The gate keeps its reranker scores, so that only the ordering is taken away."""
    return sorted(
        _rank(retriever, question, passages, via), key=lambda h: passages.index(h.passage)
    )


def cosine_only(judge, inquiry, brief, draft):
    support, draft = _measure(judge, inquiry, brief, draft)
    return replace(support, relevance=1.0, claim_support=1.0), draft


ABLATIONS = {
    "whole": patch.object(Judge, "measure", _measure),
    "dense-only": patch.object(Library, "search", dense_only),
    "no-reranker": patch.object(Retriever, "rank", in_search_order),
    "first-rung-only": patch("core.engine.Strategy", [Strategy.SELF_RAG]),
    "cosine-only": patch.object(Judge, "measure", cosine_only),
    "no-second-hop": patch("core.search.rungs.second_hops", lambda *_: []),
    "no-near-miss-rules": patch("core.check.relevance.RULED_OUT", 1.0),
}

if __name__ == "__main__":
    for questions in from_command_line(__doc__):
        for name, change in ABLATIONS.items():
            with change:
                questions.write_replies(name, Weights.load())
