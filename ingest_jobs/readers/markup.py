"""Writes Markdown in which a document's own characters stay text."""

import re
from collections.abc import Iterable, Sequence

# Only what could open markup is escaped, so that the Markdown stays readable.
_INLINE = re.compile(
    r"""[\\`*]
    | _(?![^\W_]) | (?<![^\W_])_     # Between two letters, an underscore is inert.
    | \](?=[(\[:])
    | <(?=\S)
    | &(?=\#?\w{1,32};)
    | ~(?=~) | (?<=~)~
    | \{(?=[{%\#]) | (?<=\{)[{%\#]
    """,
    re.VERBOSE,
)
_BLOCK_START = re.compile(r"^(?:\d{1,9}(?=[.)](?:\s|$))|(?=[>=|:<]|\#+(?:\s|$)|[-+](?![\w$€£])))")
HARD_BREAK = "  \n"


def escape(text: str) -> str:
    """Escape text that stands inside a line."""
    return _INLINE.sub(r"\\\g<0>", text)


def shield(line: str) -> str:
    """Keep an escaped line from opening a heading, list, quote or table."""
    return _BLOCK_START.sub(r"\g<0>\\", line, count=1)


def squeeze(text: str) -> str:
    return " ".join(text.split())


def paragraph(text: str) -> str:
    return shield(escape(squeeze(text)))


def heading(level: int, text: str) -> str:
    line = re.sub(r"#$", r"\\#", escape(squeeze(text)))
    return f"{'#' * min(level, 6)} {line}" if line else ""


def fence(code: str, language: str = "") -> str:
    ticks = "`" * max(3, longest_ticks(code) + 1)
    return f"{ticks}{language}\n{code}\n{ticks}"


def longest_ticks(code: str) -> int:
    return max(map(len, re.findall(r"`+", code)), default=0)


def table(rows: Sequence[Sequence[str]]) -> str:
    """A pipe table whose header is the first row. Cells are already escaped, each on one line."""
    width = max(map(len, rows))
    lines = [_table_row(row, width) for row in rows]
    lines.insert(1, "|" + " --- |" * width)
    return "\n".join(lines)


def _table_row(cells: Sequence[str], width: int) -> str:
    padded = [cell.replace("|", "\\|") for cell in cells] + [""] * (width - len(cells))
    return f"| {' | '.join(padded)} |"


def join(blocks: Iterable[str]) -> str:
    return "\n\n".join(block for block in blocks if block)
