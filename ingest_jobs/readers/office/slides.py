"""Reads PowerPoint decks: each slide that is shown, with its tables, charts and notes."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER

from core.documents import Part, Reading
from ingest_jobs.readers import limits, markup, tables
from ingest_jobs.readers.notes import SpeakerNotes
from ingest_jobs.readers.office import archive, charts

_FURNITURE = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)
_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
_ROW_EMU = 180_000  # Half a centimetre: shapes this close in height are read left to right.


def read(data: bytes) -> Reading:
    slides = Presentation(archive.checked(data)).slides
    limits.check_count(len(slides), limits.MAX_PAGES, "slides")
    return Reading(
        tuple(
            part
            for number, slide in enumerate(slides, 1)
            if slide.element.get("show") not in ("0", "false")
            for part in _slide(slide, number)
        )
    )


def _slide(slide: Any, number: int) -> Iterator[Part]:
    title = slide.shapes.title
    heading = markup.heading(2, title.text_frame.text) if title is not None else ""
    blocks = list(_shapes([shape for shape in slide.shapes if shape != title]))
    notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    if not heading and any(blocks):  # Or its text would fall under the last slide's title.
        heading = f"## Slide {number}"
    yield Part(markup.join([heading, *blocks]), f"slide {number}", number)
    if notes is not None and (text := _text(notes, bulleted=False)):
        opening = "### Notes" if heading else f"## Slide {number}: Notes"
        yield SpeakerNotes(markup.join([opening, text]), f"slide {number}", number)


def _shapes(shapes: list[Any]) -> Iterator[str]:
    for shape in sorted(shapes, key=lambda each: ((each.top or 0) // _ROW_EMU, each.left or 0)):
        role = shape.placeholder_format.type if shape.is_placeholder else None
        hidden = shape.element.find("*/{*}cNvPr").get("hidden") in ("1", "true")
        if hidden or role in _FURNITURE:
            continue
        if hasattr(shape, "shapes"):
            yield from _shapes(list(shape.shapes))
        elif shape.has_text_frame:
            yield _text(shape.text_frame, bulleted=role in _BULLETED)
        elif getattr(shape, "has_table", False):
            yield _table(shape.table)
        elif getattr(shape, "has_chart", False):
            yield charts.chart(shape.chart.part.blob)
        elif (diagram := shape.element.find(".//{*}relIds")) is not None:
            yield charts.diagram(shape.part.related_part(diagram.get(f"{charts.RELATION}dm")).blob)


def _text(frame: Any, *, bulleted: bool) -> str:
    blocks = []
    outline = markup.Outline()
    counts: Counter[int] = Counter()
    for paragraph in frame.paragraphs:
        element, level = paragraph._p, paragraph.level
        if not (text := _paragraph(element)):
            continue
        counts = Counter({depth: count for depth, count in counts.items() if depth <= level})
        if (numbering := element.find("{*}pPr/{*}buAutoNum")) is not None:
            label = str(int(numbering.get("startAt", "1")) + counts[level])
            counts[level] += 1
            blocks.append(outline.item(level, label, text))
            continue
        del counts[level]
        unmarked = element.find("{*}pPr/{*}buNone") is not None
        if (bulleted and not unmarked) or element.find("{*}pPr/{*}buChar") is not None:
            blocks.append(outline.item(level, "", text))
        else:
            outline.close()
            blocks.append(text)
    return markup.join(blocks)


def _paragraph(element: Any) -> str:
    pieces = []
    for run in element.iterchildren("{*}r", "{*}fld", "{*}br"):
        style = {} if (found := run.find("{*}rPr")) is None else found.attrib
        text = "\n" if run.tag.endswith("}br") else run.findtext("{*}t") or ""
        if style.get("strike", "noStrike") == "noStrike":
            pieces.append(
                markup.raised(text) if style.get("baseline", "0")[0] not in "0-" else text
            )
    return markup.lines("".join(pieces))


def _table(table: Any) -> str:
    rows = [
        [markup.squeeze(_text(cell.text_frame, bulleted=False)) for cell in row.cells]
        for row in table.rows
    ]
    for top, row in enumerate(table.rows):
        for left, cell in enumerate(row.cells):
            for covered in rows[top : top + cell.span_height] if cell.is_merge_origin else ():
                covered[left : left + cell.span_width] = [rows[top][left]] * cell.span_width
    return tables.arrange(rows).markdown()
