"""The word stems by which a claim and its evidence are compared."""

import unicodedata
from collections.abc import Iterable

from core.text.words import content_words, stem

# Words with which a writer joins or frames facts. They need no source.
_FRAMING = frozenset(
    stem(word)
    for word in """above additionally along already although always among answer appear aspect
    based below benefit besides certain depend describe detail differ difference during e eg ensure
    essential etc every example factor few finally first following further furthermore g generally
    help hence however important include indeed information instance instead involve key known
    lastly lead main make mention method moreover next note offer often once only option otherwise
    overall passage per primarily primary process provide question range rather recommend refer
    result role since specific step suggest summary term therefore though through thus type
    typically ultimately until upon usually variety various well whereas within worth yet""".split()  # noqa: SIM905
)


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
