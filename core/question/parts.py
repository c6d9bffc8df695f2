"""Split a message into the things that it asks: several questions, or a comparison's sides."""

from dataclasses import dataclass, replace
from itertools import takewhile

from core.question.query import Query
from core.question.route import question_type
from core.question.thread import Resolver
from core.text.english import questions as english
from core.text.words import content_words, is_function_word
from core.types import QuestionType

MOST_PARTS = 3


@dataclass(frozen=True)
class QuestionPart:
    query: Query
    side: str = ""  # Its name, if it is one side of a comparison.


def split_parts(query: Query, resolver: Resolver) -> tuple[QuestionPart, ...]:
    """None when the message asks one thing."""
    text = query.without_context
    if question_type(text) is QuestionType.COMPARATIVE and (sides := _sides(text)):
        return tuple(
            QuestionPart(replace(query, without_context=asked), name) for name, asked in sides
        )
    first, *rest = english.NEXT_QUESTION.split(text)
    if not rest or not english.ASKING_CLAUSE.search(first) or not content_words(first):
        return ()
    queries = [replace(query, without_context=first)]
    for later in rest:
        queries.append(resolver.follow(queries[-1], later))
    return tuple(map(QuestionPart, queries))


def _sides(text: str) -> list[tuple[str, str]]:
    """Each side's name and question, or none when the wording doesn't show them."""
    for pattern in english.COMPARISONS:
        if whole := pattern.search(text):
            compared, *sides = whole.groups()
            lead = f"{compared} for " if content_words(compared.replace("difference", "")) else ""
            return [(name, f"What is {lead}{name}?") for name in sides]
    joint = next(filter(None, (cue.search(text) for cue in english.BETWEEN_SIDES)), None)
    if not joint or english.OPENS_QUESTION.match(text, joint.end()):
        return []
    before, after = text[: joint.start()].split(), text[joint.end() :].split()
    after = after[len(list(takewhile(is_function_word, after))) :]
    left = list(takewhile(lambda word: _is_content(word) and word[-1] not in ",:", before[::-1]))
    right = list(takewhile(_is_content, after))
    right = right[: next((at + 1 for at, word in enumerate(right) if word[-1] in ",:?."), None)]
    size = min(len(left), len(right))
    if not size:
        return []
    # The sides are as long as each other, unless capitals show a longer name.
    n, m = (max(size, len(list(takewhile(str.istitle, words)))) for words in (left, right))
    head, tail = before[:-n], after[m:]
    names = " ".join(before[-n:]), " ".join(after[:m]).rstrip(",:?.")
    closing = after[m - 1][len(after[m - 1].rstrip(",:?.")) :]
    opening = ["What is"] if all(map(_is_content, head + tail)) else []  # "Basic vs Pro price?"
    return [(name, " ".join([*opening, *head, name + closing, *tail])) for name in names]


def _is_content(word: str) -> bool:
    return bool(content_words(word))
