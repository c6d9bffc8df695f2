"""Gathers the lines of a column into paragraphs, list items, headings and code."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from ingest_jobs.readers import markup
from ingest_jobs.readers.pdf import geometry, links
from ingest_jobs.readers.pdf.geometry import BULLETS, TextSpan
from ingest_jobs.readers.symbols import MARKS

_ITEM = re.compile(
    rf"[{BULLETS}] ?|[-–*o] |(\(?\d{{1,3}}[.)]|\(?[a-z]\)|[a-z]\.|\d+(?:\.\d+)+\.?) "
)
_LONGEST_HEADING = 120
_FIELD = re.compile(r"[A-Z][\w ]{0,24}: ")
_NARROWEST_COLUMN_EM = 10
_MONO_WIDTH_EM = 0.6


@dataclass
class TextBlock:
    """A paragraph, a list item, a run of code or a table."""

    spans: list[TextSpan]
    label: str | None = None  # Its list number, or "" for a bullet.
    texts: list[str] = field(default_factory=list)  # Wrapped lines are joined; others are not.

    @property
    def first(self) -> TextSpan:
        return self.spans[0]

    @property
    def is_prose(self) -> bool:
        return not (self.first.table or self.first.mono)

    def heading_rank(self, body_size: float) -> tuple[int, bool] | None:
        """Greater for a higher heading; None for anything else."""
        text = " ".join(self.texts)
        larger = self.first.size >= 1.15 * body_size
        if not self.is_prose or self.label == "" or len(self.spans) > (3 if larger else 1):
            return None
        if len(text) > _LONGEST_HEADING or text[-1] in ".,;!" or not re.search(r"[^\W\d]{2}", text):
            return None
        if larger or (self.first.bold and self.first.size > 0.95 * body_size):
            return round(self.first.size), self.first.bold
        return None


def blocks(spans: list[TextSpan]) -> list[TextBlock]:
    gaps = sorted((b.y - a.y) / b.size for a, b in pairwise(spans) if b.text[:1].islower())
    pitch = min(max(gaps[len(gaps) // 2], 1.1), 2.4) if gaps else 1.25
    margin = max((span.right for span in spans if not span.table), default=0.0)
    found: list[TextBlock] = []
    for span in spans:
        last = found[-1] if found else None
        joins = last is not None and _joins(last, span, pitch)
        wrapped = last is not None and joins and _wrapped(last.spans[-1], span, margin)
        item = None if span.mono else _ITEM.match(span.text)
        if (
            item
            and wrapped
            and last
            and last.label is None
            and item[1]
            and last.texts[-1][-1].isalnum()
        ):
            item = None  # A sentence that happens to wrap before "2." is no list.
        if span.text[:1] in tuple(MARKS) and span.text[1:]:
            found.append(TextBlock([span], "", [span.text]))
        elif item and span.text[item.end() :]:
            found.append(TextBlock([span], item[1] or "", [span.text[item.end() :]]))
        elif last and joins and (wrapped or last.label is None or span.left > last.first.left + 1):
            last.spans.append(span)
            last.texts += [geometry.unwrap([last.texts.pop(), span.text]) if wrapped else span.text]
        else:
            found.append(TextBlock([span], None, [span.text]))
    return found


def _joins(block: TextBlock, span: TextSpan, pitch: float) -> bool:
    above = block.spans[-1]
    gap = (span.y - above.y) / span.size
    if span.table or above.table or abs(span.size - above.size) > 0.1 * span.size:
        return False
    if block.first.mono:
        return span.mono and gap < 2.5 * pitch
    runs_on = span.text[0].islower() and above.text[-1] not in ".:"
    same_look = span.bold == above.bold and not span.mono
    indented = len(block.spans) > 1 and span.left > above.left + span.size and not runs_on
    return gap <= 1.22 * pitch and (same_look or (runs_on and not above.bold)) and not indented


def _wrapped(above: TextSpan, span: TextSpan, margin: float) -> bool:
    """A line that had room for the next word was ended on purpose."""
    if above.mono and span.mono:
        return False
    word = (span.right - span.left) * (len(span.text.split()[0]) + 2) / len(span.text)
    full = above.right + word > max(
        margin - 2 * span.size, above.left + _NARROWEST_COLUMN_EM * span.size
    )
    if _FIELD.match(above.text) and _FIELD.match(span.text):
        return False
    return full or (span.text[0].islower() and above.text[-1] != ".")


def code(block: TextBlock) -> str:
    margin = min(span.left for span in block.spans)
    indents = (round((span.left - margin) / (_MONO_WIDTH_EM * span.size)) for span in block.spans)
    rows = (" " * indent + span.text for indent, span in zip(indents, block.spans, strict=True))
    return markup.fence(links.untagged("\n".join(rows)))
