"""Writes the paragraphs and tables of a word processor or a slide as Markdown."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ingest_jobs.readers import markup, runs, sheets, tables
from ingest_jobs.readers.runs import TextRun

_LONGEST_HEADING = 80


@dataclass(frozen=True)
class Paragraph:
    runs: Sequence[TextRun]
    heading: int = 0  # Its level; 0 for body text.
    label: str | None = None  # Its list number, or "" for a bullet.
    depth: int = 0
    bold: bool = False
    code: bool = False

    @property
    def text(self) -> str:
        return runs.plain(self.runs)

    @property
    def could_be_heading(self) -> bool:
        text = self.text.strip()
        return self.label is None and len(text) <= _LONGEST_HEADING and text[-1] not in ".!"


Content = Paragraph | str  # A string is finished Markdown, such as a table.
Cell = list[Content]


def document(contents: list[Content]) -> str:
    """Short bold lines are the headings of a document that has no real ones."""
    if not any(isinstance(each, Paragraph) and each.heading > 1 for each in contents):
        contents = [_bold_as_heading(each) for each in contents]
    return write(contents)


def _bold_as_heading(content: Content) -> Content:
    if not isinstance(content, Paragraph) or content.heading or content.code:
        return content
    return replace(content, heading=2) if content.bold and content.could_be_heading else content


def write(contents: Iterable[Content]) -> str:
    return markup.join(_blocks(contents))


def _blocks(contents: Iterable[Content]) -> Iterator[str]:
    outline = markup.Outline()
    for is_code, group in groupby(contents, key=_is_code):
        if is_code:
            yield markup.fence("\n".join(p.text for p in group if isinstance(p, Paragraph)))
            outline.close()
            continue
        for each in group:
            if isinstance(each, Paragraph) and each.label is not None and not each.heading:
                yield outline.item(each.depth, each.label, runs.lines(each.runs))
            else:
                outline.close()
                yield each if isinstance(each, str) else _prose(each)


def _is_code(content: Content) -> bool:
    if not isinstance(content, Paragraph):
        return False
    return content.code and not content.heading and content.label is None


def _prose(paragraph: Paragraph) -> str:
    if paragraph.heading:
        return markup.heading(paragraph.heading, f"{paragraph.label or ''} {paragraph.text}")
    return runs.lines(paragraph.runs)


def one_line(contents: Iterable[Content]) -> str:
    texts = (
        runs.cell([TextRun(f"{each.label or ''} "), *each.runs])
        if isinstance(each, Paragraph)
        else markup.squeeze(each.replace("| --- ", "").replace("\\|", "|"))
        for each in contents
    )
    return " ".join(texts)


def note(contents: Iterable[Content]) -> str:
    """A footnote, to follow the paragraph that refers to it."""
    return f"Note: {one_line(contents)}"


def table(grid: list[list[Cell]], header_rows: int = 0) -> list[Content]:
    """A merged cell is repeated in `grid`. `header_rows` is how many rows are marked as header."""
    if all(cell is row[0] for row in grid for cell in row):  # A frame around ordinary text.
        return [content for row in grid for cell in row[:1] for content in cell]
    rows = [[one_line(cell) for cell in row] for row in grid]
    bold = [[_is_bold(cell) for cell in row] for row in grid]
    labels = {row[0] for row, looks in zip(rows, bold, strict=True) if looks and looks[0]}
    arranged = tables.arrange(rows, header_rows or _bold_header_rows(bold[:2]))
    return [sheets.with_bold_groups(arranged, labels).markdown()]


def _is_bold(cell: Cell) -> bool:
    return bool(cell) and all(isinstance(each, Paragraph) and each.bold for each in cell)


def _bold_header_rows(bold: list[list[bool]]) -> int | None:
    if all(row == [True, False] for row in bold):  # Names down the side, values beside them.
        return 0
    return 1 if len(bold[0]) > 1 and all(bold[0][1:]) else None
