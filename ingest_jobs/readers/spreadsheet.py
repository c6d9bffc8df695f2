"""Gathers a sheet's cells from any kind of workbook, and keeps those that are shown."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from core.documents import Part, Reading
from ingest_jobs.readers import limits, markup, omissions, runs, sheets, symbols
from ingest_jobs.readers.runs import TextRun
from ingest_jobs.readers.tables import Row

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
_LINK_FORMULA = re.compile(r'(?:\w+:=)?HYPERLINK\(\s*"([^"#][^"]*)"\s*[,;)]', re.IGNORECASE)

Area = tuple[range, range]  # Rows and columns.


class Font(NamedTuple):
    name: str
    bold: bool
    struck: bool
    raised: bool


class SheetCell(NamedTuple):
    column: int  # From 0.
    markdown: str  # Empty where the value is struck out.
    bold: bool


def cell_text(pieces: Iterable[tuple[str, Font]]) -> str:
    """A cell's Markdown, from its pieces of text in their fonts."""
    return runs.cell(
        TextRun(symbols.translate(text, font.name), raised=font.raised)
        for text, font in pieces
        if not font.struck
    )


def formula_address(formula: str) -> str:
    """Where a HYPERLINK formula leads. It is empty for any other formula."""
    return found[1] if (found := _LINK_FORMULA.match(formula)) else ""


@dataclass
class Sheet:
    name: str
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[Area] = field(default_factory=list)
    charts: list[str] = field(default_factory=list)  # As Markdown.
    _rows: dict[int, Row] = field(default_factory=dict)
    _bold_rows: set[int] = field(default_factory=set)
    _cell_count: int = 0

    def add_row(self, number: int, cells: list[SheetCell]) -> None:
        """`cells` are those that hold a value. A row that exists gains them."""
        row = self._rows.setdefault(number, [])
        missing = max(0, max(cell.column for cell in cells) + 1 - len(row))
        self._cell_count += missing
        limits.check_count(self._cell_count, limits.MAX_CELLS, "cells")
        row += [""] * missing
        for column, text, _ in cells:
            row[column] = f"{text} {row[column]}" if row[column] else text
        if all(cell.bold for cell in cells):
            self._bold_rows.add(number)

    def link(self, area: Area, address: str) -> None:
        for row in self._rows_in(area[0]):
            for column in range(area[1].start, min(area[1].stop, len(row))):
                row[column] = markup.link(row[column], address)

    def _rows_in(self, numbers: range) -> Iterator[Row]:
        candidates = numbers if len(numbers) < len(self._rows) else self._rows
        return (self._rows[n] for n in candidates if n in numbers and n in self._rows)

    def left_out(self) -> dict[str, int]:
        columns = {x for row in self._rows.values() for x in self._hidden_in(row) if row[x]}
        return {
            "hidden or filtered row": len(self.hidden_rows & self._rows.keys()),
            "hidden column": len(columns),
            "struck-out row": len(self._struck_rows() - self.hidden_rows),
        }

    def _hidden_in(self, row: Row) -> set[int]:
        return self.hidden_columns.intersection(range(len(row))) if self.hidden_columns else set()

    def _struck_rows(self) -> set[int]:
        return {number for number, row in self._rows.items() if not any(row)}

    def markdown(self) -> str:
        """Call it last, as it gives up the rows to save memory."""
        self._fill_merged()
        # Rows are numbered as they are seen, so that one that is left out leaves no gap.
        unseen = self.hidden_rows | self._struck_rows()
        order = sorted(unseen)
        seen = {n: n - bisect(order, n) for n in sorted(self._rows.keys() - unseen)}
        shown = {
            place: [t for x, t in enumerate(self._rows.pop(n)) if x not in self.hidden_columns]
            for n, place in seen.items()
        }
        bold_rows = {seen[n] for n in self._bold_rows & seen.keys()}
        return markup.join([sheets.to_markdown(shown, self.name, bold_rows), *self.charts])

    def _fill_merged(self) -> None:
        width = max(map(len, self._rows.values()), default=0)
        for rows, columns in self.merged:
            left, right = columns.start, min(columns.stop, width)
            if text := "".join(self._rows.get(rows.start, [])[left : left + 1]):
                for row in self._rows_in(rows):
                    row += [""] * (right - len(row))
                    row[left:right] = [text] * (right - left)


def reading(book: Iterable[Sheet | None]) -> Reading:
    """None stands for a hidden sheet."""
    parts, left_out = [], Counter[str]()
    for sheet in book:
        left_out.update(sheet.left_out() if sheet else {"hidden sheet": 1})
        if sheet:
            parts.append(Part(sheet.markdown(), f"sheet {sheet.name}"))
    return Reading(tuple(parts), left_out=omissions.counted(left_out))
