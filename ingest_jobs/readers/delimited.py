"""Reads CSV and TSV, whichever separator they use."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from core.documents import Part, Reading
from core.errors import UnreadableError
from ingest_jobs.readers import limits, sheets, tables
from ingest_jobs.readers.text import decode

_SEPARATORS = "\t;|,"  # A tie goes to the earlier, since commas also occur in numbers and prose.
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_FENCED = re.compile(r"```\w*\n(.*\n)```\s*", re.DOTALL)
_SAMPLE_ROWS = 200


def read(data: bytes) -> Reading:
    csv.field_size_limit(limits.MAX_TEXT_BYTES)
    text = decode(data)
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    if hint := _EXCEL_HINT.match(text):
        text, separator = text[hint.end() :], hint[1]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _fit(text[:200_000], candidate))
    rows = {
        n: [tables.cell(field) for field in row] for n, row in enumerate(_rows(text, separator))
    }
    return Reading((Part(sheets.to_markdown(rows)),))


def _fit(text: str, separator: str) -> float:
    """The share of rows with one width. `csv.Sniffer` is misled by titles and decimal commas."""
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    widths = Counter(map(len, islice(filter(None, rows), _SAMPLE_ROWS)))
    most = max((count for width, count in widths.items() if width > 1), default=0)
    return most / max(1, widths.total())


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    # The extra line ends up inside the last field if a quotation mark is left open.
    reader = csv.reader(io.StringIO(text + "\n\0"), delimiter=separator, skipinitialspace=True)
    line = 1
    for row in reader:
        if row == ["\0"]:
            return
        if row and row[-1].endswith("\0"):
            raise UnreadableError(
                f"A quotation mark on line {line} is never closed. Close it or remove it."
            )
        line = reader.line_num + 1
        yield row
