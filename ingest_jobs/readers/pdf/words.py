"""Gets a page's words from PDFium, each with its place and its font."""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import groupby, repeat
from typing import Any

from pypdfium2 import raw

from ingest_jobs.readers import markup, symbols
from ingest_jobs.readers.pdf.boxes import Box, Point, turn
from ingest_jobs.readers.pdf.geometry import SOFT_HYPHEN, TextSpan

_LINE_END_HYPHEN = "\x02"  # PDFium's mark, after which it starts no new line.
_WORD = re.compile(rf"[^\s{_LINE_END_HYPHEN}]+{_LINE_END_HYPHEN}?")
_DIGIT = re.compile(r"\d")
_SPELLING = {
    **dict.fromkeys([*range(32), *range(0xD800, 0xE000)], "\ufffd"),
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
    ord(_LINE_END_HYPHEN): SOFT_HYPHEN,
}
_BOLD = re.compile(r"bold|black|heavy|demi|medi\b|cmbx|sfbx", re.IGNORECASE)

ByTurns = dict[int, list[TextSpan]]  # Words, by how many quarter turns make them upright.


@dataclass(slots=True)
class _Style:
    font: str
    size: float
    bold: bool
    mono: bool
    turns: int | None  # Quarter turns; None for slanted text, which is a watermark.


@dataclass(frozen=True)
class Letter:
    text: str
    box: Box  # Around its ink.
    owner: bytes  # The pointer to its text object.


class PageText:
    """The text of the objects that are active on a page when this is made."""

    def __init__(self, page: Any) -> None:
        self._text_page = page.get_textpage()
        self._handle = self._text_page.raw
        count = self._text_page.count_chars()
        codes = map(raw.FPDFText_GetUnicode, repeat(self._handle), range(count))
        self._text = "".join([chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes])
        self._styles: dict[bytes, _Style] = {}
        # PDFium writes its answers into these.
        self._box, self._point = raw.FS_RECTF(), (ctypes.c_double(), ctypes.c_double())

    def rewrite(self, shown: Callable[[Letter], str], turns: int) -> None:
        """`shown` gives one character for each letter. A space leaves the letter out."""
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        text = list(self._text)
        for index in (index for index, letter in enumerate(text) if not letter.isspace()):
            raw.FPDFText_GetCharBox(self._handle, index, left, right, bottom, top)
            box = Box.turned(left.value, bottom.value, right.value, top.value, turns=turns)
            text[index] = shown(Letter(text[index], box, self._owner(index)))
        self._text = "".join(text)

    def words(self) -> ByTurns:
        words: ByTurns = defaultdict(list)
        for found in _WORD.finditer(self._text):
            style = self._style(found.start())
            if style.turns is not None:
                words[style.turns] += self._measure(found[0], found.start(), style, style.turns)
        return words

    def _measure(self, text: str, first: int, style: _Style, turns: int) -> list[TextSpan]:
        """Only the first and last letters are measured, since calls into PDFium are the cost."""
        last = first + len(text) - 1
        left, y = self._origin(first, turns)
        right = self._right(last, turns)
        if not 0 < right - left < (0.6 * len(text) + 0.3) * style.size:
            # Too wide for one word: PDFium runs the digits of neighbouring cells together.
            for cut in range(1, len(text)):
                gap = self._origin(first + cut, turns)[0] - self._right(first + cut - 1, turns)
                if gap > 0.5 * style.size or gap < -3 * style.size:
                    head = self._measure(text[:cut], first, style, turns)
                    return head + self._measure(text[cut:], first + cut, style, turns)
        if not text.isascii() or symbols.is_symbol_font(style.font):
            fonts = (self._style(index).font for index in range(first, last + 1))
            text = "".join(map(symbols.translate, text, fonts))
        if _DIGIT.search(text) and self._style(last) is not style:
            largest = max(range(first, last + 1), key=lambda index: self._style(index).size)
            style, y = self._style(largest), self._origin(largest, turns)[1]
            text = self._with_superscripts(text, first, y - 0.2 * style.size, turns)
        if not (text.isascii() and text.isalnum()):
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            text = text.translate(_SPELLING)
        return [
            TextSpan(
                text, min(left, right), max(left, right), y, style.size, style.bold, style.mono
            )
        ]

    def _with_superscripts(self, text: str, first: int, raised_y: float, turns: int) -> str:
        letters = enumerate(text, first)
        written = ""
        for is_raised, group in groupby(letters, lambda x: self._origin(x[0], turns)[1] < raised_y):
            piece = "".join(letter for _, letter in group)
            apart = " " if written[-1:].isdigit() and piece[0].isdigit() else ""
            written += markup.raised(piece) if is_raised else apart + piece
        return written

    def _right(self, index: int, turns: int) -> float:
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._handle, index, box)
        return float((box.right, box.top, -box.left, -box.bottom)[turns])

    def _origin(self, index: int, turns: int) -> Point:
        x, y = self._point
        raw.FPDFText_GetCharOrigin(self._handle, index, x, y)
        return turn(x.value, y.value, turns)

    def _owner(self, index: int) -> bytes:
        return bytes(raw.FPDFText_GetTextObject(self._handle, index))

    def _style(self, index: int) -> _Style:
        """Letters of one text object share one instance."""
        owner = self._owner(index)
        return self._styles.get(owner) or self._styles.setdefault(owner, self._read_style(index))

    def _read_style(self, index: int) -> _Style:
        matrix, name = raw.FS_MATRIX(), ctypes.create_string_buffer(256)
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        raw.FPDFText_GetFontInfo(self._handle, index, name, len(name), None)
        font = name.value.decode("latin-1")
        stated = raw.FPDFText_GetFontSize(self._handle, index)
        turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2) + (2 if stated < 0 else 0)
        size = max(1.0, abs(stated) * math.hypot(matrix.c, matrix.d))
        quarters = round(turns) % 4 if abs(turns - round(turns)) < 0.15 else None
        return _Style(font, size, *_is_bold_and_mono(font), quarters)


@cache
def _is_bold_and_mono(font: str) -> tuple[bool, bool]:
    return bool(_BOLD.search(font)), bool(markup.MONOSPACE.search(font))
