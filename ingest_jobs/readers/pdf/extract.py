"""Gets the words and ruling lines of a page from PDFium."""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from pypdfium2 import PdfMatrix, raw

from ingest_jobs.readers import markup
from ingest_jobs.readers.pdf.geometry import SOFT_HYPHEN, Page, Rule, Span

_LINE_END_HYPHEN = "\x02"  # PDFium's mark, after which it starts no new line.
_WORD = re.compile(rf"[^\s{_LINE_END_HYPHEN}]+{_LINE_END_HYPHEN}?")
_SPELLING = {
    **dict.fromkeys([*range(32), *range(0xD800, 0xE000)], "\ufffd"),
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
    ord(_LINE_END_HYPHEN): SOFT_HYPHEN,
}
_BOLD = re.compile(r"bold|black|heavy|demi|medi\b|cmbx|sfbx", re.IGNORECASE)
_THICKEST_RULE = 3.0
_MOST_BULLETS = 200
_MOST_SEGMENTS = 50_000  # A page with more is a drawing, and its lines rule no table.

_Point = tuple[float, float]


@dataclass(frozen=True)
class _Style:
    size: float
    bold: bool
    mono: bool
    turns: int | None  # Quarter turns; None for slanted text, which is a watermark.


def extract(page: Any) -> Page:
    """The page, turned so that most of its text runs from left to right."""
    by_turns = _words(page.get_textpage())
    turns = max(by_turns, key=lambda each: len(by_turns[each]), default=0)
    words = by_turns.pop(turns, [])
    left, bottom, right, top = page.get_bbox()
    first, last = sorted((_turn(left, bottom, turns)[1], _turn(right, top, turns)[1]))
    paths = list(_paths(page))
    if sum(raw.FPDFPath_CountSegments(path) for path, _ in paths) > _MOST_SEGMENTS:
        paths = []
    words += _bullets([_turn(*dot, turns) for dot in _dots(paths)], words)
    for word in words:
        word.y -= first
    across, down = [], []
    for edge in _edges(paths):
        (x0, y0), (x1, y1) = (_turn(*point, turns) for point in edge)
        if abs(y1 - y0) < 1 < abs(x1 - x0):
            across.append(Rule(y0 - first, min(x0, x1), max(x0, x1)))
        elif abs(x1 - x0) < 1 < abs(y1 - y0):
            down.append(Rule(x0, min(y0, y1) - first, max(y0, y1) - first))
    sideways = " ".join(word.text for others in by_turns.values() for word in others)
    return Page(words, last - first, tuple(across), tuple(down), sideways)


def image_share(page: Any) -> float:
    """How much of the page's area its images cover."""
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return float(area / max(1.0, math.prod(page.get_size())))


def _turn(x: float, y: float, turns: int) -> _Point:
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turns]


def _words(text_page: Any) -> dict[int, list[Span]]:
    handle = text_page.raw
    codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(text_page.count_chars()))
    text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
    styles: dict[int | None, _Style] = {}
    words: dict[int, list[Span]] = defaultdict(list)
    for found in _WORD.finditer(text):
        first = found.start()
        owner = ctypes.cast(raw.FPDFText_GetTextObject(handle, first), ctypes.c_void_p).value
        style = styles.get(owner) or styles.setdefault(owner, _style(handle, first))
        if style.turns is not None:
            words[style.turns] += _measure(handle, found[0], first, style, style.turns)
    return words


def _measure(handle: Any, text: str, first: int, style: _Style, turns: int) -> list[Span]:
    """Only the first and last letters are measured, since calls into PDFium are the cost."""
    left, y = _origin(handle, first, turns)
    right = _right(handle, first + len(text) - 1, turns)
    if not 0 < right - left < (0.6 * len(text) + 0.3) * style.size:
        # Too wide for one word: PDFium runs the digits of neighbouring cells together.
        for cut in range(1, len(text)):
            gap = _origin(handle, first + cut, turns)[0] - _right(handle, first + cut - 1, turns)
            if gap > 0.5 * style.size or gap < -3 * style.size:
                head = _measure(handle, text[:cut], first, style, turns)
                return head + _measure(handle, text[cut:], first + cut, style, turns)
    spelt = _spell(handle, text, first, y - 0.2 * style.size, turns)
    return [Span(spelt, min(left, right), max(left, right), y, style.size, style.bold, style.mono)]


