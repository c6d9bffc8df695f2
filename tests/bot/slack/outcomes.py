"""Outcomes built by hand, to render what no small knowledge base would give."""

import datetime as dt
import secrets
from dataclasses import replace

from core import types

PAGE = types.Page("docs", "travel.md", "Travel", "Hotels > Caps", date=dt.date(2026, 3, 2))
EXPLANATION = types.Explanation(
    strategy=types.Strategy.SELF_RAG,
    type=types.QuestionType.FACTUAL,
    complexity=types.Complexity.SIMPLE,
    writer="extractive",
    rewrites=("hotel cap",),
    passages=(types.RankedPage(**vars(PAGE), score=0.9, excerpt="The cap is 140."),),
    support=types.Support(0.9, 1.0, 0.86, 1.0, 0.5),
    threshold=0.5,
    reason="The passage answers the question.",
    attempts=(types.Attempt(types.Strategy.SELF_RAG, ("hotel cap",), 0.86, "Delivered."),),
)


def _common(explanation):
    return {
        "id": secrets.token_hex(6),
        "question": types.Question("What is the cap?", frozenset({"docs"})),
        "standalone": "What is the cap?",
        "asked_at": dt.datetime(2026, 3, 2, tzinfo=dt.UTC),
        "seconds": 0.3,
        "explanation": replace(EXPLANATION, **explanation),
    }


def answer(*statements, page=PAGE, **explanation):
    numbered = [
        types.Statement(each, (n,)) if isinstance(each, str) else each
        for n, each in enumerate(statements, 1)
    ]
    citations = tuple(types.Citation(**vars(page), quote=each.text) for each in numbered)
    return types.Answer(statements=tuple(numbered), citations=citations, **_common(explanation))


def refusal(excerpt="The cap is 140.", count=1, **explanation):
    closest = (types.ClosePage(**vars(PAGE), excerpt=excerpt),) * count
    return types.Refusal(closest=closest, **_common(explanation))


def with_quotes(excerpt, count):
    return (replace(EXPLANATION.passages[0], excerpt=excerpt),) * count
