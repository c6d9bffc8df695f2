"""Rectangles on a page, and an index that finds those that overlap another."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")
Point = tuple[float, float]

_STRIPS = 64


def turn(x: float, y: float, turns: int) -> Point:
    """From PDF's coordinates to those in which the text is upright, or back again."""
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turns]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @staticmethod
    def around(points: Sequence[Point]) -> "Box":
        xs, ys = zip(*points, strict=True)
        return Box(min(xs), min(ys), max(xs), max(ys))

    @staticmethod
    def turned(left: float, bottom: float, right: float, top: float, *, turns: int) -> "Box":
        """From a rectangle in PDF's coordinates."""
        (x0, y0), (x1, y1) = turn(left, bottom, turns), turn(right, top, turns)
        return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def thickness(self) -> float:
        return min(self.width, self.height)

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def corners(self) -> list[Point]:
        return [(self.left, self.top), (self.right, self.bottom)]

    @property
    def core(self) -> "Box":
        """Without its top and bottom fifths."""
        margin = self.height / 5
        return Box(self.left, self.top + margin, self.right, self.bottom - margin)

    def holds(self, point: Point) -> bool:
        return self.left <= point[0] <= self.right and self.top <= point[1] <= self.bottom

    def joined(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))


class BoxIndex(Generic[T]):
    """Values with boxes, filed by the horizontal strips of the page that they touch."""

    def __init__(self, page: Box) -> None:
        self._top, self._strip = page.top, max(1.0, page.height / _STRIPS)
        self._strips: dict[int, list[tuple[int, Box, T]]] = defaultdict(list)
        self._count = 0

    def add(self, box: Box, value: T) -> None:
        self._count += 1
        for strip in self._touched(box):
            self._strips[strip].append((self._count, box, value))

    def overlapping(self, box: Box) -> list[T]:
        """In the order in which they were added."""
        if not self._count:
            return []
        left, top, right, bottom = box
        found = {
            number: value
            for strip in self._touched(box)
            for number, other, value in self._strips[strip]
            if other[0] < right and other[2] > left and other[1] < bottom and other[3] > top
        }
        return [found[number] for number in sorted(found)]

    def at(self, point: Point) -> list[T]:
        return self.overlapping(Box(*point, *point))

    def _touched(self, box: Box) -> range:
        first, last = (box.top - self._top) / self._strip, (box.bottom - self._top) / self._strip
        if not 0 <= first <= last <= _STRIPS:  # What lies off the page goes with its edge.
            first, last = (min(max(0, place), _STRIPS) for place in (first, last))
        return range(int(first), int(last) + 1)
