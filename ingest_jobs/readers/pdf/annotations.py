"""Reads what lies over a page: filled form fields, links, and marks that were added later."""

import ctypes
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pypdfium2 import raw

from ingest_jobs.readers import markup
from ingest_jobs.readers.pdf.boxes import Box
from ingest_jobs.readers.pdf.covered import Cover
from ingest_jobs.readers.pdf.geometry import TextSpan

_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13  # A bit in a text field's flags.
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_PENS = (raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_INK)
_TEXT_SIZE = 10.0
_TALLEST_LINE = 30  # A taller text box is a reviewer's comment, and not a part of a line.


@dataclass
class Annotations:
    typed: list[TextSpan] = field(default_factory=list)
    links: list[tuple[Box, str]] = field(default_factory=list)
    strokes: list[Box] = field(default_factory=list)  # Lines that may strike text out.
    covers: list[tuple[Box, Cover]] = field(default_factory=list)


def read(page: Any, turns: int) -> Annotations:
    found = Annotations()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        if note and not raw.FPDFAnnot_GetFlags(note) & _NOT_SHOWN:
            _add(found, note, page.pdf, turns)
        raw.FPDFPage_CloseAnnot(note)
    return found


def _add(found: Annotations, note: Any, document: Any, turns: int) -> None:
    kind, rect = raw.FPDFAnnot_GetSubtype(note), raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(note, rect)
    box = Box.turned(rect.left, rect.bottom, rect.right, rect.top, turns=turns)
    if kind == raw.FPDF_ANNOT_WIDGET:
        found.typed += _placed(_field_value(document.formenv, note), box)
    elif kind == raw.FPDF_ANNOT_LINK:
        if address := _address(document, note):
            found.links += [(line, address) for line in _lines(note, turns) or [box]]
    elif kind == raw.FPDF_ANNOT_STRIKEOUT:
        found.strokes += _lines(note, turns) or [box]
    elif kind not in (raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_TEXT):
        is_solid = kind == raw.FPDF_ANNOT_SQUARE and raw.FPDFAnnot_HasKey(note, b"IC")
        found.covers.append((box, Cover(math.inf, opaque=bool(is_solid))))
        if kind in _PENS and box.height < min(_TEXT_SIZE, box.width / 2) and not _is_pale(note):
            found.strokes.append(box)
        if kind == raw.FPDF_ANNOT_FREETEXT and box.height <= _TALLEST_LINE:
            found.typed += _placed(_text(raw.FPDFAnnot_GetStringValue, note, b"Contents"), box)


def _is_pale(note: Any) -> bool:
    """A highlighter is a pen that lets the text show through."""
    opacity = ctypes.c_float(1)
    raw.FPDFAnnot_GetNumberValue(note, b"CA", opacity)
    return opacity.value < 0.8


def _lines(note: Any, turns: int) -> list[Box]:
    """A mark on text has a box for each line that it covers."""
    boxes, quad = [], raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
        raw.FPDFAnnot_GetAttachmentPoints(note, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        boxes.append(Box.turned(min(xs), min(ys), max(xs), max(ys), turns=turns))
    return boxes


def _field_value(form: Any, widget: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else None
    if kind in _BOXES:
        return markup.TICKED if raw.FPDFAnnot_IsChecked(form, widget) else markup.UNTICKED
    if kind in _CHOICES:  # The stored value may be a code for the label that is shown.
        options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
        if chosen := [n for n in options if raw.FPDFAnnot_IsOptionSelected(form, widget, n)]:
            return ", ".join(_text(raw.FPDFAnnot_GetOptionLabel, form, widget, n) for n in chosen)
    elif kind != raw.FPDF_FORMFIELD_TEXTFIELD:
        return ""
    is_secret = raw.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD
    return "" if is_secret else _text(raw.FPDFAnnot_GetFormFieldValue, form, widget)


def _placed(text: str, box: Box) -> list[TextSpan]:
    """The text as one word, on the first line of its box."""
    if not (text := markup.squeeze(text)):
        return []
    y = box.top + min(box.height, 2 * _TEXT_SIZE) / 2 + 0.3 * _TEXT_SIZE
    is_box = text in (markup.TICKED, markup.UNTICKED)
    width = box.width if is_box else min(box.width, 0.7 * _TEXT_SIZE * len(text))
    return [TextSpan(text, box.left, box.left + width, y, _TEXT_SIZE)]


def _text(get: Callable[..., int], *arguments: object) -> str:
    """PDFium is asked twice: for the length of a string, and then for the string."""
    size = get(*arguments, None, 0)
    buffer = (raw.FPDF_WCHAR * (size // 2))()
    get(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def _address(document: Any, link: Any) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(link))
    buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(document, action, None, 0) + 1)
    raw.FPDFAction_GetURIPath(document, action, buffer, len(buffer))
    return buffer.value.decode("utf-8", "replace")
