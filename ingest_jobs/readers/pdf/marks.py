"""Turns the bullets and check boxes that a page draws as shapes into characters."""

from itertools import pairwise

from ingest_jobs.readers import markup
from ingest_jobs.readers.pdf import geometry
from ingest_jobs.readers.pdf.boxes import Box
from ingest_jobs.readers.pdf.drawing import Drawn
from ingest_jobs.readers.pdf.geometry import TextSpan

_MOST_MARKS = 200  # A page with more holds a chart.
_TICKS = ("x", "X", "✓", "✔", "✗", "✘", "×", "√", "●", "•", "■")
_PALEST_SOLID = 200  # Of 255. Forms tint their empty boxes.

_Shape = tuple[Box, Drawn]


def with_marks(words: list[TextSpan], drawing: list[Drawn]) -> list[TextSpan]:
    small = [
        (Box.around([point for outline in path.outlines for point in outline]), path)
        for path in drawing
        if path.outlines and 2 < path.box.thickness <= max(path.box.width, path.box.height) < 25
    ]
    dots = [box for box, path in small if _is_dot(box, path)]
    words = words + _bullets(dots[:_MOST_MARKS], words)
    frames = [(box, path) for box, path in small if _is_frame(box, path)]
    return _with_boxes(words, frames, small) if 0 < len(frames) <= _MOST_MARKS else words


def _is_dot(box: Box, path: Drawn) -> bool:
    return sum(map(len, path.outlines)) > 5 and 2 < box.thickness <= max(box.width, box.height) < 6


def _is_frame(box: Box, path: Drawn) -> bool:
    """A square or a circle of the size of a check box."""
    is_square = 6 <= box.thickness <= 20 and abs(box.width - box.height) < 1.5
    points = [point for outline in path.outlines for point in outline]
    is_cross = [len(outline) for outline in path.outlines] == [2, 2]
    x, y = box.centre
    hugs = all(max(abs(px - x), abs(py - y)) > 0.35 * box.width for px, py in points)
    return is_square and len(points) > 3 and hugs and not is_cross


def _bullets(dots: list[Box], words: list[TextSpan]) -> list[TextSpan]:
    """Browsers draw bullets as shapes. One that stands just before a word becomes a character."""
    bullets = []
    for x, y in (dot.centre for dot in dots):
        beside = [word for word in words if 0 < word.y - y < 0.6 * word.size]
        near = [w for w in beside if w.right > x - w.size and w.left < x + 2 * w.size]
        if near and all(word.left > x for word in near):
            bullets.append(TextSpan("•", x - 2, x + 2, near[0].y, near[0].size))
    return bullets


def _with_boxes(words: list[TextSpan], frames: list[_Shape], small: list[_Shape]) -> list[TextSpan]:
    boxes: list[TextSpan] = []
    for frame, path in sorted(frames, key=lambda each: -each[0].width):
        near = [
            (box, other) for box, other in small if other is not path and frame.holds(box.centre)
        ]
        inside = [word for word in words if frame.holds(word.centre)]
        has_tick = any(_is_tick(box, other, frame) for box, other in near)
        # A solid square is a swatch in a legend, and a white one with no border is a patch.
        is_box = has_tick or (not _is_solid(path) and (path.stroked or bool(near)))
        is_known = any(frame.holds(box.centre) for box in boxes)
        if not is_box or is_known or any(word.text not in _TICKS for word in inside):
            continue
        if line := [w for w in words if abs(w.centre[1] - frame.centre[1]) < w.size / 2]:
            mark = markup.TICKED if has_tick or inside else markup.UNTICKED
            boxes.append(TextSpan(mark, frame.left, frame.right, line[0].y, line[0].size))
            words = [word for word in words if not frame.holds(word.centre)]
    return geometry.interleaved(words, boxes)


def _is_solid(path: Drawn) -> bool:
    return path.filled and min(path.colour) < _PALEST_SOLID


def _is_tick(box: Box, path: Drawn, frame: Box) -> bool:
    """A slanted stroke, or a dot well inside the frame."""
    if _is_frame(box, path) or _is_dot(box, path):
        return _is_solid(path) and box.width < 0.8 * frame.width
    steps = pairwise(point for outline in path.outlines for point in outline)
    return any(Box.around(step).thickness > 1.5 for step in steps)
