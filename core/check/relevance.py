"""How likely it is that a piece of evidence answers a question, and what it lacks if it doesn't."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from core.check.weights import Signals, sigmoid, weigh
from core.documents import Passage
from core.query import Form, Query
from core.words import NUMBER, WORD, is_function_word, stem

RULED_OUT = 0.3  # What relevance is multiplied by when a rule shows a near miss.
_RARE = 0.55

Search = Callable[[str], Sequence[Passage]]


@dataclass(frozen=True)
class Reading:
    """Evidence as it is judged. Each text starts with its path and headings."""

    quote: str
    passage: str
    score: float  # The reranker's, for the passage.
    doubted: bool = False  # Whether the readers find no answer in it.
    row: bool = False


@dataclass(frozen=True)
class Relevance:
    value: float
    problem: str  # What to tell the asker, should the value be too low.
    signals: Signals
    ruled_out: bool


def judge(
    query: Query, read: Reading, search: Search, weights: Signals, extra: Signals
) -> Relevance:
    """`extra` holds the signals that only the writer can supply."""
    lacking = query.missing(read.quote)
    signals = {
        "passage": read.score,
        "words": query.coverage(read.quote),
        "name_missing": max((_name_likeness(word, query, search) for word in lacking), default=0.0),
        "number_missing": query.form is Form.AMOUNT and not NUMBER.search(read.quote),
        "chatty": query.focus != query.spoken,
        **extra,
    }
    value = sigmoid(weigh(weights, signals))
    if miss := next(_near_misses(query, read), None):
        return Relevance(value * RULED_OUT, miss, signals, ruled_out=True)
    rare = [word for word, weight in query.missing(read.passage).items() if weight >= _RARE]
    problem = (
        _unmentioned(rare) if rare else "The closest text is related, but doesn't clearly answer."
    )
    return Relevance(value, problem, signals, ruled_out=False)


def _near_misses(query: Query, read: Reading) -> Iterator[str]:
    """Signs that the text is about the same topic as the question, but not the same thing."""
    if absent := query.missing_identifiers(read.passage):
        yield _unmentioned(absent)
    lacking = query.missing(read.passage)
    unknown = [word for word, weight in lacking.items() if weight == 1]
    if names := [word for word in lacking if query.names(word) and (read.row or word in unknown)]:
        yield _unmentioned(names)
    if not read.doubted:
        return
    words = WORD.findall(read.quote)
    qualified = {stem(noun) for word, noun in pairwise(words) if not is_function_word(word)}
    for word, noun in query.pairs:
        if word in unknown and stem(noun) in qualified and f"{word} {noun}" in query.focus:
            yield _unmentioned([f"{word} {noun}"])


def _name_likeness(word: str, query: Query, search: Search) -> float:
    """How often the documents write a word with a capital in mid-sentence. Askers seldom do."""
    pattern = re.compile(rf"(?<=[a-z,] ){re.escape(word)}\b", re.IGNORECASE)
    uses = [use for passage in search(word) for use in pattern.findall(passage.chunk.text)]
    return sum(not use.islower() for use in uses) / len(uses) if uses else float(query.names(word))


def _unmentioned(words: Sequence[str]) -> str:
    return (
        "The closest text doesn't mention " + " or ".join(f"“{word}”" for word in words[:3]) + "."
    )
