"""Reads PowerPoint decks: each slide that is shown, with its tables, charts and notes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER

from core.documents import Part, Reading
from ingest_jobs.readers import limits, omissions, paragraphs, slide_layout, symbols
from ingest_jobs.readers.office import archive, charts
from ingest_jobs.readers.paragraphs import Content, Paragraph
from ingest_jobs.readers.runs import TextRun
from ingest_jobs.readers.slide_layout import Shape

_FURNITURE = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)
_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
_EMU_PER_POINT = 12_700
_ON = ("1", "true")


def read(data: bytes) -> Reading:
    slides = Presentation(archive.checked(data)).slides
    limits.check_count(len(slides), limits.MAX_PAGES, "slides")
    shown = {n: s for n, s in enumerate(slides, 1) if s.element.get("show", "1") in _ON}
    return Reading(
        tuple(part for number, slide in shown.items() for part in _slide(slide, number)),
        left_out=omissions.counted({"hidden slide": len(slides) - len(shown)}),
    )


def _slide(slide: Any, number: int) -> Iterator[Part]:
    title = slide.shapes.title
    heading = _paragraphs(title.text_frame) if title is not None and _is_shown(title) else ()
    notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    return slide_layout.parts(
        number,
        " ".join(paragraph.text for paragraph in heading),
        _shapes(shape for shape in slide.shapes if shape != title),
        [] if notes is None else list(_paragraphs(notes)),
    )


def _is_shown(shape: Any) -> bool:
    return shape.element.find("*/{*}cNvPr").get("hidden") not in _ON


def _shapes(shapes: Iterable[Any]) -> Iterator[Shape]:
    for shape in filter(_is_shown, shapes):
        if hasattr(shape, "shapes"):
            yield from _ungrouped(shape)
        elif contents := _contents(shape):
            lengths = (shape.left, shape.top, shape.width, shape.height)
            yield Shape(contents, *((length or 0) / _EMU_PER_POINT for length in lengths))


def _ungrouped(group: Any) -> Iterator[Shape]:
    """A group places its members by coordinates of its own."""
    frame = group.element.grpSpPr.xfrm
    if frame is None or frame.chOff is None or frame.chExt is None:
        yield from _shapes(group.shapes)
        return
    across, down = frame.cx / max(1, frame.chExt.cx), frame.cy / max(1, frame.chExt.cy)
    left = (frame.x - frame.chOff.x * across) / _EMU_PER_POINT
    top = (frame.y - frame.chOff.y * down) / _EMU_PER_POINT
    for each in _shapes(group.shapes):
        x, y = left + each.left * across, top + each.top * down
        yield replace(each, left=x, top=y, width=each.width * across, height=each.height * down)


def _contents(shape: Any) -> list[Content]:
    role = shape.placeholder_format.type if shape.is_placeholder else None
    if role in _FURNITURE:
        return []
    if shape.has_text_frame:
        address = _address(shape.element.find("*/{*}cNvPr"), shape.part)
        bulleted = role in _BULLETED and not _layout_has_no_bullet(shape)
        return list(_paragraphs(shape.text_frame, address, bulleted=bulleted))
    if getattr(shape, "has_table", False):
        return _table(shape.table)
    if getattr(shape, "has_chart", False):
        return [charts.chart(shape.chart.part.blob)]
    if (diagram := shape.element.find(".//{*}relIds")) is not None:
        return [charts.diagram(shape.part.related_part(diagram.get(f"{charts.RELATION}dm")).blob)]
    return []


def _layout_has_no_bullet(placeholder: Any) -> bool:
    """Layouts turn bullets off in the placeholders that are meant for headings and captions."""
    layout = placeholder.part.slide_layout
    model = layout.placeholders.get(idx=placeholder.placeholder_format.idx)
    return model is not None and model.element.find(".//{*}lvl1pPr/{*}buNone") is not None


def _address(settings: Any, part: Any) -> str:
    """Where a click on a run or a shape leads, unless that is another slide."""
    click = None if settings is None else settings.find("{*}hlinkClick")
    target = None if click is None else part.rels.get(click.get(f"{charts.RELATION}id"))
    return str(target.target_ref) if target is not None and target.is_external else ""


def _paragraphs(frame: Any, address: str = "", *, bulleted: bool = False) -> Iterator[Paragraph]:
    counts: Counter[int] = Counter()
    part = frame.part
    for element in frame._txBody.iterchildren("{*}p"):
        found = list(_runs(element, part, address))
        if not (looks := [bold for run, bold in found if run.text.strip()]):
            continue
        own = next(element.iterchildren("{*}pPr"), None)
        level = 0 if own is None else int(own.get("lvl", "0"))
        settings = {} if own is None else {str(x.tag).rpartition("}")[2]: x for x in own}
        counts = Counter({depth: count for depth, count in counts.items() if depth <= level})
        label, box = None, ""
        if (numbering := settings.get("buAutoNum")) is not None:
            label = str(int(numbering.get("startAt", "1")) + counts[level])
            counts[level] += 1
        else:
            del counts[level]
            if (bullet := settings.get("buChar")) is not None:
                font = _typeface(own, "buFont")
                label, box = "", symbols.bullet(bullet.get("char", ""), font)
            elif bulleted and "buNone" not in settings:
                label = ""
        text = [TextRun(box), *(run for run, _ in found)]
        yield Paragraph(text, label=label, depth=level, bold=all(looks))


def _runs(paragraph: Any, part: Any, address: str) -> Iterator[tuple[TextRun, bool]]:
    """Each run that is not struck out, and whether it is bold."""
    for run in paragraph.iterchildren("{*}r", "{*}fld", "{*}br"):
        text = "\n" if run.tag.endswith("}br") else run.findtext("{*}t") or ""
        if (look := run.find("{*}rPr")) is None:
            yield TextRun(text, address), False
        elif look.get("strike", "noStrike") == "noStrike":
            text = symbols.translate(text, _typeface(look, "latin"))
            if not text.isascii():  # The symbol font applies only to private-use characters.
                font = _typeface(look, "sym")
                text = "".join(symbols.translate(c, font) if c >= "\uf000" else c for c in text)
            raised = look.get("baseline", "0")[0] not in "0-"
            yield TextRun(text, _address(look, part) or address, raised), look.get("b") in _ON


def _typeface(settings: Any, use: str) -> str:
    font = next(settings.iterchildren(f"{{*}}{use}"), None)
    return "" if font is None else str(font.get("typeface", ""))


def _table(table: Any) -> list[Content]:
    grid: list[list[paragraphs.Cell]] = [
        [list(_paragraphs(cell.text_frame)) for cell in row.cells] for row in table.rows
    ]
    for top, row in enumerate(table.rows):
        for left, cell in enumerate(row.cells):
            for covered in grid[top : top + cell.span_height] if cell.is_merge_origin else ():
                covered[left : left + cell.span_width] = [grid[top][left]] * cell.span_width
    return paragraphs.table(grid)
