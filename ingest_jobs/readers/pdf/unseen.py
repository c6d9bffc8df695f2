"""Leaves out the text that a reader of a page doesn't see, or sees withdrawn.

That is text under a box, text with a line through it, and text that other text was typed over.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from pypdfium2 import raw

from ingest_jobs.readers.pdf import covered, geometry
from ingest_jobs.readers.pdf.annotations import Annotations
from ingest_jobs.readers.pdf.boxes import Box, BoxIndex
from ingest_jobs.readers.pdf.drawing import THICKEST_RULE, Drawn
from ingest_jobs.readers.pdf.geometry import BLACKED_OUT, TextSpan
from ingest_jobs.readers.pdf.words import ByTurns, Letter, PageText

_THICKEST_STRIKE = 4.0
_LARGEST_TEXT = 72
_TOP_LAYER = 3


@dataclass
class _Phrase:
    """Text objects that were drawn one after another along a line."""

    box: Box
    objects: list[Drawn]
    layer: int = 0  # One more than that of the text that it lies on.


def seen_words(
    page: Any, every: ByTurns, drawing: list[Drawn], notes: Annotations, bounds: Box, turns: int
) -> ByTurns:
    """Those of `every` word that are seen, with what was typed into the annotations."""
    words = every[turns]
    suspects = covered.suspects(drawing, notes.covers, bounds)
    strikes = list(_strikes([*_flat_strokes(drawing), *notes.strokes], words))
    phrases = _phrases(drawing, bounds)
    top = max((phrase.layer for phrase in phrases), default=0)
    if not (suspects or strikes or top or notes.typed):
        return every

    ink = covered.Ink(page, suspects, turns) if suspects else None
    withdrawn = BoxIndex[Box](bounds)
    for box in strikes:
        withdrawn.add(box, box)

    def shown(letter: Letter) -> str:
        if withdrawn.at(letter.box.centre):
            return " "
        if ink is None or not ink.lacks(letter):
            return letter.text
        if not ink.is_dark_at(letter):
            return " "
        return "." if letter.text == "." else BLACKED_OUT  # The sentence still ends there.

    # PDFium mixes the letters of texts that overlap, so each layer is read alone, from the top.
    above = [_aligned(span, words) for span in notes.typed]
    seen: ByTurns = defaultdict(list, {turns: above})
    for layer in range(top, -1, -1):
        for span in (span for line in geometry.lines(above) for span in line):
            if any(map(str.isalnum, span.text)):  # A row of dashes replaces nothing.
                withdrawn.add(span.box, span.box)
        others = [each for phrase in phrases if phrase.layer != layer for each in phrase.objects]
        with covered.switched_off(others):
            text = PageText(page)
        text.rewrite(shown, turns)
        found = text.words()
        above = found.pop(turns, [])
        seen[turns] = geometry.interleaved(above, seen[turns])
        for other, sideways in found.items():
            seen[other] += sideways
    _mark_cuts(seen[turns], words, bounds)
    return seen


def _mark_cuts(seen: list[TextSpan], every: list[TextSpan], bounds: Box) -> None:
    """The hole that unseen text leaves in a sentence must not pass for a gap between columns."""
    spans = BoxIndex[TextSpan](bounds)
    for span in (span for line in geometry.lines(every) for span in line):
        spans.add(span.box, span)
    for before, word in pairwise(seen):
        if word.left - before.right > word.size / 2:
            word.after_cut = any(span.box.holds(before.centre) for span in spans.at(word.centre))


def _aligned(span: TextSpan, words: list[TextSpan]) -> TextSpan:
    """A field's text takes the baseline and the size of the nearest word on its line."""
    line = [word for word in words if abs(word.y - span.y) < 0.6 * word.size]
    nearest = min(line, key=lambda word: abs(word.left - span.left), default=span)
    return replace(span, y=nearest.y, size=nearest.size)


def _flat_strokes(drawing: list[Drawn]) -> set[Box]:
    paths = [each for each in drawing if each.outlines and each.stroke_width <= THICKEST_RULE]
    outlines = (Box.around(points) for path in paths for points in path.outlines if points[1:])
    boxes = [*outlines, *(path.box for path in paths)]
    return {box for box in boxes if box.height <= _THICKEST_STRIKE < box.width}


def _strikes(strokes: list[Box], words: list[TextSpan]) -> Iterator[Box]:
    """The stretches of text that a line runs through. A chart's grid line goes far beyond them."""
    words = sorted(words, key=lambda word: word.y) if strokes else []
    ys = [word.y for word in words]
    reach = min(_LARGEST_TEXT, max((word.size for word in words), default=0)) / 2
    for stroke in strokes:
        _, y = stroke.centre
        crossed = [
            word.box
            for word in words[bisect(ys, y) : bisect(ys, y + reach)]
            if 0.12 < (word.y - y) / word.size < 0.5
            and word.left < stroke.right
            and word.right > stroke.left
        ]
        if crossed:
            text = Box.around([corner for box in crossed for corner in box.corners])
            left, right = max(text.left, stroke.left), min(text.right, stroke.right)
            if right - left > 0.6 * stroke.width:
                yield Box(left, text.top, right, text.bottom)


def _phrases(drawing: list[Drawn], bounds: Box) -> list[_Phrase]:
    phrases: list[_Phrase] = []
    for text in (each for each in drawing if each.kind == raw.FPDF_PAGEOBJ_TEXT):
        if phrases and (not text.box.width or _continues(phrases[-1].box, text.box)):
            if text.box.width:  # A space has no bounds.
                phrases[-1].box = phrases[-1].box.joined(text.box)
            phrases[-1].objects.append(text)
        else:
            phrases.append(_Phrase(text.box, [text]))
    earlier = BoxIndex[_Phrase](bounds)
    for phrase in phrases:
        under = [x for x in earlier.overlapping(phrase.box) if _lies_on(phrase.box, x.box)]
        phrase.layer = max((x.layer + 1 for x in under), default=0)
        if phrase.layer < _TOP_LAYER:
            earlier.add(phrase.box, phrase)
    return phrases


def _continues(phrase: Box, box: Box) -> bool:
    height = max(phrase.height, box.height)
    beside = -0.4 * height < box.left - phrase.right < height
    return beside and box.top < phrase.bottom + 1 and box.bottom > phrase.top - 1


def _lies_on(upper: Box, lower: Box) -> bool:
    """A watermark is far larger than the text that it crosses, and neighbours barely touch."""
    shorter, taller = sorted((upper.height, lower.height))
    width = min(upper.right, lower.right) - max(upper.left, lower.left)
    height = min(upper.bottom, lower.bottom) - max(upper.top, lower.top)
    return taller < 2 * shorter and height > 0.6 * shorter and width > 0.4 * shorter
