"""Finds the letters that leave no mark on the page: under a box, or the colour of their ground.

Geometry only picks the suspects. Whether a shape really hides them depends on its outline,
clipping and transparency, so the page is rendered with and without them, and compared.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pypdfium2 import raw

from ingest_jobs.readers.pdf.boxes import Box, BoxIndex, turn
from ingest_jobs.readers.pdf.drawing import THICKEST_RULE, Colour, Drawn
from ingest_jobs.readers.pdf.words import Letter

_WHITE = (255, 255, 255)
_FAINTEST = 12  # Of 255. A smaller difference in colour is not seen.
_PALEST_DARK = 160
_SCALE = 1.5
_MOST_PIXELS = 9_000_000


@dataclass(frozen=True)
class Cover:
    """A shape, a picture or an annotation that could hide text."""

    order: float
    opaque: bool = False  # A solid colour, for certain.
    colour: Colour | None = None
    is_scan: bool = False  # A picture of the whole page. The text under it is its transcript.


def suspects(drawing: list[Drawn], annotations: list[tuple[Box, Cover]], page: Box) -> list[Drawn]:
    covers = BoxIndex[Cover](page)
    for box, cover in [*_covers(drawing, page), *annotations]:
        covers.add(box, cover)
    texts = (each for each in drawing if each.kind == raw.FPDF_PAGEOBJ_TEXT and each.box.width)
    return [text for text in texts if _is_suspect(text, covers.overlapping(text.box.core))]


def _covers(drawing: list[Drawn], page: Box) -> Iterator[tuple[Box, Cover]]:
    for each in drawing:
        if each.kind == raw.FPDF_PAGEOBJ_TEXT or each.box.thickness <= THICKEST_RULE:
            continue
        if each.kind != raw.FPDF_PAGEOBJ_PATH:
            is_scan = each.box.width * each.box.height > page.width * page.height / 2
            yield each.box, Cover(each.order, is_scan=is_scan)
        elif each.filled:
            opaque = not raw.FPDFPageObj_HasTransparency(each.handle)
            yield each.box, Cover(each.order, opaque, each.colour)
        elif each.stroke_width > THICKEST_RULE:  # A marker pen.
            yield each.box, Cover(each.order)


def _is_suspect(text: Drawn, covers: list[Cover]) -> bool:
    above = [cover for cover in covers if cover.order > text.order]
    if not above:
        colour = text.colour
        grounds = [cover.colour for cover in covers] or [_WHITE]
        if not any(ground and math.dist(ground, colour) < _FAINTEST for ground in grounds[-3:]):
            return False
    is_invisible = (
        raw.FPDFTextObj_GetTextRenderMode(text.handle) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
    )
    if is_invisible or any(cover.is_scan for cover in above):  # A transcript never leaves a mark.
        return any(cover.opaque for cover in above)
    return True


@contextmanager
def switched_off(objects: list[Drawn]) -> Iterator[None]:
    """Meanwhile PDFium neither renders these objects nor reads their text."""
    for each in objects:
        raw.FPDFPageObj_SetIsActive(each.handle, False)
    yield
    for each in objects:
        raw.FPDFPageObj_SetIsActive(each.handle, True)


class Ink:
    """The pixels that some text objects change."""

    def __init__(self, page: Any, texts: list[Drawn], turns: int) -> None:
        from PIL import ImageChops

        scale = min(_SCALE, math.sqrt(_MOST_PIXELS / max(1.0, math.prod(page.get_size()))))
        whole = page.render(scale, may_draw_forms=False)
        with switched_off(texts):
            without = page.render(scale, may_draw_forms=False)
        self._changes = ImageChops.difference(whole.to_pil(), without.to_pil()).convert("L")
        self._ground = without.to_pil().convert("L")
        self._place = whole.get_posconv(page)
        self._owners = {bytes(text.handle) for text in texts}
        self._turns = turns

    def lacks(self, letter: Letter) -> bool:
        return letter.owner in self._owners and max(self._pixels(self._changes, letter)) < _FAINTEST

    def is_dark_at(self, letter: Letter) -> bool:
        return max(self._pixels(self._ground, letter)) < _PALEST_DARK

    def _pixels(self, image: Any, letter: Letter) -> bytes:
        # A careless box leaves the tips of the letters showing.
        box = letter.box.core if letter.text.isalnum() else letter.box
        area = Box.around([self._place.to_bitmap(*turn(*x, self._turns)) for x in box.corners])
        right, bottom = max(area.right, area.left + 1), max(area.bottom, area.top + 1)
        return bytes(image.crop((area.left, area.top, right, bottom)).tobytes())
