"""Removes running headers, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator

from ingest_jobs.readers.pdf import geometry
from ingest_jobs.readers.pdf.geometry import Line

_MARGIN = 0.15  # Of the page's height.
_MOST_LINES = 3
_APART_EM = 1.8
_PAGE_NUMBER = re.compile(r"[-– ]*(?:page )?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?[-– ]*", re.I)

_Key = tuple[int, str, int | None]


def without_margins(pages: list[tuple[list[Line], float]], body_size: float) -> list[list[Line]]:
    """`pages` holds each page's lines and height."""
    counts = Counter(
        key
        for number, (lines, height) in enumerate(pages)
        for key in {key for line in _outer(lines, height) for key in _keys(line, number)}
    )
    enough = min(3, max(2, len(pages)))
    kept = []
    for number, (lines, height) in enumerate(pages):
        running = [
            line
            for line in _outer(lines, height)
            if max(span.size for span in line) <= 1.15 * body_size
            and (
                _PAGE_NUMBER.fullmatch(geometry.text_of(line))
                or any(counts[key] >= enough for key in _keys(line, number))
            )
        ]
        top = _count(lines, running)
        rest = lines[top:]
        kept.append(rest[: len(rest) - _count(rest[::-1], running)])
    return kept


def _outer(lines: list[Line], height: float) -> list[Line]:
    edges = lines[:_MOST_LINES] + lines[_MOST_LINES:][-_MOST_LINES:]
    in_margin = (line for line in edges if not _MARGIN < line[0].y / height < 1 - _MARGIN)
    return [line for line in in_margin if not any(span.table for span in line)]


def _keys(line: Line, page: int) -> Iterator[_Key]:
    """Equal for lines that repeat, or differ by one number that keeps step with the page."""
    text, place = geometry.text_of(line), round(line[0].y / 4)
    yield place, text, None
    for number in list(re.finditer(r"\d{1,6}", text))[:8]:
        yield place, text[: number.start()] + text[number.end() :], int(number[0]) - page


def _count(lines: list[Line], running: list[Line]) -> int:
    """How many lines to drop from this end: those that repeat and stand apart from the body."""
    count = 0
    for index, line in enumerate(lines):
        if not any(line is other for other in running):
            break
        inner = lines[index + 1] if index + 1 < len(lines) else None
        if inner is None:
            return index + 1 if index or _PAGE_NUMBER.fullmatch(geometry.text_of(line)) else 0
        gap = abs(inner[0].y - line[0].y) / line[0].size
        heads_table = 1 < len(line) == len(inner) and gap < 4
        if gap > _APART_EM and not heads_table:
            count = index + 1
    return count
