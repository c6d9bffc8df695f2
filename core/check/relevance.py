"""How likely it is that a piece of evidence answers a question."""

from core.check.weights import Signals
from core.query import Query


def evidence_signals(query: Query, passage: str, quote: str, score: float) -> Signals:
    return {"passage": score, "words": query.coverage(quote)}
