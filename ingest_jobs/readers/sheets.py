"""Tells apart the tables, titles and notes that share one sheet."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from itertools import groupby

from ingest_jobs.readers import limits, markup, tables
from ingest_jobs.readers.tables import Row

_LONGEST_TITLE = 100


@dataclass
class _Region:
    """Rows that belong together, each as wide as the sheet and blank outside the block."""

    rows: dict[int, Row]  # By row number.

    @property
    def records(self) -> list[int]:
        return [number for number, row in self.rows.items() if not tables.is_label(row)]

    @property
    def columns(self) -> list[int]:
        width = len(next(iter(self.rows.values())))
        return [x for x in range(width) if any(row[x] for row in self.rows.values())]


def to_markdown(rows: dict[int, Row], name: str = "", bold_rows: Set[int] = frozenset()) -> str:
    """`rows` are keyed by number, in order; a gap in the numbers is a run of empty rows."""
    rows = {number: row for number, row in rows.items() if any(row)}
    width = max(map(len, rows.values()), default=0)
    limits.check_count(width * len(rows), limits.MAX_CELLS, "cells")
    for row in rows.values():
        row += [""] * (width - len(row))
    bold_labels = {text for number in bold_rows & rows.keys() for text in rows[number]}
    written = []
    last_heading = ""
    for block in _rejoined(_blocks(rows), bold_rows):
        marked = 1 if block.records[:1] and block.records[0] in bold_rows else None
        labels = list(block.rows).index(block.records[0]) if marked else 0
        table = tables.arrange(list(block.rows.values()), marked and marked + labels)
        names = [tables.cell(name)]
        if table.body and table.titles and len(table.titles[0]) <= _LONGEST_TITLE:
            names.append(table.titles[0])
            table = replace(table, titles=table.titles[1:])
        table = with_bold_groups(table, bold_labels)
        heading = ": ".join(dict.fromkeys(filter(None, names)))
        written += [f"## {heading}" if heading not in ("", last_heading) else "", table.markdown()]
        last_heading = heading
    return markup.join(written)


def with_bold_groups(table: tables.Table, bold: Set[str]) -> tables.Table:
    """Mark the rows that hold only a bold label, which names the group of rows below it."""
    body = [
        [tables.bold(row[0]), *row[1:]] if row[0] in bold and not any(row[1:]) else row
        for row in table.body
    ]
    return replace(table, body=body)


def _blocks(rows: dict[int, Row]) -> Iterator[_Region]:
    """Cut at empty rows, then at empty columns that part two tables, and so on."""
    for _, run in groupby(enumerate(rows), key=lambda pair: pair[1] - pair[0]):
        band = _Region({number: rows[number] for _, number in run})
        if sides := _side_by_side(band):
            for side in sides:
                yield from _blocks(side.rows)
        else:
            yield band


def _side_by_side(band: _Region) -> tuple[_Region, _Region] | None:
    """An empty column may be mere spacing, unless the sides differ in height or repeat a name."""
    columns = band.columns
    for index in range(2, len(columns) - 1):
        if columns[index] - columns[index - 1] == 1:
            continue
        left, right = _cut(band, columns[index])
        a, b = left.records, right.records
        if len(a) < 2 or len(b) < 2:
            continue
        repeats = (set(left.rows[a[0]]) & set(right.rows[b[0]])) - {""}
        shorter = min(a, b, key=len)
        ends_early = a[-1] != b[-1] and len(shorter) == shorter[-1] - shorter[0] + 1
        if a[0] != b[0] or ends_early or repeats:
            return left, right
    return None


def _cut(band: _Region, at: int) -> tuple[_Region, _Region]:
    rows = band.rows.items()
    left = {n: row[:at] + [""] * (len(row) - at) for n, row in rows if any(row[:at])}
    right = {n: [""] * at + row[at:] for n, row in rows if any(row[at:])}
    return _Region(left), _Region(right)


def _rejoined(blocks: Iterator[_Region], bold_rows: Set[int]) -> Iterator[_Region]:
    """Put titles with the table below them, and mend a table that an empty row interrupts."""
    current = None
    sample: list[Row] = []  # The first records of the current table.
    labels: dict[int, Row] = {}
    for block in blocks:
        if not (records := block.records):
            labels |= block.rows
            continue
        rows = [block.rows[number] for number in records[:20]]
        adjoins = current is not None and records[0] - next(reversed(current.rows)) == 2
        bold = records[0] in bold_rows and len(records) > 1
        fresh = current is None or bold or any(n in current.rows for n in block.rows)
        if current and not fresh and _continues(sample, rows, adjoins=adjoins):
            current.rows |= labels | block.rows
            sample = (sample + rows)[:20]
        else:
            yield from [current] if current else []
            current, sample = _Region(labels | block.rows), rows
        labels = {}
    yield from [current] if current else []
    yield from [_Region(labels)] if labels else []


def _continues(above: list[Row], rows: list[Row], *, adjoins: bool) -> bool:
    first = rows[0]
    named = [any(column) for column in zip(*above, strict=True)]
    if first == above[0] or any(text and not name for text, name in zip(first, named, strict=True)):
        return False
    if any(tables.is_number(text) for row in above[1:] for text in row):
        return tables.holds_values(first, above[1:])
    if len(above) == 1 and tables.holds_values(first, rows):
        return True
    is_header = tables.names_numbers(first, rows[1:])
    return adjoins and not is_header and tables.filled(first) * 2 > sum(named)
