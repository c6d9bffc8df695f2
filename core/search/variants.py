"""Notice text that is one of several like it, such as one city's rates, and was not asked for.

To a model, the rent in Lisbon answers a question about the rent in Porto almost perfectly.
"""

from collections.abc import Sequence

from core.documents import Chunk
from core.question.query import Query
from core.text.facts import quantities
from core.text.layout import Unit, units
from core.text.words import content_stems, stems

_LEAST_SHARED = 4  # Words.


def unasked_sections(query: Query, chunks: Sequence[Chunk]) -> list[float]:
    """For each chunk, from 0 to 1, how like another it is but for its figures and headings.

    It is 0 if the question has any of the words by which those headings differ.
    """
    asked = stems(query.text)
    words = [{word for word in content_stems(c.text) if word.isalpha()} for c in chunks]
    labels = [content_stems(chunk.path) for chunk in chunks]
    figures = [{each.value for each in quantities(chunk.text)} for chunk in chunks]

    def likeness(at: int, other: int) -> float:
        label, shared = labels[at] - labels[other], len(words[at] & words[other])
        differ = figures[at] - figures[other] and figures[other] - figures[at]
        if not (label and differ) or label & asked or shared < _LEAST_SHARED:
            return 0.0
        return shared / max(len(words[at]), len(words[other]))

    places = range(len(chunks))
    return [max(likeness(at, other) for other in places) for at in places]


def is_unasked_row(query: Query, row: Unit, table: str) -> bool:
    """Whether the question has none of the words that set the row apart from the others."""
    if row.kind != "row":
        return False
    others = [stems(unit.text) for unit in units(table) if unit.kind == "row" and unit != row]
    if not others:
        return False
    return (stems(row.text) - frozenset.intersection(*others)).isdisjoint(content_stems(query.text))
