"""Match a question to a table row: the cells that it names, and the cell that it asks for."""

from dataclasses import dataclass

from core.question.query import Query
from core.text.layout import CELL_BREAK
from core.text.words import content_stems, stem


@dataclass(frozen=True)
class Lookup:
    named: float  # The share of the question that is some cell's whole value, as "Oslo" may be.
    cell: tuple[int, int] | None  # The value under the one header that the question names best.
    is_header_whole: bool = False  # Whether the question has every word of that header.


def look_up(query: Query, row: str) -> Lookup:
    asked = {stem(word): weight for word, weight in query.weights.items()}
    named: set[str] = set()
    columns: list[tuple[int, bool, tuple[int, int]]] = []
    start = 0
    for cell in row.split(CELL_BREAK):
        header, _, value = cell.partition(": ") if ": " in cell else ("", "", cell)
        end, said, headed = start + len(cell), content_stems(value), content_stems(header)
        if said and said <= asked.keys():
            named |= said
        elif shared := headed & asked.keys():
            columns.append((len(shared), shared == headed, (end - len(value), end)))
        start = end + len(CELL_BREAK)
    share = sum(asked[word] for word in named) / (sum(asked.values()) or 1)
    columns.sort(reverse=True)
    if not columns or any(other[:2] == columns[0][:2] for other in columns[1:]):
        return Lookup(share, None)
    _, is_whole, place = columns[0]
    return Lookup(share, place, is_whole)
