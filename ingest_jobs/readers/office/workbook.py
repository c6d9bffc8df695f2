"""Reads Excel workbooks: each visible sheet, with its values as they are shown."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

from lxml import etree
from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser

from core.documents import Reading
from ingest_jobs.readers import markup, spreadsheet, symbols, tables
from ingest_jobs.readers.office import archive, charts
from ingest_jobs.readers.office.number_formats import show
from ingest_jobs.readers.partial import with_warning
from ingest_jobs.readers.spreadsheet import LAST_COLUMN, Area, Font, Sheet, SheetCell

_FORMULA = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}f"


class _Parser(WorkSheetParser):
    """The streaming parser that openpyxl's sheets are built on.

    A read-only sheet hides merged cells and hidden rows, and a full one holds every cell's object.
    """

    lacks_results = False

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell = super().parse_cell(element)
        if (formula := element.findtext(_FORMULA)) is not None:
            self.lacks_results |= cell["value"] is None and element.get("t") != "str"
            cell["address"] = spreadsheet.formula_address(formula)
        return cell


def read(data: bytes) -> Reading:
    stream = archive.checked(data)
    book: Any = load_workbook(stream, read_only=True, keep_links=False, rich_text=True)
    unfinished: list[str] = []
    reading = spreadsheet.reading(
        _sheet(source, unfinished) if source.sheet_state == "visible" else None
        for source in book.worksheets
    )
    if not unfinished:
        return reading
    warning = (
        f"Formulas on sheet {unfinished[-1]} were saved without their results. "
        "Open it in a spreadsheet program and save it again."
    )
    return with_warning(reading, warning)


def _sheet(source: Any, unfinished: list[str]) -> Sheet:
    """Also adds the sheet's name to `unfinished` if a formula on it lacks its result."""
    sheet = Sheet(source.title)
    with source._get_source() as xml:
        parser: Any = _Parser(xml, source._shared_strings, data_only=True, rich_text=True)
        _add_cells(sheet, source, parser)
    unfinished += [sheet.name] if parser.lacks_results else []
    for entry in filter(_is_hidden, parser.column_dimensions.values()):
        last = min(int(entry["max"]), LAST_COLUMN)
        sheet.hidden_columns.update(range(int(entry["min"]) - 1, last))
    sheet.hidden_rows = {int(n) for n, entry in parser.row_dimensions.items() if _is_hidden(entry)}
    if parser.merged_cells:
        sheet.merged = [_area(merge.ref) for merge in parser.merged_cells.mergeCell]

    package = source.parent._archive
    related = _related(package, source._worksheet_path)
    addresses = related["hyperlink"]
    for link in parser.hyperlinks.hyperlink:
        if link.id in addresses:
            sheet.link(_area(link.ref), "#".join(filter(None, [addresses[link.id], link.location])))
    for path in related["vmlDrawing"].values():
        for row, cell in _check_boxes(package.read(path)):
            sheet.add_row(row, [cell])
    for drawing in related["drawing"].values():
        plots = _related(package, drawing)["chart"].values()
        sheet.charts += [charts.chart(package.read(path)) for path in sorted(plots)]
    return sheet


def _is_hidden(dimension: dict[str, str]) -> bool:
    return dimension.get("hidden") in ("1", "true")


def _area(reference: str) -> Area:
    left, top, right, bottom = range_boundaries(reference)
    rows = range(top or 1, (bottom or spreadsheet.LAST_ROW) + 1)
    return rows, range((left or 1) - 1, right or LAST_COLUMN)


def _add_cells(sheet: Sheet, source: Any, parser: Any) -> None:
    @cache
    def style(style_id: int) -> tuple[str, Font]:
        sample = ReadOnlyCell(source, 1, 1, None, style_id=style_id)
        return sample.number_format or "General", _font(sample.font, sample.font.name)

    def shown(cell: dict[str, Any]) -> SheetCell:
        code, font = style(cell["style_id"] or 0)
        text = _text(cell["value"], code, font, source.parent.epoch)
        if "address" in cell:
            text = markup.link(text, cell["address"])
        return SheetCell(cell["column"] - 1, text, font.bold)

    for number, cells in parser.parse():
        if filled := [shown(cell) for cell in cells if cell["value"] not in (None, "")]:
            sheet.add_row(number, filled)


def _font(font: Any, name: str | None) -> Font:
    return Font(name or "", bool(font.b), bool(font.strike), font.vertAlign == "superscript")


def _text(value: Any, code: str, font: Font, epoch: dt.datetime) -> str:
    if isinstance(value, list | tuple):  # Rich text, whose pieces may have fonts of their own.
        return spreadsheet.cell_text(
            (unescape(piece), font)
            if isinstance(piece, str)
            else (unescape(piece.text), _font(piece.font, piece.font.rFont))
            for piece in value
        )
    if font.struck:
        return ""
    if isinstance(value, str):
        return tables.cell(symbols.translate(unescape(value), font.name))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return tables.cell(show(value, code, epoch))
    return str(value).removesuffix(" 00:00:00")  # A date that was stored as one, not as a number.


def _check_boxes(vml: bytes) -> Iterator[tuple[int, SheetCell]]:
    """Check boxes and option buttons float over a sheet. Each goes to the cell at its middle."""
    root = etree.fromstring(vml, etree.XMLParser(recover=True, resolve_entities=False))
    for shape in root.iter("{*}shape"):
        settings = shape.find("{*}ClientData")
        if settings is None or settings.get("ObjectType") not in ("Checkbox", "Radio"):
            continue
        corners = [int(number) for number in settings.findtext("{*}Anchor", "").split(",")]
        box = markup.TICKED if settings.findtext("{*}Checked") == "1" else markup.UNTICKED
        label = "".join(str(t) for text in shape.iter("{*}textbox") for t in text.itertext())
        row = (corners[2] + corners[6]) // 2 + 1
        yield row, SheetCell(corners[0], tables.cell(f"{box} {label}"), bold=False)


def _related(package: Any, path: str) -> dict[str, dict[str, str]]:
    """What a file of the package refers to, by the kind of each target and then by its id."""
    index = get_rels_path(path)  # type: ignore[no-untyped-call]
    links: Any = get_dependents(package, index) if index in package.namelist() else ()
    targets: dict[str, dict[str, str]] = defaultdict(dict)
    for link in links:
        targets[link.Type.rpartition("/")[2]][link.id] = link.target
    return targets
