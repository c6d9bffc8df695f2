"""Lists what a page draws, in order: its text objects, paths and pictures."""

import ctypes
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from pypdfium2 import PdfMatrix, raw

from ingest_jobs.readers.pdf.boxes import Box, Point, turn
from ingest_jobs.readers.pdf.geometry import Rule

THICKEST_RULE = 3.0
_MOST_SEGMENTS = 50_000  # A page with more is a drawing, and its lines rule no table.
_DEEPEST_FORM = 15

Colour = tuple[int, int, int]


@dataclass(slots=True, eq=False)
class Drawn:
    handle: Any
    kind: int  # One of PDFium's FPDF_PAGEOBJ constants.
    order: int
    box: Box
    filled: bool = False
    stroked: bool = False
    stroke_width: float = 0
    outlines: list[list[Point]] = field(default_factory=list)  # A path's straight stretches.

    @property
    def colour(self) -> Colour:
        red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
        raw.FPDFPageObj_GetFillColor(self.handle, red, green, blue, alpha)
        return red.value, green.value, blue.value


def objects(page: Any, turns: int) -> list[Drawn]:
    found: list[Drawn] = []
    segments = 0
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    handles = (raw.FPDFPage_GetObject(page, n) for n in range(raw.FPDFPage_CountObjects(page)))
    for handle, kind, outer in _flattened(handles, None, 0):
        raw.FPDFPageObj_GetBounds(handle, left, bottom, right, top)
        edges = left.value, bottom.value, right.value, top.value
        box = Box.turned(*(outer.on_rect(*edges) if outer else edges), turns=turns)
        found.append(drawn := Drawn(handle, kind, len(found), box))
        if kind == raw.FPDF_PAGEOBJ_PATH:
            matrix = _matrix(handle, outer)
            _add_paint(drawn, math.hypot(matrix.a, matrix.b))
            segments += raw.FPDFPath_CountSegments(handle)
            if segments <= _MOST_SEGMENTS:
                drawn.outlines = _outlines(handle, matrix, turns)
    for drawn in found if segments > _MOST_SEGMENTS else ():
        drawn.outlines = []
    return found


def _add_paint(path: Drawn, scale: float) -> None:
    fill, stroke, width = ctypes.c_int(), ctypes.c_int(), ctypes.c_float()
    raw.FPDFPath_GetDrawMode(path.handle, fill, stroke)
    path.filled, path.stroked = bool(fill.value), bool(stroke.value)
    if path.stroked:
        raw.FPDFPageObj_GetStrokeWidth(path.handle, width)
        path.stroke_width = width.value * scale


def _flattened(handles: Iterator[Any], outer: Any, depth: int) -> Iterator[tuple[Any, int, Any]]:
    """Each object, with its kind and the matrix of the forms that enclose it."""
    for handle in handles:
        if (kind := raw.FPDFPageObj_GetType(handle)) != raw.FPDF_PAGEOBJ_FORM:
            yield handle, kind, outer
        elif depth < _DEEPEST_FORM:
            count = raw.FPDFFormObj_CountObjects(handle)
            inner = [raw.FPDFFormObj_GetObject(handle, n) for n in range(count)]
            yield from _flattened(iter(inner), _matrix(handle, outer), depth + 1)


def _matrix(handle: Any, outer: Any) -> Any:
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, own)
    return PdfMatrix.from_raw(own).multiply(outer) if outer else PdfMatrix.from_raw(own)


def _outlines(path: Any, matrix: Any, turns: int) -> list[list[Point]]:
    outlines: list[list[Point]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not outlines or raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            outlines.append([])
        across, up = matrix.on_point(x.value, y.value)
        outlines[-1].append(turn(across, up, turns))
    return outlines


def rules(drawing: list[Drawn], page_top: float) -> tuple[tuple[Rule, ...], tuple[Rule, ...]]:
    """The horizontal lines and the vertical ones, measured from the top of the page."""
    across, down = [], []
    for (x0, y0), (x1, y1) in _edges(drawing):
        if abs(y1 - y0) < 1 < abs(x1 - x0):
            across.append(Rule(y0 - page_top, min(x0, x1), max(x0, x1)))
        elif abs(x1 - x0) < 1 < abs(y1 - y0):
            down.append(Rule(x0, min(y0, y1) - page_top, max(y0, y1) - page_top))
    return tuple(across), tuple(down)


def _edges(drawing: list[Drawn]) -> Iterator[tuple[Point, Point]]:
    """The straight strokes, and the sides of filled shapes that are thin enough to be lines."""
    for path in drawing:
        for points in (points for points in path.outlines if len(points) > 1):
            if path.stroked or Box.around(points).thickness <= THICKEST_RULE:
                yield from pairwise(points)
