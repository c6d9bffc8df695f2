"""Finds the tables that have no grid, from text that lines up in columns."""

from collections.abc import Iterator
from itertools import pairwise

from ingest_jobs.readers import tables
from ingest_jobs.readers.pdf import geometry
from ingest_jobs.readers.pdf.geometry import Line, TextSpan

_WIDEST_GAP_EM = 4.0
_TIGHT_EM = 1.45  # Lines this close may be one wrapped cell.
_STAGGERED_EM = 0.85  # Lines this close are side by side, in cells that centre their text.

_Column = tuple[float, float]


def with_tables(lines: list[Line]) -> Iterator[TextSpan]:
    """One span for each line, and one stand-in for each table."""
    start = 0
    while start < len(lines):
        run, columns = _run(lines, start)
        full = sum(len(line) > 1 for line in run) + sum(map(_staggers, run, run[1:])) // 2
        is_code = all(span.mono for line in run for span in line)
        if len(columns) > 1 and full >= (2 if len(columns) > 2 else 3) and not is_code:
            first = run[0][0]
            rows = _rows(run, columns)
            yield TextSpan("", columns[0][0], columns[-1][1], first.y, first.size, table=rows)
            start += len(run)
        else:
            yield from _whole(lines[start])
            start += 1


def _whole(line: Line) -> Iterator[TextSpan]:
    yield from (span for span in line if span.table)
    if spans := [span for span in line if not span.table]:
        main = max(spans, key=lambda span: len(span.text))
        bold, mono = all(span.bold for span in spans), all(span.mono for span in spans)
        text = geometry.text_of(spans)
        yield TextSpan(text, spans[0].left, spans[-1].right, main.y, main.size, bold, mono)


def _run(lines: list[Line], start: int) -> tuple[list[Line], list[_Column]]:
    """The lines from `start` that keep to shared columns. The first may span them, as groups do."""
    run = [lines[start]]
    opens = len(run[0]) > 1 or any(_staggers(run[0], line) for line in lines[start + 1 : start + 2])
    if not opens or any(span.table for span in run[0]):
        return run, []
    columns = with_spans([], run[0])
    for line in (lines[index] for index in range(start + 1, len(lines))):
        if len(run) == 1 and len(line) > len(run[0]) and len(with_spans(columns, line)) < len(line):
            columns = []
        if _ends(run, line, columns):
            break
        run.append(line)
        columns = with_spans(columns, line)
    while len(run) > 1 and len(run[-1]) == 1 and not _wraps(run[-2], run[-1], columns):
        run.pop()
    return (run[:1], []) if _overhangs(run) else (run, columns)


def _ends(run: list[Line], line: Line, columns: list[_Column]) -> bool:
    """Whether a line is too far off, crosses the columns, or is the next heading or header."""
    if _gap(run[-1], line) > _WIDEST_GAP_EM or any(span.table for span in line):
        return True
    if any(len(_overlapped(span, columns)) > 1 for span in line):
        return True
    if len(line) == 1:
        return line[0].size > 1.15 * run[0][0].size
    is_header = all(span.bold and not tables.is_number(span.text) for span in line)
    shifts = len(with_spans(columns, line)) > len(columns) + 1 and len(run[-1]) > 1
    return len(run) > 1 and (shifts or (is_header and not run[-1][-1].bold))


def _staggers(above: Line, line: Line) -> bool:
    apart = above[0].left > line[0].right or line[0].left > above[0].right
    return apart and _gap(above, line) < _STAGGERED_EM


def _overhangs(run: list[Line]) -> bool:
    """The first line is no header: it has fewer cells than the next, and is wider than the rest."""
    right = max((line[-1].right for line in run[1:]), default=0.0)
    return len(run) > 1 and len(run[0]) < len(run[1]) and run[0][-1].left > right


def _gap(above: Line, line: Line) -> float:
    return (line[0].y - above[0].y) / line[0].size


def _wraps(above: Line, line: Line, columns: list[_Column]) -> bool:
    continues = line[0].left > columns[0][1] or line[0].text[0].islower()
    return _staggers(above, line) or (continues and _gap(above, line) <= _TIGHT_EM)


def _overlapped(span: TextSpan, columns: list[_Column]) -> list[int]:
    return [n for n, (left, right) in enumerate(columns) if span.left < right and span.right > left]


def with_spans(columns: list[_Column], line: Line) -> list[_Column]:
    """The columns, widened and joined to take in the spans of a line."""
    merged: list[_Column] = []
    for left, right in sorted([*columns, *((span.left, span.right) for span in line)]):
        if merged and left < merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], right)
        else:
            merged.append((left, right))
    return merged


def _rows(run: list[Line], columns: list[_Column]) -> list[tables.Row]:
    gaps = [_gap(above, line) for above, line in pairwise(run)]
    # Where rows are set apart by extra space, a line without it is a wrapped one.
    spaced = sum(gap > max(min(gaps), 1.0) * 1.2 for gap in gaps) > 1
    rows: list[list[str]] = []
    for line, gap in zip(run, [_WIDEST_GAP_EM, *gaps], strict=True):
        cells = [""] * len(columns)
        for span in line:
            for column in _overlapped(span, columns):
                cells[column] = f"{cells[column]} {span.text}".strip()
        if gap <= min(_TIGHT_EM, max(min(gaps), 1.0) * 1.2) and _continues(rows[-1], cells, spaced):
            rows[-1] = [
                geometry.unwrap(filter(None, pair)) for pair in zip(rows[-1], cells, strict=True)
            ]
        else:
            rows.append(cells)
    return _shifted([[tables.cell(text) for text in row] for row in rows])


def _continues(above: list[str], cells: list[str], spaced: bool) -> bool:
    pairs = [(old, new) for old, new in zip(above, cells, strict=True) if new]
    if any(old and tables.is_number(new) for old, new in pairs):
        return False
    if spaced and not above[0]:  # The row's name is set beside the middle or end of a tall cell.
        return True
    lower = all(new[0].islower() for _, new in pairs)
    if all(cells):
        return spaced and lower
    return spaced or lower or (not cells[0] and len(pairs) == 1)


def _shifted(rows: list[tables.Row]) -> list[tables.Row]:
    """Reunite a name set flush left with its numbers set flush right, which don't overlap it."""
    header, *body = rows
    for column in range(len(header) - 1):
        unused = header[column] and not any(row[column] for row in body)
        if unused and not header[column + 1]:
            header[column], header[column + 1] = "", header[column]
    return rows
