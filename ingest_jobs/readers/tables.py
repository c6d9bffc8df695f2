"""Finds the titles and the header of a table from any format, and writes it as Markdown."""

import re
from dataclasses import dataclass
from itertools import pairwise

from ingest_jobs.readers import limits, markup

Row = list[str]  # Escaped text, one line a cell. A merged cell repeats in all that it covers.

_NUMBER = re.compile(r"[-+(−~≈]?[^\w\s]?\s?-?\d[\d\s.,:/'-]*(?:[^\w\s]{1,2}|[eE][-+]?\d+)?")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d?){0,2}|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}")
_SAMPLE_ROWS = 20
_LONGEST_NAME = 80  # Beside a short term, a longer text is its definition and not a header.


@dataclass(frozen=True)
class Table:
    titles: list[str]
    header: Row  # Blank cells when the table has none.
    body: list[Row]

    def markdown(self) -> str:
        grid = markup.table([self.header, *self.body]) if self.header else ""
        return markup.join([*map(markup.shield, self.titles), grid])


def cell(text: str) -> str:
    return markup.escape(markup.squeeze(text))


def bold(text: str) -> str:
    return f"**{text}**" if text and not text.startswith("**") else text


def is_number(text: str) -> bool:
    """Also true of amounts, percentages, and dates or times in digits."""
    return _NUMBER.fullmatch(text) is not None


def filled(row: Row) -> int:
    return len(row) - row.count("")


def is_label(row: Row) -> bool:
    """One text in the row, alone or merged across it."""
    texts = set(row) - {""}
    return len(texts) == 1 and (filled(row) == 1 or not is_number(*texts))


def holds_values(row: Row, others: list[Row]) -> bool:
    """Whether a row has numbers like the others'. Years, dates, or 1, 2, 3, may name columns."""
    columns = [column for column in _number_columns(others) if row[column]]
    numbers = [
        row[column]
        for column in columns
        if is_number(row[column])
        and (not _PERIOD.fullmatch(row[column]) or _is_like(row[column], others[0][column]))
    ]
    if len(numbers) * 2 <= len(columns):
        return False
    return len(numbers) < 3 or numbers != [str(n + 1) for n in range(len(numbers))]


def _is_like(period: str, other: str) -> bool:
    return _PERIOD.fullmatch(other) is not None and period.isdigit() == other.isdigit()


def names_numbers(row: Row, others: list[Row]) -> bool:
    """Whether a row has words, and no values, where the others have numbers."""
    return any(row[column] for column in _number_columns(others)) and not holds_values(row, others)


