"""The layout of stored text, and its division into the units that can be quoted.

Blank lines part blocks. A paragraph is one line. A list has an item on each line, led by "- " or
its number and indented by its depth. A table has a row on each line, each cell led by its header:
"City: Oslo | Hotel cap: 210". A row's period and group come first, as cells with no header. Code
stands between ``` fences, or between `backticks` in a line. A "^" marks what is raised: "25^2".
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from core.text.english.words import ABBREVIATION

CELL_BREAK = " | "
FENCE = "```"
MARKER = re.compile(r" *(?:[-*+•]|\d{1,3}[.)]) +")

_CODE_OR_LINE = re.compile(r"(?P<code>^ *```[^`\n]*\n(?s:.*?)^ *``` *$)|^.*\S.*$", re.MULTILINE)
_SENTENCE_END = re.compile(r"[.!?][\"'”’)\]]*(?:\^\d+)?(?=\s+[\"'“‘(`\[]*[^\W_a-z])|[。！？]")

Kind = Literal["sentence", "item", "row", "code"]


@dataclass(frozen=True)
class Unit:
    """A sentence, a table row or a code block. An "item" is a sentence of a list item."""

    kind: Kind
    text: str  # Without its list marker.
    start: int
    end: int
    line: int  # Where its line starts, marker and indent included.


def units(text: str) -> list[Unit]:
    found = []
    for line in _CODE_OR_LINE.finditer(text):
        marker = MARKER.match(line[0])
        start = line.start() + (marker.end() if marker else len(line[0]) - len(line[0].lstrip()))
        kind: Kind = "item" if marker or line[0].startswith("  ") else "sentence"
        if line["code"] or is_row(line[0]):
            kind = "code" if line["code"] else "row"
            spans = [(start, line.end())]
        else:
            spans = list(_sentences(text, start, line.end()))
        found += [Unit(kind, text[a:b], a, b, line.start()) for a, b in spans]
    return found


def is_row(line: str) -> bool:
    """A pipe in a command, or in a step of a list, parts no cells."""
    return CELL_BREAK in re.sub(r"`[^`]*`", "", line) and not MARKER.match(line)


def _sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    stops = [
        stop.end()
        for stop in _SENTENCE_END.finditer(text, start, end)
        if not ABBREVIATION.search(text[max(start, stop.end() - 9) : stop.end()])
    ]
    for left, right in zip([start, *stops], [*stops, end], strict=True):
        if sentence := text[left:right].strip():
            at = text.index(sentence, left)
            yield at, at + len(sentence)