def _right(handle: Any, index: int, turns: int) -> float:
    box = raw.FS_RECTF()
    raw.FPDFText_GetLooseCharBox(handle, index, box)
    return float((box.right, box.top, -box.left, -box.bottom)[turns])


def _spell(handle: Any, text: str, first: int, raised_y: float, turns: int) -> str:
    if text.isascii() and text.isalpha():
        return text
    end = len(text.rstrip(".,;:)"))
    start = end
    while start > 1 and text[start - 1].isdigit():
        if _origin(handle, first + start - 1, turns)[1] > raised_y:
            break
        start -= 1
    if start < end:
        text = text[:start] + markup.raised(text[start:])
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return whole.translate(_SPELLING)


def _origin(handle: Any, index: int, turns: int) -> _Point:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(handle, index, x, y)
    return _turn(x.value, y.value, turns)


def _style(handle: Any, index: int) -> _Style:
    matrix, name = raw.FS_MATRIX(), ctypes.create_string_buffer(256)
    raw.FPDFText_GetMatrix(handle, index, matrix)
    raw.FPDFText_GetFontInfo(handle, index, name, len(name), None)
    font = name.value.decode("latin-1")
    stated = raw.FPDFText_GetFontSize(handle, index)
    turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2) + (2 if stated < 0 else 0)
    return _Style(
        size=max(1.0, abs(stated) * math.hypot(matrix.c, matrix.d)),
        bold=bool(_BOLD.search(font)),
        mono=bool(markup.MONOSPACE.search(font)),
        turns=round(turns) % 4 if abs(turns - round(turns)) < 0.15 else None,
    )


def _dots(paths: list[tuple[Any, Any]]) -> Iterator[_Point]:
    """The centres of the shapes that are the size of a bullet."""
    for path, matrix in paths:
        if raw.FPDFPath_CountSegments(path) > 5 and (outlines := _outlines(path, matrix)):
            xs, ys = zip(*(point for outline in outlines for point in outline), strict=True)
            if all(2 < max(axis) - min(axis) < 6 for axis in (xs, ys)):
                yield sum(xs) / len(xs), sum(ys) / len(ys)


def _bullets(dots: list[_Point], words: list[Span]) -> list[Span]:
    """Browsers draw bullets as shapes. One that stands just before a word becomes a character."""
    bullets = []
    for x, y in dots[:_MOST_BULLETS]:
        beside = [word for word in words if 0 < word.y - y < 0.6 * word.size]
        near = [
            word for word in beside if word.right > x - word.size and word.left < x + 2 * word.size
        ]
        if near and all(word.left > x for word in near):
            bullets.append(Span("•", x - 2, x + 2, near[0].y, near[0].size))
    return bullets


def _edges(paths: list[tuple[Any, Any]]) -> Iterator[tuple[_Point, _Point]]:
    """The straight strokes, and the sides of filled shapes that are thin enough to be lines."""
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    for path, matrix in paths:
        raw.FPDFPath_GetDrawMode(path, fill, stroke)
        for points in _outlines(path, matrix):
            extent = min(max(axis) - min(axis) for axis in zip(*points, strict=True))
            if stroke.value or extent <= _THICKEST_RULE:
                yield from pairwise(points)


def _paths(page: Any) -> Iterator[tuple[Any, Any]]:
    nesting = [PdfMatrix()]  # The matrix of each form that encloses the current object.
    for item in page.get_objects([raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_FORM]):
        del nesting[item.level + 1 :]
        nesting.append(item.get_matrix().multiply(nesting[-1]))
        if item.type == raw.FPDF_PAGEOBJ_PATH:
            yield item.raw, nesting[-1]


def _outlines(path: Any, matrix: Any) -> list[list[_Point]]:
    outlines: list[list[_Point]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not outlines or raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            outlines.append([])
        outlines[-1].append(matrix.on_point(x.value, y.value))
    return outlines
