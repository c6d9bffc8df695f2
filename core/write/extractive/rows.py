"""Match a question to a table row: the cells that it names, and the cell that it asks for."""

from dataclasses import dataclass

from core.question.query import Form, Query
from core.text.layout import CELL_BREAK
from core.text.words import NUMBER, content_stems, stem


@dataclass(frozen=True)
class Lookup:
    named: float  # The share of the question that is some cell's whole value, as "Oslo" may be.
    cell: tuple[int, int] | None  # Where in the row the value asked for lies.


def look_up(query: Query, row: str) -> Lookup:
    asked = {stem(word): weight for word, weight in query.weights.items()}
    named: set[str] = set()
    others: list[tuple[float, int, int]] = []
    start = 0
    for cell in row.split(CELL_BREAK):
        header, _, value = cell.partition(": ") if ": " in cell else ("", "", cell)
        end, said = start + len(cell), content_stems(value)
        if said and said <= asked.keys():
            named |= said
        else:
            headed = len(content_stems(header) & asked.keys()) / (len(content_stems(header)) + 1)
            counts = query.form is Form.AMOUNT and bool(NUMBER.search(value))
            others.append((headed + 0.1 * counts, end - len(value), end))
        start = end + len(CELL_BREAK)
    fit, *place = max(others, key=lambda other: other[0], default=(0.0, 0, 0))
    share = sum(asked[word] for word in named) / (sum(asked.values()) or 1)
    return Lookup(share, (int(place[0]), int(place[1])) if fit else None)
