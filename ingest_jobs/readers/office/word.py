"""Reads Word documents as they look with changes accepted, without comments or hidden text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from docx import Document
from lxml import etree
from lxml.etree import _Element as Element

from core.documents import Part, Reading
from ingest_jobs.readers import markup, tables
from ingest_jobs.readers.office import archive, charts
from ingest_jobs.readers.office.word_styles import Numbering, Properties, Styles, W, is_on, value

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}oMath"
_PROMPT = f"{W}sdtPr/{W}showingPlcHdr"  # An unfilled form field: "Click to enter text".
_CHARACTERS = {f"{W}tab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_NOTES = {f"{W}footnoteReference": "footnotes", f"{W}endnoteReference": "endnotes"}
_UNSEEN = ("vanish", "strike", "dstrike")
_CODE_STYLE = re.compile(r"\bcode\b|preformatted|verbatim")
_LONGEST_HEADING = 80


@dataclass(frozen=True)
class _Paragraph:
    text: str
    heading: int = 0  # Its level; 0 for body text.
    label: str | None = None  # Its list number, or "" for a bullet.
    depth: int = 0
    bold: bool = False
    code: bool = False


_Block = _Paragraph | str  # A string is finished Markdown, such as a table.


def read(data: bytes) -> Reading:
    document = Document(archive.checked(data))
    blocks = list(_Walker(document).blocks(_accepted(document.element.body)))
    has_headings = any(isinstance(block, _Paragraph) and block.heading > 1 for block in blocks)
    return Reading((Part(markup.join(_write(blocks, bold_is_heading=not has_headings))),))


def _accepted(root: Element) -> Element:
    """Remove tracked deletions, and the second copy that Word keeps of each drawing."""
    for mark in list(root.iterfind(f".//{W}trPr/{W}del")):
        row = next(mark.iterancestors(f"{W}tr"))
        row.clear()
    for mark in list(root.iterfind(f".//{W}pPr/{W}rPr/{W}del")):
        mark.tag = f"{W}deletedMark"
    etree.strip_elements(root, f"{W}del", f"{W}moveFrom", _FALLBACK)
    return root


def _outermost(element: Element, *tags: str) -> Iterator[Element]:
    """Descendants with these tags, through wrappers such as links and content controls."""
    for child in element:
        if child.tag in tags:
            yield child
        elif len(child) and not str(child.tag).endswith("Pr") and child.find(_PROMPT) is None:
            yield from _outermost(child, *tags)


class _Walker:
    def __init__(self, document: Any) -> None:
        self._part = document.part
        self._styles = Styles(document.styles.element)
        self._numbering = Numbering(self._related("numbering"))
        self._notes = {
            (kind, note.get(f"{W}id")): note
            for kind in _NOTES.values()
            if (root := self._related(kind)) is not None
            for note in _accepted(root)
        }

    def _related(self, kind: str) -> Element | None:
        links = (link for link in self._part.rels.values() if link.reltype.endswith(f"/{kind}"))
        return next((charts.parse(link.target_part.blob) for link in links), None)

    def blocks(self, container: Element) -> Iterator[_Block]:
        for element in _outermost(container, f"{W}p", f"{W}tbl"):
            yield from self._paragraph(element) if element.tag == f"{W}p" else self._table(element)

    def _paragraph(self, element: Element) -> Iterator[_Block]:
        style = self._styles.of_paragraph(element)
        name = style.get("name", "")
        if name.startswith("toc "):
            return
        extras: list[_Block] = []
        runs = [
            (self._run(run, look, extras), look)
            for run in _outermost(element, f"{W}r", _MATH)
            if not any(map(is_on, map((look := self._styles.of_run(run, style)).get, _UNSEEN)))
        ]
        looks = [look for text, look in runs if text.strip()]
        depth = int(style.get("ilvl", "0"))
        is_deleted = element.find(f"{W}pPr/{W}rPr/{W}deletedMark") is not None and not looks
        label = None if is_deleted else self._numbering.label(style.get("numId", ""), depth)
        level = int(style.get("outlineLvl", "9"))
        if looks:
            yield _Paragraph(
                "".join(text for text, _ in runs),
                heading=1 if name == "title" else level + 2 if level < 9 else 0,
                label=label,
                depth=depth + (int(name[-1]) - 1 if re.fullmatch(r"list \w+ \d", name) else 0),
                bold=all(is_on(look.get("b")) for look in looks),
                code=bool(_CODE_STYLE.search(name))
                or all(markup.MONOSPACE.search(look.get("rFonts", "")) for look in looks),
            )
        yield from extras

    def _run(self, run: Element, look: Properties, extras: list[_Block]) -> str:
        """The run's text. Text boxes, charts and notes that hang from it go to `extras`."""
        if run.tag == _MATH:
            return " ".join(part.text or "" for part in run.iter("{*}t"))
        text = ""
        for child in run:
            if child.tag == f"{W}t":
                text += child.text or ""
            elif child.tag in _CHARACTERS:
                text += _CHARACTERS[child.tag]
            elif child.tag in _NOTES:
                note = self._notes.pop((_NOTES[child.tag], child.get(f"{W}id")), None)
                extras += [] if note is None else [f"Note: {self._flat(note)}"]
            elif child.tag != f"{W}rPr":
                extras += self._drawn(child)
        return markup.raised(text) if look.get("vertAlign") == "superscript" else text

    def _drawn(self, drawing: Element) -> Iterator[_Block]:
        for box in _outermost(drawing, f"{W}txbxContent"):
            yield from self.blocks(box)
        for chart in drawing.iter("{*}chart"):
            yield charts.chart(self._part.related_parts[chart.get(f"{charts.RELATION}id")].blob)
        for diagram in drawing.iter("{*}relIds"):
            yield charts.diagram(self._part.related_parts[diagram.get(f"{charts.RELATION}dm")].blob)

    def _flat(self, container: Element) -> str:
        return _one_line(list(self.blocks(container)))

    def _table(self, element: Element) -> Iterator[_Block]:
        rows = [row for row in _outermost(element, f"{W}tr") if len(row)]
        cells = [[(c, list(self.blocks(c))) for c in _outermost(row, f"{W}tc")] for row in rows]
        if all(len(row) < 2 for row in cells):  # A frame around ordinary text.
            yield from (block for row in cells for _, blocks in row for block in blocks)
            return
        grid: list[tables.Row] = []
        for row, contents in zip(rows, cells, strict=True):
            texts = [""] * min(64, int(value(row.find(f"{W}trPr"), "gridBefore") or 0))
            for cell, blocks in contents:
                settings = cell.find(f"{W}tcPr")
                text = _one_line(blocks)
                if grid and value(settings, "vMerge") in ("1", "continue"):
                    text = "".join(grid[-1][len(texts) : len(texts) + 1])
                texts += [text] * min(64, int(value(settings, "gridSpan") or 1))
            grid.append(texts)
        bold = [[_is_bold(blocks) for _, blocks in row] for row in cells[:2]]
        yield tables.arrange(grid, _header_rows(rows, bold)).markdown()


