"""Write a table as lines that each stand alone: a row with its headers, group and period."""

import re
from collections import Counter
from collections.abc import Iterator, Set
from itertools import pairwise

from core.text.english.numbers import PERIOD, PERIOD_IN_TEXT, TOTAL
from core.text.layout import CELL_BREAK
from ingest_jobs import inline
from ingest_jobs.readers import markup, tables
from ingest_jobs.readers.tables import Row

_LONGEST_LABEL = 80
_LONGEST_HEADER = 500  # Every row repeats it, so a longer one would multiply the text.


def lines(rows: list[Row], bold: Set[str], above: str) -> Iterator[str]:
    """`rows` start with the header. `bold` has the first cells in bold, `above` the text before."""
    header, body = _split_header([rows[0], *filter(any, rows[1:])])
    if not body:
        yield CELL_BREAK.join(filter(None, header))
    header = [name[:_LONGEST_HEADER] for name in header]
    caption = [above.rstrip(":")] if _names_period(above) else []
    header, body = _periods_as_groups(header, body)
    groups = _group_rows(body, bold)
    body = body if groups else _filled_down(body)
    path: list[str] = []
    for index, row in enumerate(body):
        if index in groups:
            if index - 1 not in groups:  # Names in a run are a group and the groups inside it.
                end = next(n for n in range(index, len(body)) if n not in groups)
                names = [inline.plain(each[0]).rstrip(":") for each in body[index:end]]
                path = path[: -len(names)] + names
        elif markup.UNFILLED not in row[0]:
            cells = (
                (name, inline.without_unfilled(cell))
                for name, cell in zip(header, row, strict=True)
            )
            named = [f"{name}: {cell}" if name else cell for name, cell in cells if cell]
            labels = caption if _is_grand_total(body, index) else caption + path
            yield CELL_BREAK.join([*labels, *named]).replace(markup.UNFILLED, "…")


def _split_header(rows: list[Row]) -> tuple[Row, list[Row]]:
    """Markdown has one header row, so authors put the names under a period in the second."""
    header = [inline.plain(name) for name in rows[0]]
    has_spans = any(header[1:]) and (not all(header[1:]) or len(set(header)) < len(header))
    if has_spans and len(rows) > 2 and tables.continues_header([header, *rows[1:20]]):
        return tables.merge_header([header, [inline.plain(name) for name in rows[1]]]), rows[2:]
    return header, rows[1:]


def _names_period(text: str) -> bool:
    is_label = len(text) <= _LONGEST_LABEL and not re.search(r"[\n|]|\.$", text)
    return is_label and PERIOD_IN_TEXT.search(text) is not None


def _periods_as_groups(header: Row, body: list[Row]) -> tuple[Row, list[Row]]:
    """A header that comes again under another first cell, "2025" after "2026", opens a group."""
    names, blank = header[1:], [""] * (len(header) - 1)
    if not any(names) or not any(row[1:] == names and row[0] != header[0] for row in body):
        return header, body
    rows = [[row[0], *blank] if row[1:] == names else row for row in (header, *body)]
    return ["", *names], list(filter(any, rows))


def _group_rows(body: list[Row], bold: Set[str]) -> set[int]:
    """The rows that name the rows below them. A row that merely lacks its values names none."""
    last = max((n for n, row in enumerate(body) if not _is_lone(row)), default=0)
    lone = [n for n, row in enumerate(body[:last]) if _is_lone(row)]
    if not lone:
        return set()
    usual = {_look(row[0], bold) for row in body if not _is_lone(row) and not TOTAL.match(row[0])}
    marked = {n for n in lone if _look(body[n][0], bold) not in ("", *usual)}
    edges = [-1, *lone, len(body)]
    members = [[row[0] for row in body[a + 1 : b]] for a, b in pairwise(edges) if b - a > 1]
    is_regular = lone[0] == 0 and len(members) > 1 and all(len(names) > 1 for names in members)
    return set(lone) if is_regular or _repeat_across(members) else marked


def _is_lone(row: Row) -> bool:
    """Whether it holds one short text: in its first cell, or merged across."""
    name = row[0]
    if not name or len(row) < 2 or row[-1] not in ("", name):
        return False
    is_merged = len(set(row)) == 1 and (not tables.is_number(name) or PERIOD.fullmatch(name))
    is_short = len(inline.plain(name)) <= _LONGEST_LABEL and not name.endswith(".")
    return is_short and bool(is_merged or not any(row[1:]))


def _look(name: str, bold: Set[str]) -> str:
    """What may set a first cell apart from the others, if anything does."""
    if name in bold:
        return "bold"
    return "period" if PERIOD.fullmatch(name) else "colon" if name.endswith(":") else ""


def _repeat_across(groups: list[list[str]]) -> bool:
    """Whether the rows' names tell them apart inside each group, but mostly not across groups."""
    counts = Counter(name for names in groups for name in names)
    is_unique = all(len(set(names)) == len(names) for names in groups)
    return is_unique and sum(n for n in counts.values() if n > 1) * 2 >= counts.total()


def _filled_down(body: list[Row]) -> list[Row]:
    """A first column may give a period or a group once, and be blank beside its other rows."""
    starts = [n for n, row in enumerate(body) if row[0]]
    if len(starts) == len(body) or starts[:1] != [0] or len(body[0]) < 3:
        return body
    names = [body[n][0] for n in starts]
    members = [[row[1] for row in body[a:b]] for a, b in pairwise([*starts, len(body)])]
    is_sparse = 1 < len(names) <= len(body) / 2
    are_groups = is_sparse or all(map(PERIOD.fullmatch, names)) or _repeat_across(members)
    if not are_groups or len(set(names)) < len(names):
        return body
    filled = [body[0]]
    for index, row in enumerate(body[1:], 1):
        is_own = row[0] or _is_grand_total(body, index, column=1)
        filled.append(row if is_own else [filled[-1][0], *row[1:]])
    return filled


def _is_grand_total(body: list[Row], index: int, column: int = 0) -> bool:
    """A last row of totals belongs to no group, unless the other groups have one too."""
    name = body[index][column]
    is_total = index == len(body) - 1 and TOTAL.match(name) is not None
    return is_total and all(row[column] != name for row in body[:-1])
