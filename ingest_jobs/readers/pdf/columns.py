"""Puts a page's lines in reading order, one column after another."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from ingest_jobs.readers.pdf import geometry
from ingest_jobs.readers.pdf.geometry import Line, TextSpan

_SLACK = 3.0
_FEWEST_LINES = 3
_MOST_CANDIDATES = 5


def flows(lines: list[Line]) -> Iterator[list[Line]]:
    """Runs of lines that are each read from top to bottom."""
    for gutter in _gutters(lines):
        if parts := _parted(lines, gutter):
            for part in parts:
                yield from flows(part)
            return
    if lines:
        yield [geometry.mended(line) for line in lines]


def _parted(lines: list[Line], gutter: float) -> list[list[Line]]:
    """The full-width stretches and the columns between them; none if there are no columns."""
    parts: list[list[Line]] = [[]]
    for clear, group in groupby(lines, key=lambda line: _clears(line, gutter)):
        run = list(group)
        if clear and _is_columned(run, gutter):
            # Short lines above the second column's top still belong to the text before them.
            top = (
                next(n for n, line in enumerate(run) if line[-1].left > gutter) if parts[-1] else 0
            )
            parts[-1] += run[:top]
            parts += [*_sides(run[top:], gutter), []]
        else:
            parts[-1] += run
    return parts if len(parts) > 1 else []


def _is_prose(span: TextSpan) -> bool:
    return span.right - span.left > 8 * span.size and (" " in span.text or not span.text.isascii())


def _gutters(lines: list[Line]) -> list[float]:
    """Where a column may start: at the left edges that much prose shares."""
    spans = [span for line in lines for span in line]
    margin = min((span.left for span in spans), default=0.0)
    edges = Counter(
        round(s.left / 2) * 2 for s in spans if _is_prose(s) and s.left > margin + 8 * s.size
    )
    return sorted(edge - _SLACK for edge, _ in edges.most_common(_MOST_CANDIDATES))


def _clears(line: Line, gutter: float) -> bool:
    return not any(span.left < gutter < span.right for span in line)


def _is_columned(lines: list[Line], gutter: float) -> bool:
    """Unlike a table's cells, a column's lines fill its width and run on from one to the next."""
    left, right = _sides(lines, gutter)
    if len(left) < _FEWEST_LINES or not any(_is_prose(s) for line in right for s in line):
        return False
    width = gutter - min(line[0].left for line in left)
    texts = [
        geometry.text_of(line)
        for line in left
        if sum(span.right - span.left for span in line if _is_prose(span)) > 0.6 * width
    ]
    running_on = sum(text[0].isalpha() and not text[0].isupper() for text in texts)
    beside = [line for line in lines if line[0].left < gutter < line[-1].left]
    cells = sum(sum(not _is_prose(s) for s in line if s.left > gutter) > 1 for line in beside)
    fills = len(texts) >= max(_FEWEST_LINES, 0.35 * len(left))
    return fills and running_on >= 0.25 * len(texts) and (len(texts) > 8 or not cells)


def _sides(lines: list[Line], gutter: float) -> tuple[list[Line], list[Line]]:
    spans = [span for line in lines for span in line]
    left = geometry.regroup(span for span in spans if span.left < gutter)
    return left, geometry.regroup(span for span in spans if span.left >= gutter)
