"""Bring a question into the documents' own words: their acronyms and their spelling."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from rapidfuzz.distance import OSA

from core.documents import Passage
from core.question.query import Query
from core.text.words import WORD, content_words, is_function_word

_DEFINED = r"((?:[^\W\d_][\w-]* ){1,8})\(%ss?\)"


def expand_acronyms(text: str, search: Callable[[str], Sequence[Passage]]) -> str:
    """Spell out each acronym that the documents define as "Effective Savings Rate (ESR)"."""
    for word in dict.fromkeys(content_words(text)):
        acronym = word.removesuffix("s")
        if acronym.isupper() and acronym.isalpha() and 2 <= len(acronym) <= 6:
            long = next(
                filter(None, (_long_form(acronym, p.chunk.text) for p in search(acronym))), ""
            )
            if long and long.lower() not in text.lower():
                text = re.sub(rf"\b{word}\b", long, text, count=1)
    return text


def _long_form(acronym: str, text: str) -> str:
    for found in re.finditer(_DEFINED % acronym, text):
        words = found[1].split()
        for start in reversed(range(len(words))):
            every = words[start:]
            for name in (every, [word for word in every if not is_function_word(word)]):
                if "".join(word[0] for word in name).upper() == acronym:
                    return " ".join(every)
    return ""


def correct_spelling(query: Query, near: Sequence[Passage], is_word: Callable[[str], bool]) -> str:
    """Mend a word that no document and no dictionary holds, and is one slip from one that does."""
    known = Counter(word.lower() for p in near for word in WORD.findall(p.chunk.searchable))
    text = query.without_context
    for word, rarity in query.weights.items():
        typed = word.lower()
        if rarity == 1 and word.isalpha() and len(word) >= 4 and not is_word(typed):
            close = (
                w
                for w, _ in known.most_common()
                if w[0] == typed[0] and OSA.distance(w, typed) == 1
            )
            text = re.sub(rf"\b{word}\b", next(close, word), text)
    return text