def _is_bold(blocks: list[_Block]) -> bool:
    return bool(blocks) and all(isinstance(block, _Paragraph) and block.bold for block in blocks)


def _header_rows(rows: list[Element], bold: list[list[bool]]) -> int | None:
    if repeated := sum(is_on(value(row.find(f"{W}trPr"), "tblHeader")) for row in rows):
        return repeated
    if all(row == [True, False] for row in bold):  # Names down the side, values beside them.
        return 0
    return 1 if len(bold[0]) > 1 and all(bold[0][1:]) else None


def _one_line(blocks: list[_Block]) -> str:
    texts = (
        tables.cell(f"{block.label or ''} {block.text}")
        if isinstance(block, _Paragraph)
        else markup.squeeze(block.replace("| --- ", "").replace("\\|", "|"))
        for block in blocks
    )
    return " ".join(texts)


def _write(blocks: list[_Block], *, bold_is_heading: bool) -> Iterator[str]:
    outline = markup.Outline()
    for is_code, run in groupby(blocks, key=_is_code):
        if is_code:
            yield markup.fence("\n".join(p.text for p in run if isinstance(p, _Paragraph)))
            outline.close()
            continue
        for block in run:
            if isinstance(block, _Paragraph) and block.label is not None and not block.heading:
                yield outline.item(block.depth, block.label, markup.lines(block.text))
            else:
                outline.close()
                yield block if isinstance(block, str) else _prose(block, bold_is_heading)


def _is_code(block: _Block) -> bool:
    return (
        isinstance(block, _Paragraph) and block.code and not block.heading and block.label is None
    )


def _prose(paragraph: _Paragraph, bold_is_heading: bool) -> str:
    text = paragraph.text.strip()
    if paragraph.heading:
        return markup.heading(paragraph.heading, f"{paragraph.label or ''} {text}")
    if (
        bold_is_heading
        and paragraph.bold
        and len(text) <= _LONGEST_HEADING
        and text[-1] not in ".!"
    ):
        return markup.heading(2, text)
    return markup.lines(text)
