"""Reads OpenDocument spreadsheets: each visible sheet, with its values as they are shown."""

import re
from collections.abc import Iterator

from lxml import etree
from lxml.etree import _Element as Element

from core.documents import Reading
from ingest_jobs.readers import markup, paragraphs, spreadsheet, tables
from ingest_jobs.readers.office.number_formats import SIGN
from ingest_jobs.readers.opendocument import package
from ingest_jobs.readers.opendocument.content import CELLS, ContentWalker
from ingest_jobs.readers.opendocument.package import OFFICE, TABLE, TEXT, StyleSheet, count
from ingest_jobs.readers.paragraphs import Paragraph
from ingest_jobs.readers.spreadsheet import LAST_COLUMN, LAST_ROW, Sheet, SheetCell

_STYLES, _SHEET, _COLUMN, _ROW = (
    f"{OFFICE}automatic-styles",
    *(f"{TABLE}{name}" for name in ("table", "table-column", "table-row")),
)
_DEFAULT_STYLE = f"{TABLE}default-cell-style-name"


def read(data: bytes) -> Reading:
    return spreadsheet.reading(_sheets(data))


def _sheets(data: bytes) -> Iterator[Sheet | None]:
    """Rows are parsed one by one, as a whole sheet's XML would take many times its memory."""
    content, styles = package.open_content(data)
    builder = _SheetBuilder(styles)
    tags = (_STYLES, _SHEET, _COLUMN, _ROW)
    events = etree.iterparse(content, tag=tags, resolve_entities=False)
    for _, element in events:
        if element.tag == _STYLES:
            styles.add(element)
        elif element.tag == _COLUMN:
            builder.add_column(element)
        elif element.tag == _ROW:
            builder.add_row(element)
            element.clear()
        else:
            builder.sheet.name = element.get(f"{TABLE}name", "")
            is_hidden = styles.look(element.get(f"{TABLE}style-name")).get("display") == "false"
            yield None if is_hidden else builder.sheet
            builder = _SheetBuilder(styles)
    if events.root.find(f"{OFFICE}body/{OFFICE}spreadsheet") is None:
        raise ValueError("The file is another kind of OpenDocument.")


class _SheetBuilder:
    def __init__(self, styles: StyleSheet) -> None:
        self.sheet = Sheet("")
        self._styles = styles
        self._walker = ContentWalker(styles)
        self._column_styles: list[str | None] = []
        self._next_row = 0

    def add_column(self, element: Element) -> None:
        first = len(self._column_styles)
        repeats = count(element, f"{TABLE}number-columns-repeated", LAST_COLUMN - first)
        self._column_styles += [element.get(_DEFAULT_STYLE)] * repeats
        if _is_hidden(element):
            self.sheet.hidden_columns.update(range(first, first + repeats))

    def add_row(self, element: Element) -> None:
        first = self._next_row
        self._next_row += count(element, f"{TABLE}number-rows-repeated", LAST_ROW - first)
        if _is_hidden(element):
            self.sheet.hidden_rows.update(range(first, self._next_row))
        if cells := list(self._cells(element, first)):
            for number in range(first, self._next_row):
                self.sheet.add_row(number, cells)

    def _cells(self, row: Element, number: int) -> Iterator[SheetCell]:
        end = 0
        for cell in row.iterchildren(*CELLS):
            start, end = end, end + count(cell, f"{TABLE}number-columns-repeated", LAST_COLUMN)
            if cell.tag != CELLS[0] or not (len(cell) or cell.get(f"{OFFICE}value")):
                continue
            height = count(cell, f"{TABLE}number-rows-spanned", LAST_ROW)
            width = count(cell, f"{TABLE}number-columns-spanned", LAST_COLUMN)
            if height * width > 1:
                area = range(number, number + height), range(start, start + width)
                self.sheet.merged.append(area)
            stated = cell.get(f"{TABLE}style-name") or row.get(_DEFAULT_STYLE)
            for column in range(start, end):
                style = stated or next(iter(self._column_styles[column : column + 1]), None)
                yield self._cell(cell, column, style)

    def _cell(self, cell: Element, column: int, style: str | None) -> SheetCell:
        contents = list(self._walker.contents(cell, self._styles.look(style)))
        text, value = paragraphs.one_line(contents), cell.get(f"{OFFICE}value", "")
        if not contents and cell.find(f"{TEXT}p") is None:  # Programs may write the value alone.
            text = tables.cell(value)
        if value.startswith("-") and re.search("[1-9]", text) and not SIGN.search(text):
            text = f"-{text}"  # The format shows the sign by colour alone.
        text = markup.link(text, spreadsheet.formula_address(cell.get(f"{TABLE}formula", "")))
        return SheetCell(column, text, all(isinstance(x, Paragraph) and x.bold for x in contents))


def _is_hidden(element: Element) -> bool:
    return element.get(f"{TABLE}visibility", "visible") != "visible"
