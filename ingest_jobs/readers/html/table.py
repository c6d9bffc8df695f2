"""Reads the cells and the header of an HTML table."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborNode

from ingest_jobs.readers import tables


def number(node: LexborNode, attribute: str, default: int) -> int:
    digits = re.match(r"\s*([0-9]{1,6})", node.attrs.get(attribute) or "")
    return int(digits[1]) if digits else default


def _rows(table: LexborNode) -> list[list[LexborNode]]:
    rows = (row for group in table.iter() for row in group.iter() if row.tag == "tr")
    return [[cell for cell in row.iter() if cell.tag in ("td", "th")] for row in rows]


def is_layout(table: LexborNode) -> bool:
    """A table that only positions its content is read as the blocks that it holds."""
    rows = _rows(table)
    if table.attrs.get("role") == "presentation" or all(len(row) < 2 for row in rows):
        return True
    if any(cell.tag == "th" for cell in rows[0]):
        return False
    inner = "table, h1, h2, h3, pre"
    return any(cell.css_first(inner) is not None for row in rows for cell in row)


def read(node: LexborNode, cell_markdown: Callable[[LexborNode], str]) -> tables.Table:
    rows = [row for row in _rows(node) if row]
    cells = [
        [
            (
                cell_markdown(cell),
                number(cell, "rowspan", 1) or len(rows),
                number(cell, "colspan", 1) or 1,
            )
            for cell in row
        ]
        for row in rows
    ]
    table = tables.arrange(tables.spread(cells), _header_rows(rows))
    if all(len(set(row) - {""}) > 1 for row in table.body):
        return table
    # Bold tells a group's name from a row that merely lacks its values.
    bold = {texts[0][0] for row, texts in zip(rows, cells, strict=True) if _is_bold(row[0])}
    merged = {row[0][0] for row in cells if len(row) == 1 and row[0][2] > 1}
    for row in table.body:
        if row[0] in merged and len(set(row)) == 1:
            row[:] = [tables.bold(row[0]), *[""] * (len(row) - 1)]
        elif row[0] in bold:
            row[0] = tables.bold(row[0])
    return table


def _is_bold(cell: LexborNode) -> bool:
    strong = cell.css_first("b, strong")
    return cell.tag == "th" or (strong is not None and strong.text().strip() == cell.text().strip())


def _header_rows(rows: list[list[LexborNode]]) -> int | None:
    def is_header(row: list[LexborNode]) -> bool:
        group = row[0].parent and row[0].parent.parent
        in_head = group is not None and group.tag == "thead"
        return in_head or all(
            cell.tag == "th" for cell in row if cell is not row[0] or len(row) == 1
        )

    count = next((index for index, row in enumerate(rows) if not is_header(row)), len(rows))
    if count > 1 and len(rows[count - 1]) == 1 < len(rows[count - 2]):
        count -= 1  # That row names the first group.
    if count:
        return count if any(cell.text().strip() for row in rows[:count] for cell in row) else 0
    names_rows = all(_is_bold(row[0]) for row in rows[:2]) and not _is_bold(rows[0][-1])
    has_only_notes_below = all(len(row) == 1 for row in rows[1:])
    return 0 if names_rows or has_only_notes_below else None
