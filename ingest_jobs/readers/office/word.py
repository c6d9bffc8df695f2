"""Reads Word documents as they look with changes accepted, without comments or hidden text."""

import re
from collections.abc import Iterator
from typing import Any

from docx import Document
from lxml import etree
from lxml.etree import _Element as Element

from core.documents import Part, Reading
from ingest_jobs.readers import markup, paragraphs, runs, symbols
from ingest_jobs.readers.office import archive, charts, word_fields
from ingest_jobs.readers.office.word_styles import Numbering, Properties, Styles, W, is_on, value
from ingest_jobs.readers.paragraphs import Cell, Content, Paragraph
from ingest_jobs.readers.runs import TextRun

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}oMath"
_PROMPT = f"{W}sdtPr/{W}showingPlcHdr"  # An unfilled form field: "Click to enter text".
_CHARACTERS = {f"{W}tab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_NOTES = {f"{W}footnoteReference": "footnotes", f"{W}endnoteReference": "endnotes"}
_UNSEEN = ("vanish", "strike", "dstrike")
_CODE_STYLE = re.compile(r"\bcode\b|preformatted|verbatim")
_WIDEST_TABLE = 64


def read(data: bytes) -> Reading:
    document = Document(archive.checked(data))
    contents = list(_Walker(document).contents(_accepted(document.element.body)))
    return Reading((Part(paragraphs.document(contents)),))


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


def _addresses(root: Element, part: Any) -> Iterator[tuple[Element, str]]:
    """The runs inside links, each with its address. `part` is the file that holds `root`."""
    for link in root.iter(f"{W}hyperlink", f"{W}fldSimple"):
        if target := part.rels.get(link.get(f"{charts.RELATION}id")):
            address = "#".join(filter(None, [target.target_ref, link.get(f"{W}anchor")]))
        else:
            address = runs.field_address(link.get(f"{W}instr", ""))
        yield from ((run, address) for run in link.iter(f"{W}r") if address)


def _is_blacked_out(look: Properties) -> bool:
    return look.get("highlight") == "black" and look.get("color") in (None, "auto", "000000")


class _Walker:
    def __init__(self, document: Any) -> None:
        self._part = document.part
        self._styles = Styles(document.styles.element)
        self._addresses = dict(_addresses(document.element.body, document.part))
        self._numbering = Numbering(self._related("numbering"))
        self._notes = {
            (kind, note.get(f"{W}id")): note
            for kind in _NOTES.values()
            if (root := self._related(kind)) is not None
            for note in _accepted(root)
        }

    def _related(self, kind: str) -> Element | None:
        for link in self._part.rels.values():
            if link.reltype.endswith(f"/{kind}"):
                root = charts.parse(link.target_part.blob)
                self._addresses.update(_addresses(root, link.target_part))
                return root
        return None

    def contents(self, container: Element) -> Iterator[Content]:
        for element in _outermost(container, f"{W}p", f"{W}tbl"):
            yield from self._paragraph(element) if element.tag == f"{W}p" else self._table(element)

    def _paragraph(self, element: Element) -> Iterator[Content]:
        style = self._styles.of_paragraph(element)
        name = style.get("name", "")
        if name.startswith("toc "):
            return
        extras: list[Content] = []
        found = list(self._runs(element, style, extras))
        looks = [look for run, look in found if run.text.strip()]
        key, depth = style.get("numId", ""), int(style.get("ilvl", "0"))
        is_deleted = element.find(f"{W}pPr/{W}rPr/{W}deletedMark") is not None and not looks
        label = None if is_deleted else self._numbering.label(key, depth)
        level = int(style.get("outlineLvl", "9"))
        if looks:
            box = self._numbering.box(key, depth) if label == "" else ""
            yield Paragraph(
                [TextRun(box), *(run for run, _ in found)],
                heading=1 if name == "title" else level + 2 if level < 9 else 0,
                label=label,
                depth=depth + (int(name[-1]) - 1 if re.fullmatch(r"list \w+ \d", name) else 0),
                bold=all(is_on(look.get("b")) for look in looks),
                code=bool(_CODE_STYLE.search(name))
                or all(markup.MONOSPACE.search(look.get("rFonts", "")) for look in looks),
            )
        yield from extras

    def _runs(
        self, paragraph: Element, style: Properties, extras: list[Content]
    ) -> Iterator[tuple[TextRun, Properties]]:
        """The runs that are seen. Their text boxes, charts and notes go to `extras`."""
        fields = word_fields.Fields()
        for run in _outermost(paragraph, f"{W}r", _MATH):
            for mark in run.iterchildren(*word_fields.TAGS):
                fields.follow(mark)
            look = self._styles.of_run(run, style)
            if any(map(is_on, map(look.get, _UNSEEN))):
                continue
            if _is_blacked_out(look):
                ending = "." if self._text(run, look, []).rstrip().endswith(".") else ""
                yield TextRun(f"{markup.UNFILLED}{ending} "), look
            elif text := self._text(run, look, extras):
                address = self._addresses.get(run) or fields.address
                yield TextRun(text, address, look.get("vertAlign") == "superscript"), look

    def _text(self, run: Element, look: Properties, extras: list[Content]) -> str:
        if run.tag == _MATH:
            return " ".join(part.text or "" for part in run.iter("{*}t"))
        text = ""
        for child in run:
            if child.tag == f"{W}t":
                text += symbols.translate(child.text or "", look.get("rFonts", ""))
            elif child.tag in _CHARACTERS:
                text += _CHARACTERS[child.tag]
            elif child.tag == f"{W}sym":
                code = int(child.get(f"{W}char", "F020"), 16)
                text += symbols.inserted(code, child.get(f"{W}font", ""))
            elif child.tag in word_fields.TAGS:
                text += word_fields.form_value(child)
            elif child.tag in _NOTES:
                note = self._notes.pop((_NOTES[child.tag], child.get(f"{W}id")), None)
                extras += [] if note is None else [paragraphs.note(self.contents(note))]
            elif child.tag != f"{W}rPr":
                extras += self._drawn(child)
        return text

    def _drawn(self, drawing: Element) -> Iterator[Content]:
        for box in _outermost(drawing, f"{W}txbxContent"):
            yield from self.contents(box)
        for chart in drawing.iter("{*}chart"):
            yield charts.chart(self._part.related_parts[chart.get(f"{charts.RELATION}id")].blob)
        for diagram in drawing.iter("{*}relIds"):
            yield charts.diagram(self._part.related_parts[diagram.get(f"{charts.RELATION}dm")].blob)

    def _table(self, element: Element) -> list[Content]:
        rows = [row for row in _outermost(element, f"{W}tr") if len(row)]
        grid: list[list[Cell]] = []
        for row in rows:
            skipped = int(value(row.find(f"{W}trPr"), "gridBefore") or 0)
            cells: list[Cell] = [[]] * min(_WIDEST_TABLE, skipped)
            for cell in _outermost(row, f"{W}tc"):
                settings = cell.find(f"{W}tcPr")
                contents = list(self.contents(cell))
                if grid and value(settings, "vMerge") in ("1", "continue"):
                    contents = next(iter(grid[-1][len(cells) :]), [])
                cells += [contents] * min(_WIDEST_TABLE, int(value(settings, "gridSpan") or 1))
            grid.append(cells)
        repeated = sum(is_on(value(row.find(f"{W}trPr"), "tblHeader")) for row in rows)
        return paragraphs.table(grid, repeated)
