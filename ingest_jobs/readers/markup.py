"""Writes Markdown in which a document's own characters stay text."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

# Only what could open markup is escaped, so that the Markdown stays readable. Each choice starts
# with a plain character, which lets the search skip ordinary text quickly.
_INLINE = re.compile(
    r"""\\ | ` | \*
    | _(?![^\W_]) | _(?<![^\W_]_)     # Between two letters, an underscore is inert.
    | \](?=[(\[:])
    | <(?=\S)
    | &(?=\#?\w{1,32};)
    | ~(?=~) | ~(?<=~~)
    | \{(?=[{%\#]) | \{(?<=\{\{) | %(?<=\{%) | \#(?<=\{\#)
    """,
    re.VERBOSE,
)
_BLOCK_START = re.compile(r"^(?:\d{1,9}(?=[.)](?:\s|$))|(?=[>=|:<]|\#+(?:\s|$)|[-+](?![\w$€£])))")
# Escapes and code are passed over. Any other bracket could end a link's label early.
_BRACKET = re.compile(r"\\.|`(`*).*?`\1|\[|\]")
_SCHEME = re.compile(r"\s*([^/?#:]*):")
_LINK_TARGET = re.compile(r"[\s()<>\\|`]")
HARD_BREAK = "  \n"
TICKED, UNTICKED = "☒", "☐"
UNFILLED = "⟦unfilled⟧"  # Stands where a site would fill in a variable.
MONOSPACE = re.compile(r"courier|consol|menlo|monaco|mono(?!type)|cmtt", re.IGNORECASE)  # Fonts.


def escape(text: str) -> str:
    """Escape text that stands inside a line."""
    return _INLINE.sub(lambda found: f"\\{found[0]}", text)


def shield(line: str) -> str:
    """Keep an escaped line from opening a heading, list, quote or table."""
    return f"{found[0]}\\{line[found.end() :]}" if (found := _BLOCK_START.match(line)) else line


def squeeze(text: str) -> str:
    return " ".join(text.split())


def paragraph(text: str) -> str:
    return shield(escape(squeeze(text)))


def lines(text: str) -> str:
    """A paragraph that keeps its line breaks."""
    return HARD_BREAK.join(filter(None, map(paragraph, text.split("\n"))))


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


def code(text: str) -> str:
    text = squeeze(text)
    ticks = "`" * (longest_ticks(text) + 1)
    pad = " " if "`" in text else ""
    return f"{ticks}{pad}{text}{pad}{ticks}" if text else ""


def quoted(markdown: str) -> str:
    return "\n".join(f"> {line}" if line else ">" for line in markdown.splitlines())


def panel(title: str, markdown: str) -> str:
    """A tab or a fold. A heading inside a quote holds only as far as the quote goes."""
    return quoted(join([f"###### {squeeze(title)}", markdown])) if title.strip() else markdown


def is_address(address: str) -> bool:
    """Whether it is for the web or for mail, or is relative to the document's own address."""
    scheme = _SCHEME.match(address)
    return scheme[1].lower() in ("http", "https", "mailto") if scheme else bool(address)


def link(label: str, address: str) -> str:
    """`label` is already Markdown, on one line. The spaces at its ends stay outside the link."""
    words = label.strip()
    if not words or not address.strip():
        return label
    safe = _BRACKET.sub(lambda found: found[0] if found[0][1:] else f"\\{found[0]}", words)
    target = _LINK_TARGET.sub(lambda found: quote(found[0], safe=""), address.strip())
    return label.replace(words, f"[{safe}]({target})", 1)


def raised(text: str) -> str:
    """Mark a superscript number or letter, so that 10 to the 3rd doesn't read as 103."""
    return f"^{text}" if re.match(r"[-−]?\d|[a-z]\s*$", text) else text


def hang(marker: str, block: str) -> str:
    """Put a list marker before a block, and indent the rest of the block to match."""
    return marker + re.sub(r"\n(?=.)", "\n" + " " * len(marker), block)


class Outline:
    """Writes list items that come one by one, each with its depth, as a nested list."""

    def __init__(self) -> None:
        self._open: list[tuple[float, str]] = []  # Each item's depth, and its content's margin.

    def __bool__(self) -> bool:
        return bool(self._open)

    def item(self, depth: float, label: str, markdown: str) -> str:
        """`label` is as the document shows it: "3.", "b)", or "" for a bullet."""
        self._open = [entry for entry in self._open if entry[0] < depth]
        margin = self._open[-1][1] if self._open else ""
        if number := re.fullmatch(r"([0-9]{1,9})[.)]?", label):
            marker = f"{margin}{number[1]}. "
        else:
            marker, markdown = f"{margin}- ", f"{paragraph(label)} {markdown}".lstrip()
        self._open.append((depth, " " * len(marker)))
        return hang(marker, markdown)

    def close(self) -> None:
        self._open = []
