"""Reads RTF as it looks with changes accepted, without comments or hidden text."""

from bisect import bisect
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from core.documents import Part, Reading
from ingest_jobs.readers import paragraphs, symbols
from ingest_jobs.readers.paragraphs import Cell, Content, Paragraph
from ingest_jobs.readers.rtf_text import CharacterFormat, pieces
from ingest_jobs.readers.runs import TextRun


class _EndedParagraph(NamedTuple):
    """A paragraph, or nothing if it is blank, with the control word that ended it."""

    contents: list[Content]
    end: str
    look: CharacterFormat


def read(data: bytes) -> Reading:
    contents: list[Content] = []
    for in_table, group in groupby(_paragraphs(data), key=_is_in_table):
        found = list(group)
        contents += _table(found) if in_table else [x for each in found for x in each.contents]
    return Reading((Part(paragraphs.document(contents)),))


def _is_in_table(paragraph: _EndedParagraph) -> bool:
    return paragraph.look.in_table or paragraph.end in ("cell", "row")


def _paragraphs(data: bytes) -> Iterator[_EndedParagraph]:
    found: list[tuple[str, CharacterFormat]] = []
    for text, look in pieces(data):
        if look.ends:
            yield _EndedParagraph(_paragraph(found), look.ends, look)
            found = []
        elif not look.unseen:
            found.append((symbols.translate(text, look.font), look))
    yield _EndedParagraph(_paragraph(found), "par", CharacterFormat())


def _paragraph(found: list[tuple[str, CharacterFormat]]) -> list[Content]:
    looks = [look for text, look in found if text.strip() and not look.is_label]
    if not looks:
        return []
    marker = "".join(text for text, look in found if look.is_label).strip()
    is_numbered = len(marker) > 1 or marker.isdigit()
    text = [TextRun(text, look.address, look.raised) for text, look in found if not look.is_label]
    paragraph = Paragraph(
        [TextRun(symbols.bullet(marker, "")), *text],
        heading=looks[0].outline_level + 2 if looks[0].outline_level < 9 else 0,
        label=marker if is_numbered else "" if marker else None,
        depth=looks[0].depth,
        bold=all(look.bold for look in looks),
    )
    return [paragraph]


def _table(found: list[_EndedParagraph]) -> list[Content]:
    rows: list[tuple[list[Cell], tuple[int, ...]]] = []
    cells: list[Cell] = [[]]
    for contents, end, look in found:
        cells[-1] += contents
        if end == "cell":
            cells.append([])
        elif end == "row":
            rows.append((cells, look.edges or tuple(range(2, 2 * len(cells), 2))))
            cells = [[]]
    # A merged cell is only a wider one, so each column takes the cell that lies over its middle.
    finest = max((edges for _, edges in rows), key=len, default=())
    middles = [(left + right) / 2 for left, right in pairwise([0, *finest])]
    grid = [[row[min(bisect(edges, x), len(row) - 1)] for x in middles] for row, edges in rows]
    return paragraphs.table(grid) + [content for cell in cells for content in cell]
