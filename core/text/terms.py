"""The word stems by which a claim and its evidence are compared."""

import unicodedata
from collections.abc import Iterable

from core.text.english.words import FRAMING_WORDS
from core.text.words import content_words, stem

_FRAMING = frozenset(map(stem, FRAMING_WORDS))


def terms(text: str) -> frozenset[str]:
    return frozenset(map(stem, content_words(text)))


def substance(text: str) -> frozenset[str]:
    return terms(text) - _FRAMING


def roots(stems: Iterable[str]) -> set[str]:
    """Coarser than stems, so that "reduction" is no new word beside "reduce"."""
    return {stem[:5] if stem.isalpha() else stem for stem in stems}


def fold(text: str) -> str:
    """Without letter case, accents or typographic apostrophes."""
    plain = unicodedata.normalize("NFKD", text.replace("’", "'").casefold())
    return plain if plain.isascii() else "".join(c for c in plain if not unicodedata.combining(c))