def spread(rows: list[list[tuple[str, int, int]]]) -> list[Row]:
    """Lay cells of (text, rows spanned, columns spanned) on a grid, as HTML does."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    cells = 0
    for top, row in enumerate(rows):
        left = 0
        for text, height, width in row:
            while left in grid[top]:
                left += 1
            for covered in grid[top : top + height]:
                covered.update(dict.fromkeys(range(left, left + width), text))
                cells += width
            limits.check_count(cells, limits.MAX_CELLS, "cells")
    return [[row.get(x, "") for x in range(max(row, default=-1) + 1)] for row in grid]


def arrange(rows: list[Row], header_rows: int | None = None) -> Table:
    """`header_rows` is how many rows the file marks as header, if it says; 0 for none."""
    rows = _compact(rows)
    count = _title_rows(rows)
    titles = [" ".join(dict.fromkeys(filter(None, row))) for row in rows[:count]]
    rows = _compact(rows[count:])
    if not rows:
        return Table(titles, [], [])
    if header_rows is None or 0 < header_rows <= count + 1 or header_rows >= count + len(rows):
        depth = _header_depth(rows, marked=header_rows is not None and header_rows > count)
    else:
        depth = max(0, header_rows - count)
    header = merge_header(rows[:depth]) if depth else [""] * len(rows[0])
    return Table(titles, header, [_unrepeated(row) for row in rows[depth:]])


def head(rows: list[Row]) -> list[Row]:
    """The rows that make up the header, for a table that goes on elsewhere."""
    rows = [row for row in rows if any(row)]
    rows = rows[_title_rows(rows) :]
    return rows[: _header_depth(rows, marked=False)] if rows else []


def _compact(rows: list[Row]) -> list[Row]:
    """Drop empty rows and columns, and make the rest one width."""
    rows = [row for row in rows if any(row)]
    width = max(map(len, rows), default=0)
    rows = [row if len(row) == width else row + [""] * (width - len(row)) for row in rows]
    used = [column for column in range(width) if any(row[column] for row in rows)]
    return rows if len(used) == width else [[row[column] for column in used] for row in rows]


def _title_rows(rows: list[Row]) -> int:
    """Count the titles, and details such as "Exported, 3 May", that stand above the header."""
    if all(map(is_label, rows)):
        return len(rows)
    width = max(map(filled, rows[: _SAMPLE_ROWS * 2]))
    count = 0
    for index, row in enumerate(rows):
        if is_label(row) and (row[0] or len(row) > 2):
            count = index + 1 if count == index else count
        elif filled(row) > 2 or width == 2 or any(row[2:]) or not row[0]:
            wide = all(filled(each) >= max(3, width - 1) for each in rows[index : index + 2])
            is_header = wide and index < len(rows) - 1 and not any(map(is_number, row))
            has_details = any(
                is_number(text) or text.endswith(":") for above in rows[:index] for text in above
            )
            return index if is_header and (has_details or index - count > 1) else count
    return count


def _number_columns(rows: list[Row]) -> list[int]:
    columns = zip(*rows[:_SAMPLE_ROWS], strict=False)
    return [
        n for n, texts in enumerate(columns) if sum(map(is_number, texts)) * 2 > filled([*texts])
    ]


def _header_depth(rows: list[Row], *, marked: bool) -> int:
    first = rows[0]
    if not marked and len(rows) > 1:
        labelled = all(row[0].endswith(":") for row in rows[:2])
        is_form = len(first) == 2 and (labelled or len(first[1]) > _LONGEST_NAME > len(first[0]))
        if is_form or (first[0] and holds_values(first, rows[1:])):
            return 0
    depth = 1
    while depth < min(3, len(rows) - 1) and continues_header(
        rows[depth - 1 : depth + _SAMPLE_ROWS]
    ):
        depth += 1
    return depth


def continues_header(rows: list[Row]) -> bool:
    """Whether the second row names the columns under groups, or gives their units."""
    above, row, *below = rows
    if any(is_number(text) and not _PERIOD.fullmatch(text) for text in row) or not any(row[1:]):
        return False
    pairs = list(zip(pairwise(above), pairwise(row), strict=True))
    stacked = not row[0] or not above[0] or row[0] == above[0]
    splits_group = any(a and a == b and c != d for (a, b), (c, d) in pairs)
    fills_gaps = any(not b and d for (_, b), (_, d) in pairs)
    if splits_group:
        return stacked or names_numbers(row, below)
    return names_numbers(row, below) and (fills_gaps or not row[0] or row[0] == above[0])


def merge_header(rows: list[Row]) -> Row:
    """One name a column. A group's name reaches over the blank cells to its right."""
    rows = [list(row) for row in rows]
    for groups, names in pairwise(rows):
        for column in range(1, len(groups)):
            if not groups[column] and names[column] and names[column - 1]:
                groups[column] = groups[column - 1]
    return [" ".join(dict.fromkeys(filter(None, names))) for names in zip(*rows, strict=True)]


def _unrepeated(row: Row) -> Row:
    """A label merged across the whole table is said once, in bold, as it may name a group."""
    spans_all = len(row) > 2 and row[0] == row[-1] and all(row) and is_label(row)
    return [bold(row[0]), *[""] * (len(row) - 1)] if spans_all else row
