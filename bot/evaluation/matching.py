"""Decides whether a reply holds an expected answer."""

import re
from decimal import Decimal

from core.text.english.numbers import SPELLED
from core.text.english.words import ARTICLES, NEGATIONS
from core.text.terms import fold

_TOKEN = re.compile(r"(?P<number>\d+(?:,\d{3})*(?:\.\d+)?)|%|[^\W\d_]+")
_SAME = {word: str(value) for word, value in SPELLED.items()} | {"percent": "%"}
_SENTENCE_WORDS = 7  # From here on, an expected answer is a sentence that may be worded otherwise.
_SENTENCE_SHARE = 0.8


def holds(reply: str, expected: str) -> bool:
    """A phrase must occur word for word. A sentence needs most words, all figures and negations.

    Case, accents, punctuation, articles and the spelling of a number make no difference.
    """
    have, want = words(reply), words(expected)
    if not want:
        return False
    if len(want) < _SENTENCE_WORDS:
        return f" {' '.join(want)} " in f" {' '.join(have)} "
    missing = set(want) - set(have)
    if any(word[0].isdigit() or word in NEGATIONS for word in missing):
        return False
    return len(set(want) - missing) >= _SENTENCE_SHARE * len(set(want))


def words(text: str) -> list[str]:
    found = [
        f"{Decimal(token[0].replace(',', '')).normalize():f}"
        if token["number"]
        else _SAME.get(token[0], token[0])
        for token in _TOKEN.finditer(re.sub(r"n't\b", " not", fold(text)))
    ]
    return [word for word in found if word not in ARTICLES] or found
