"""Puts the text boxes of a slide in reading order, with each column under its own heading."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from core.documents import Part
from ingest_jobs.readers import markup, paragraphs
from ingest_jobs.readers.notes import SpeakerNotes
from ingest_jobs.readers.paragraphs import Cell, Content, Paragraph

_SAME_ROW = 14  # Points, or half a centimetre: boxes this close in height are side by side.
_COLUMN_LEVEL = 3


@dataclass(frozen=True)
class Shape:
    """A text box, a table or a chart. Lengths are in points."""

    contents: list[Content]
    left: float
    top: float
    width: float
    height: float

    @property
    def lead(self) -> Paragraph | None:
        """The first paragraph, if it could head the rest."""
        first = self.contents[0]
        return first if isinstance(first, Paragraph) and first.could_be_heading else None

    @property
    def is_label(self) -> bool:
        return len(self.contents) == 1 and self.lead is not None

    @property
    def is_bold(self) -> bool:
        return isinstance(first := self.contents[0], Paragraph) and first.bold

    def shares_column(self, other: "Shape") -> bool:
        right = min(self.left + self.width, other.left + other.width)
        return right - max(self.left, other.left) > min(self.width, other.width) / 2


Band = list[Shape]  # Shapes at one height, from left to right.


def parts(number: int, title: str, shapes: Iterable[Shape], notes: list[Content]) -> Iterator[Part]:
    # A slide with no title still gets a heading, or its text would fall under the last slide's.
    heading = markup.heading(2, title) or f"## Slide {number}"
    body = list(_sections(_bands(shapes), heading))
    if body or title.strip():
        yield Part(markup.join([heading, *body]), f"slide {number}", number)
    if notes:
        opening = "### Notes" if body or title.strip() else f"{heading}: Notes"
        text = markup.join([opening, paragraphs.write(notes)])
        yield SpeakerNotes(text, f"slide {number}", number)


def _bands(shapes: Iterable[Shape]) -> list[Band]:
    bands: list[Band] = []
    for shape in sorted((each for each in shapes if each.contents), key=lambda each: each.top):
        if not bands or shape.top - bands[-1][0].top > _SAME_ROW:
            bands.append([])
        bands[-1].append(shape)
    return [sorted(band, key=lambda each: each.left) for band in bands]


def _sections(bands: list[Band], heading: str) -> Iterator[str]:
    """`heading` is the slide's. It is said again over text that follows columns."""
    in_column = False
    while bands:
        band, *bands = bands
        below = _under(band, bands)
        if columns := _headed_columns(band, below):
            yield from map(paragraphs.write, columns)
            bands, in_column = bands[len(below) :], True
            continue
        if in_column:
            yield heading
        in_column = False
        if grid := _grid(band, bands):
            yield paragraphs.write(paragraphs.table(grid))
            bands = bands[len(grid) - 1 :]
        else:
            yield from (paragraphs.write(shape.contents) for shape in band)


def _under(heads: Band, bands: list[Band]) -> list[Band]:
    """The bands that keep to the columns of `heads`, up to the next row of headings."""
    for count, band in enumerate(bands):
        keeps = all(sum(map(shape.shares_column, heads)) == 1 for shape in band)
        restarts = count > 0 and all(
            shape.lead and shape.is_bold == heads[0].is_bold for shape in band
        )
        if not keeps or (restarts and (heads[0].is_bold or len(band) > 1)):
            return bands[:count]
    return bands


def _headed_columns(heads: Band, below: list[Band]) -> list[list[Content]]:
    """Each column's heading and contents, or none unless the band holds a heading for each."""
    if len(heads) < 2 or any(a.shares_column(b) for a, b in pairwise(heads)):
        return []
    columns: list[list[Content]] = []
    for head in heads:
        shapes = [shape for band in below for shape in band if shape.shares_column(head)]
        body = head.contents[1:] + [content for shape in shapes for content in shape.contents]
        if not head.lead or not body or head.is_bold != heads[0].is_bold:
            return []
        if not _stands_out(head, body[0], shapes):
            return []
        columns.append([replace(head.lead, heading=_COLUMN_LEVEL), *body])
    return columns


def _stands_out(head: Shape, following: Content, shapes: list[Shape]) -> bool:
    if isinstance(following, str) or following.label is not None:
        return True
    if head.is_bold and not following.bold:
        return True
    return head.is_label and (not shapes[0].is_label or shapes[0].height > 1.5 * head.height)


def _grid(first: Band, bands: list[Band]) -> list[list[Cell]]:
    """Short labels in rows and columns are a table that was drawn by hand."""
    if not bands or len(first) < 2 or len(bands[0]) - len(first) not in (0, 1):
        return []
    columns = bands[0]  # The first row may lack its corner.
    rows: list[list[Cell]] = []
    for band in [first, *bands]:
        fits = all(s.is_label and sum(map(s.shares_column, columns)) == 1 for s in band)
        if len(band) < 2 or not fits:
            break
        rows.append([[s.contents[0] for s in band if s.shares_column(each)] for each in columns])
    return rows if len(rows) > 1 else []
