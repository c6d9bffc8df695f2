"""How likely it is that a piece of evidence answers a question, and what it lacks if it doesn't."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from core.check.weights import Signals, sigmoid, weigh
from core.question.query import Query
from core.search.retrieve import Retriever
from core.text.words import NUMBER, WORD, content_words, stem, stems

RULED_OUT = 0.3  # What relevance is multiplied by when a rule shows a near miss.
_FEW_WORDS = 3  # In a question this short, every word is the point.
_FIGURE_WANTED = re.compile(
    r"^(?:How many|What\b.*\b(?:date|year|percentage)\b(?! (?:format|range)))"
)
_UNCLEAR = "The closest text is related, but doesn't clearly answer the question."
_NAMES_CHECKED = 10  # Each costs a search.
_RARE = 0.55


@dataclass(frozen=True)
class Grounds:
    """Evidence as it is judged. Each text starts with its path and headings."""

    quote: str
    passage: str
    unit: str  # The sentences or row in which the answer lies.
    score: float  # The reranker's, for the passage.
    holds: float  # The answerability model's logit.
    doubted: bool = False  # Whether the readers find no answer in it.
    row: bool = False
    decisive: bool = False  # Whether that doubt settles it.


@dataclass(frozen=True)
class Relevance:
    value: float
    problem: str  # What to tell the asker, should the value be too low.
    signals: Signals
    ruled_out: bool


def judge(
    query: Query, read: Grounds, retriever: Retriever, weights: Signals, extra: Signals
) -> Relevance:
    """`extra` holds the signals that only the writer can supply."""
    lacking = query.missing(read.quote)
    if query.leans:
        lacking |= query.missing(read.passage, query.topic_weights)
    rarest = sorted(lacking, key=lambda word: -lacking[word])[:_NAMES_CHECKED]
    likeness = {word: retriever.name_likeness(word, query) for word in rarest}
    signals = {
        "passage": read.score,
        "holds": read.holds * (not query.form.explains),
        "name_missing": max(likeness.values(), default=0.0),
        "plain": query.plain,
        **extra,
    }
    value = sigmoid(weigh(weights, signals))
    miss = next(_near_misses(query, read), "")
    ruled_out = bool(miss) or (read.doubted and read.decisive)
    absent = query.missing(read.passage)
    names = [word for word in absent if likeness.get(word, 0) > 0.5]
    paired = {word for pair in query.pairs for word in pair}  # A lone word is often just a verb.
    paired |= set(absent) if len(absent) == 1 else set()
    rare = names or [w for w in absent if absent[w] >= _RARE and w in paired and w in query.focus]
    problem = miss or (_unmentioned(rare) if rare else _UNCLEAR)
    return Relevance(value * (RULED_OUT if ruled_out else 1), problem, signals, ruled_out)


def _near_misses(query: Query, read: Grounds) -> Iterator[str]:
    """Signs that the text is about the same topic as the question, but not the same thing."""
    if absent := query.missing_identifiers(read.passage):
        yield _unmentioned(absent)
    if _FIGURE_WANTED.search(query.focus) and not _has_figure(query, read.quote):
        yield "The closest text is on the topic, but gives no such figure."
    lacking = query.missing(read.passage)
    unknown = [word for word, weight in lacking.items() if weight == 1]
    if names := [word for word in lacking if query.names(word) and (read.row or word in unknown)]:
        yield _unmentioned(names)
    asked = {stem(word) for word in query.weights}
    pairs = pairwise(WORD.findall(read.unit))
    otherwise = {
        stem(noun) for word, noun in pairs if content_words(word) and stem(word) not in asked
    }
    terse = read.doubted and len(asked) <= _FEW_WORDS and query.focus.startswith("What is")
    for word, noun in query.pairs:
        phrase = f"{word} {noun}"
        asked_in = query.focus.lower()
        if phrase.lower() not in asked_in or asked_in.startswith(f"who {word.lower()} "):
            continue
        swapped = word in lacking and stem(noun) in otherwise  # "Jury leave" for "annual leave".
        alone = len(lacking) == 1 and (word in lacking or noun in lacking)
        if (swapped and (alone or (read.doubted and word in unknown))) or (alone and terse):
            yield _unmentioned([phrase])


def _has_figure(query: Query, text: str) -> bool:
    """Whether it states a number that the question doesn't. The 2 of EC2 is none."""
    asked = stems(query.own)
    return any(NUMBER.match(word) and stem(word) not in asked for word in WORD.findall(text))


def _unmentioned(words: Sequence[str]) -> str:
    return (
        "The closest text doesn't mention " + " or ".join(f"“{word}”" for word in words[:3]) + "."
    )
