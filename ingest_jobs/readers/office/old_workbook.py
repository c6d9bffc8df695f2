"""Reads Excel 97-2003 workbooks: each visible sheet, with its values as they are shown."""

import io
from itertools import pairwise
from typing import Any

import xlrd
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from core.documents import Reading
from core.errors import UnreadableError
from ingest_jobs.readers import limits, spreadsheet
from ingest_jobs.readers.office import workbook
from ingest_jobs.readers.office.number_formats import show
from ingest_jobs.readers.spreadsheet import Font, Sheet, SheetCell

_LOCAL_DATES = {14: "yyyy-mm-dd", 22: "yyyy-mm-dd h:mm"}  # Excel shows them in the viewer's locale.
_SUPERSCRIPT = 1


def read(data: bytes) -> Reading:
    if data.startswith(b"PK"):  # A current workbook under the old suffix.
        return workbook.read(data)
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise UnreadableError(limits.LOCKED) from error
        if "Expected BOF" in str(error):  # Many programs export a web page or CSV under this name.
            raise UnreadableError(
                "It is not a real Excel file, whatever its name says. "
                "Open it in a spreadsheet program and save it as .xlsx."
            ) from error
        raise
    fonts = [
        Font(font.name, font.weight > 500, bool(font.struck_out), font.escapement == _SUPERSCRIPT)
        for font in book.font_list
    ]
    return spreadsheet.reading(
        None if source.visibility else _sheet(source, fonts) for source in book.sheets()
    )


def _sheet(source: Any, fonts: list[Font]) -> Sheet:
    sheet = Sheet(
        source.name,
        hidden_rows={number for number, row in source.rowinfo_map.items() if row.hidden},
        hidden_columns={number for number, column in source.colinfo_map.items() if column.hidden},
        merged=[(range(*area[:2]), range(*area[2:])) for area in source.merged_cells],
    )
    for row in range(source.nrows):
        columns = [column for column, value in enumerate(source.row_values(row)) if value != ""]
        if columns:
            sheet.add_row(row, [_cell(source, row, column, fonts) for column in columns])
    for link in source.hyperlink_list:
        if link.type == "url":
            area = range(link.frowx, link.lrowx + 1), range(link.fcolx, link.lcolx + 1)
            sheet.link(area, "#".join(filter(None, [link.url_or_path, link.textmark])))
    return sheet


def _cell(source: Any, row: int, column: int, fonts: list[Font]) -> SheetCell:
    cell = source.cell(row, column)
    style = source.book.xf_list[cell.xf_index]
    text = _text(cell, style.format_key, source.book)
    changes = source.rich_text_runlist_map.get((row, column), [])  # Where each font starts.
    stops = pairwise([(0, style.font_index), *changes, (len(text), 0)])
    pieces = ((text[start:end], fonts[font]) for (start, font), (end, _) in stops)
    return SheetCell(column, spreadsheet.cell_text(pieces), fonts[style.font_index].bold)


def _text(cell: Any, format_key: int, book: Any) -> str:
    match cell.ctype:
        case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
            code = _LOCAL_DATES.get(format_key) or book.format_map[format_key].format_str
            return show(
                cell.value, code or "General", MAC_EPOCH if book.datemode else WINDOWS_EPOCH
            )
        case xlrd.XL_CELL_BOOLEAN:
            return str(bool(cell.value)).upper()
        case xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
    return str(cell.value)
