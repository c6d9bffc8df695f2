"""Text and ruling lines on a page. Lengths are in points, and y grows downwards."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ingest_jobs.readers import markup
from ingest_jobs.readers.pdf.boxes import Box, Point
from ingest_jobs.readers.symbols import MARKS
from ingest_jobs.readers.tables import Row

BULLETS = "•◦▪▫■●○‣⁃∙·➢➤►\ue000-\uf8ff"  # Symbol fonts put theirs in the private use area.
_LABEL = re.compile(
    rf"[-–*o{BULLETS}{MARKS}]|\(?(?:\d{{1,3}}|[a-zA-Z]|[ivx]{{2,4}})[.)]|\d+(?:\.\d+)+\.?"
)
_WIDEST_SPACE_EM = 0.9  # Column gutters start at about one em.
SOFT_HYPHEN = "\xad"
BLACKED_OUT = "█"


@dataclass(slots=True)
class TextSpan:
    """A word, or words that follow each other at ordinary spacing."""

    text: str
    left: float
    right: float
    y: float  # The baseline.
    size: float
    bold: bool = False
    mono: bool = False
    table: list[Row] | None = None  # Set on the stand-in that keeps a ruled table's place.
    after_cut: bool = False  # Only text that was left out parts it from the word before.

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, self.y - 0.3 * self.size

    @property
    def box(self) -> Box:
        return Box(self.left, self.y - 0.8 * self.size, self.right, self.y + 0.2 * self.size)


@dataclass(frozen=True, order=True)
class Rule:
    """A horizontal line at y = `at`, or a vertical one at x = `at`."""

    at: float
    start: float
    end: float


@dataclass(frozen=True)
class PageContent:
    words: list[TextSpan]
    height: float
    across: tuple[Rule, ...] = ()
    down: tuple[Rule, ...] = ()
    sideways: str = ""  # Text at right angles to the rest, such as the label of an axis.


Line = list[TextSpan]  # On one baseline, from left to right.


def lines(words: Iterable[TextSpan]) -> list[Line]:
    """Join words into spans, in the order that they were drawn, then sort those into lines."""
    return regroup(_joined(words))


def _joined(words: Iterable[TextSpan]) -> list[TextSpan]:
    spans: list[TextSpan] = []
    for word in words:
        if spans and _follows(spans[-1], word):
            spans[-1] = _extended(spans[-1], word)
        else:
            spans.append(word)
    return spans


def regroup(spans: Iterable[TextSpan]) -> list[Line]:
    rows: list[Line] = []
    for span in sorted(spans, key=lambda each: each.y):
        if rows and span.y - rows[-1][0].y <= 0.45 * max(span.size, rows[-1][0].size):
            rows[-1].append(span)
        else:
            rows.append([span])
    return [sorted(row, key=lambda each: each.left) for row in rows]


def interleaved(words: list[TextSpan], added: list[TextSpan]) -> list[TextSpan]:
    """Words that were added to a page later take their places in its lines."""
    return [word for line in regroup(words + added) for word in line] if added else words


def mended(line: Line) -> Line:
    """Join what only looks like cells: a list label and its text, or words drawn out of order."""
    first = line[0]
    if len(line) == 2 and _LABEL.fullmatch(first.text) and not line[1].table:
        return [replace(line[1], text=text_of(line), left=first.left)]
    return _joined(line)


def _follows(span: TextSpan, word: TextSpan) -> bool:
    em = max(span.size, word.size)
    beside = word.after_cut or -0.5 * em < word.left - span.right < _WIDEST_SPACE_EM * em
    return beside and abs(word.y - span.y) < 0.5 * em and not (span.table or word.table)


def _extended(span: TextSpan, word: TextSpan) -> TextSpan:
    touches = word.left - span.right < 0.1 * word.size and abs(word.y - span.y) > 0.15 * word.size
    text = (
        (markup.raised(word.text) if word.y < span.y else word.text) if touches else f" {word.text}"
    )
    main = word if len(word.text) > len(span.text) else span
    bold, mono = span.bold and word.bold, span.mono and word.mono
    return TextSpan(span.text + text, span.left, word.right, main.y, main.size, bold, mono)


def text_of(line: Line) -> str:
    return " ".join(span.text for span in line)


def unwrap(texts: Iterable[str]) -> str:
    """Join wrapped lines. A hyphen at a line's end is left soft, for the whole file to settle."""
    joined = ""
    for text in texts:
        glued = not joined or re.search(rf"(?:\w[-/]|{SOFT_HYPHEN}|[\u3000-\u9fff])$", joined[-2:])
        joined += text if glued else f" {text}"
    return joined
