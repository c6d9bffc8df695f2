"""Finds the columns and rows of a ruled table that no line sets apart."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from ingest_jobs.readers import tables
from ingest_jobs.readers.pdf import aligned, geometry
from ingest_jobs.readers.pdf.geometry import Line, Rule, TextSpan

Cells = list[list[Line]]  # The lines of text in each column of a row.


def missing_posts(words: list[TextSpan], xs: list[float], ys: list[float]) -> Iterator[Rule]:
    """A vertical line for each gap that runs down a ruled column, in the rows that keep to it."""
    columns = defaultdict(list)
    for word in words:
        columns[bisect(xs, word.centre[0])].append(word)
    for inside in columns.values():
        if not any(b.left - a.right > a.size / 2 for a, b in pairwise(inside)):
            continue
        lines = [geometry.mended(line) for line in geometry.lines(inside)]
        if len(parted := list(filter(_has_cells, lines))) < 2:
            continue
        extents = aligned.with_spans([], [span for line in parted for span in line])
        for _, end in extents[:-1]:
            x = min(span.left for line in lines for span in line if span.left >= end) - 1
            crossing = [span.y for line in lines for span in line if span.left < x < span.right]
            for top, bottom in pairwise(ys) if len(crossing) < len(parted) else ():
                if not any(top < y < bottom for y in crossing):
                    yield Rule(x, top, bottom)


def _has_cells(line: Line) -> bool:
    """Justified prose has wide gaps too, and so has an amount set apart from its currency sign."""
    texts = [span.text for span in line if any(map(str.isalnum, span.text))]
    return len(texts) == len(line) > 1 and not any(text[0].islower() for text in texts)


def rows(cells: Cells, xs: list[float], *, is_body: bool) -> list[Cells]:
    """One row, or several where they are stacked between two lines of the grid.

    `is_body` says that these cells hold much of the table's text, as no ordinary row does.
    """
    stacks = [c for c in cells if len(c) > 1 and all(tables.is_number(x[0].text) for x in c)]
    tallest = max(stacks, key=len, default=[])
    if stacks and (len(cells[0]) == len(tallest) or (len(cells[0]) == 1 and len(stacks) > 1)):
        return _by_numbers(cells, [line[0].y for line in tallest])
    if stacks or is_body:
        first, *others = (_starts(cell, right) for cell, right in zip(cells, xs[1:], strict=True))
        level = (sum(any(abs(y - x) < 2 for x in other) for y in first) for other in others)
        if max(level, default=0) >= max(2, len(first) / 2):
            return _by_starts(cells, first)
    return [cells]


def _by_numbers(cells: Cells, ys: list[float]) -> list[Cells]:
    """Each line goes with the nearest number. A lone name, or one between two rows, is shared."""
    found: list[Cells] = [[] for _ in ys]
    for column, cell in enumerate(cells):
        nearest = defaultdict(list)
        for line in cell:
            nearest[min(range(len(ys)), key=lambda n: abs(ys[n] - line[0].y))].append(line)
        between = len(cell) == 1 and all(abs(y - cell[0][0].y) > cell[0][0].size / 3 for y in ys)
        shared = between or (column == 0 and len(cell) == 1)
        for index, row in enumerate(found):
            row.append(cell if shared else nearest[index])
    return found


def _starts(cell: list[Line], right: float) -> list[float]:
    """The baselines of the lines that don't merely wrap from the one above."""
    ys = [line[0].y for line in cell[:1]]
    for above, (span, *_) in pairwise(cell):
        word = (span.right - span.left) * (len(span.text.split()[0]) + 2) / len(span.text)
        had_room = above[-1].right + word < right - span.size / 2
        if tables.is_number(span.text) or (had_room and not span.text[0].islower()):
            ys.append(span.y)
    return ys


def _by_starts(cells: Cells, ys: list[float]) -> list[Cells]:
    found: list[Cells] = [[[] for _ in cells] for _ in ys]
    for column, cell in enumerate(cells):
        for line in cell:
            found[max(0, bisect(ys, line[0].y + 2) - 1)][column].append(line)
    return found
