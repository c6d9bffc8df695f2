"""Reads Excel workbooks: each visible sheet, with its values as they are shown."""

import datetime as dt
from bisect import bisect
from collections.abc import Iterator
from functools import cache
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser

from core.documents import Part, Reading
from ingest_jobs.readers import limits, markup, sheets, tables
from ingest_jobs.readers.office import archive, charts
from ingest_jobs.readers.office.number_formats import show
from ingest_jobs.readers.partial import PartialReading
from ingest_jobs.readers.tables import Row

_LAST_COLUMN = 16_384


class _Parser(WorkSheetParser):
    """The streaming parser that openpyxl's sheets are built on.

    A read-only sheet hides merged cells and hidden rows, and a full one holds every cell's object.
    """

    lacks_results = False

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell = super().parse_cell(element)
        if cell["value"] is None and element.get("t") != "str" and element.find("{*}f") is not None:
            self.lacks_results = True
        return cell


def read(data: bytes) -> Reading:
    book: Any = load_workbook(archive.checked(data), read_only=True, keep_links=False)
    parts, warning = [], None
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        with sheet._get_source() as source:
            parser = _Parser(source, sheet._shared_strings, data_only=True)
            text = _sheet(sheet, parser)
        parts.append(Part(markup.join([text, *_charts(sheet)]), f"sheet {sheet.title}"))
        if parser.lacks_results:
            warning = (
                f"Formulas on sheet {sheet.title} were saved without their results. "
                "Open it in a spreadsheet program and save it again."
            )
    return PartialReading(tuple(parts), warning=warning) if warning else Reading(tuple(parts))


def _sheet(sheet: Any, parser: Any) -> str:
    rows, bold_rows = _cells(sheet, parser)
    _fill_merged(rows, parser)
    hidden_columns = {
        column
        for entry in parser.column_dimensions.values()
        if _is_hidden(entry)
        for column in range(int(entry["min"]) - 1, min(int(entry["max"]), _LAST_COLUMN))
    }
    hidden_rows = {int(n) for n, entry in parser.row_dimensions.items() if _is_hidden(entry)}
    # Rows are numbered as they are seen, so that a hidden one leaves no gap.
    order = sorted(hidden_rows)
    seen = {n: n - bisect(order, n) for n in sorted(rows.keys() - hidden_rows)}
    shown = {
        place: [text for x, text in enumerate(rows.pop(n)) if x not in hidden_columns]
        for n, place in seen.items()
    }
    return sheets.to_markdown(shown, sheet.title, {seen[n] for n in bold_rows & seen.keys()})


def _charts(sheet: Any) -> list[str]:
    package = sheet.parent._archive
    drawings = list(_related(package, [sheet._worksheet_path], "drawing"))
    return [charts.chart(package.read(path)) for path in _related(package, drawings, "chart")]


def _is_hidden(dimension: dict[str, str]) -> bool:
    return dimension.get("hidden") in ("1", "true")


def _cells(sheet: Any, parser: Any) -> tuple[dict[int, Row], set[int]]:
    """The text of each row that has any, and the rows that are all in bold."""

    @cache
    def style(style_id: int) -> tuple[str, bool]:
        sample = ReadOnlyCell(sheet, 1, 1, None, style_id=style_id)
        return sample.number_format or "General", bool(sample.font.b)

    rows, bold_rows, count = {}, set(), 0
    for number, cells in parser.parse():
        if cells := [cell for cell in cells if cell["value"] is not None]:
            row = [""] * max(cell["column"] for cell in cells)
            count += len(row)
            limits.check_count(count, limits.MAX_CELLS, "cells")
            for cell in cells:
                code, _ = style(cell["style_id"] or 0)
                row[cell["column"] - 1] = _text(cell["value"], code, sheet.parent.epoch)
            rows[number] = row
            if all(style(cell["style_id"] or 0)[1] for cell in cells):
                bold_rows.add(number)
    return rows, bold_rows


def _text(value: Any, code: str, epoch: dt.datetime) -> str:
    if isinstance(value, str):
        return tables.cell(unescape(value))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return tables.cell(show(value, code, epoch))
    return str(value).removesuffix(" 00:00:00")  # A date that was stored as one, not as a number.


def _fill_merged(rows: dict[int, Row], parser: Any) -> None:
    width, last = max(map(len, rows.values()), default=0), max(rows, default=0)
    for area in parser.merged_cells.mergeCell if parser.merged_cells else ():
        text = "".join(rows.get(area.min_row, [])[area.min_col - 1 : area.min_col])
        right = min(area.max_col, width)
        for number in range(area.min_row, min(area.max_row, last) + 1) if text else ():
            if row := rows.get(number):
                row += [""] * (right - len(row))
                row[area.min_col - 1 : right] = [text] * (right - area.min_col + 1)


def _related(package: Any, paths: list[str], kind: str) -> Iterator[str]:
    for index in sorted(set(map(get_rels_path, paths)) & set(package.namelist())):
        links: Any = get_dependents(package, index)
        yield from sorted(link.target for link in links if link.Type.endswith(f"/{kind}"))
