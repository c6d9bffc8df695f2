"""Widen the unit that answers into a quote that can be read alone and doesn't mislead."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from core.question.query import Form
from core.text.layout import Unit, units

_FACT_WORDS = 45  # A quote grows until it has this many words, unless its section ends first.
_OPEN_WORDS = 60
_TOO_SHORT = 25
_PROMISING = 0.02  # The chance at which a short quote reaches into the next paragraph.
_SHORT_LIST = 80  # A list of this many words is quoted whole.
_MOST = 160  # Only a procedure goes on past this.

_CONTINUES = re.compile(
    r"(?:It|Its|They|Their|This|These|That|Those|Such|He|She|His|Her|Otherwise|Instead|However"
    r"|But|Then|So|Therefore|For example)\b"
)
EXCEPTION = re.compile(
    r"^(?:However|But|Except|Exceptions?|Unless|Only|Note|Important|Warning|Caution|Never)\b"
    r"|^(?:This|That|These|It|They)\b.*(?:\bnot\b|n['’]t\b|\bonly\b|\bexclud|\bno longer\b)"
    r"|(?:\bnot|n['’]t) (?:appl(?:y|icable)|eligible|covered)\b|\b(?:is|are) (?:excluded|exempt)\b"
)
_STEP = re.compile(r"\d+[.)] ")


@dataclass(frozen=True)
class Quote:
    start: int
    end: int
    lead_in: str = ""  # What introduces the list or table that the quote is a part of.


class Section:
    """A stretch of one section's text. Units are addressed by their place in `units`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.units = units(text)
        self._blocks: list[int] = []  # Paragraphs, lists, tables and code, numbered.
        for before, unit in zip([None, *self.units], self.units, strict=False):
            self._blocks.append(self._blocks[-1] + self._parted(before, unit) if before else 0)

    def quote(self, at: int, promise: Mapping[int, float], form: Form) -> Quote:
        """`promise` says how likely each unit is to hold the answer."""
        unit, (top, bottom) = self.units[at], self._block(at)
        listed = self.units[top].kind == "item"
        introduced = top > 0 and self.units[top - 1].kind == "sentence"
        lead_in = self.units[top - 1].text if introduced else ""
        if unit.kind == "row":
            return Quote(unit.start, unit.end, lead_in)
        if listed and self._whole(at, form) and not unit.text.endswith("?"):
            first, last = top - introduced, bottom
        else:
            first, last = self._grow(at, promise, form)
        last = self._with_exception(self._finished(first, last, form))
        start = self.units[first]
        opens_line = first == 0 or self.units[first - 1].line != start.line
        context = [lead_in, *self._parents(first)] if listed and first >= top else []
        edge = start.line if opens_line else start.start
        return Quote(edge, self.units[last].end, " > ".join(filter(None, context)))

    def _parents(self, at: int) -> list[str]:
        """The items that a nested one stands under, outermost first."""
        found: list[str] = []
        depth = self._indent(at)
        for above in range(at - 1, self._block(at)[0] - 1, -1):
            if self._indent(above) < depth:
                depth = self._indent(above)
                found.insert(0, self.units[above].text)
        return found

    def _indent(self, at: int) -> int:
        line = self.text[self.units[at].line : self.units[at].end]
        return len(line) - len(line.lstrip())

    def _grow(self, at: int, promise: Mapping[int, float], form: Form) -> tuple[int, int]:
        """Take what the unit refers back to, then its likeliest neighbours."""
        first = last = at
        titled = self._dangles(at)  # A label or a FAQ's question: the answer is the text below it.
        roams = form.explains or titled
        unit, goal = self.units[at], _OPEN_WORDS if roams else _FACT_WORDS
        refers = unit.kind == "code" or _CONTINUES.match(unit.text)
        first -= bool(at and refers and self.units[at - 1].kind in ("sentence", "item"))
        while self._size(first, last) < goal and not self._lists_next(last):
            bare = self._size(first, last) < _TOO_SHORT and promise.get(last + 1, 0) > _PROMISING
            ahead = self._may_take(last + 1, last, roams or bare)
            ahead = ahead and (titled or not self._is_label(last + 1) or self._lists_next(last + 1))
            behind = (
                self._may_take(first - 1, first, False) and self._size(first - 1, last) <= goal + 15
            )
            if behind and (not ahead or promise.get(first - 1, 0) > 2 * promise.get(last + 1, 0)):
                first -= 1
            elif ahead:
                last += 1
            else:
                break
        while last > at and self._dangles(last) and self._size(first, last - 1) >= _TOO_SHORT:
            if form is Form.STEPS and self._lists_next(last):
                break
            last -= 1
        if first and self._size(first - 1, first - 1) <= 4 and self._is_label(first - 1):
            first -= 1  # Such as "Deprecated", in bold where a heading might have been.
        return first, last

    def _finished(self, first: int, last: int, form: Form) -> int:
        """Never stop on a label, a question or a colon: what follows is the point."""
        while last + 1 < len(self.units) and self._size(first, last) < _MOST:
            if self._lists_next(last):
                bottom = self._block(last + 1)[1]
                whole = self._whole(last + 1, form) or self.units[last + 1].kind == "code"
                wanted = (
                    self._dangles(last) or form.explains or self._size(first, last) < _TOO_SHORT
                )
                if not wanted or (
                    self.units[last + 1].kind == "row" and not (whole or self._dangles(last))
                ):
                    return last
                last += 1
                while last < bottom and (whole or self._size(first, last) < _SHORT_LIST):
                    last += 1
                return last
            if not self._dangles(last):
                break
            last += 1
        return last

    def _with_exception(self, last: int) -> int:
        """Go on to a sentence that takes something back, if one is close."""
        for at in range(last + 1, min(last + 3, len(self.units))):
            if self.units[at].kind in ("row", "code") or self._lists_next(at - 1):
                break
            if EXCEPTION.search(self.units[at].text):
                return min(at + self._is_label(at), len(self.units) - 1)
        return last

    def _may_take(self, at: int, beside: int, across_blocks: bool) -> bool:
        if not 0 <= at < len(self.units) or self.units[at].kind in ("row", "code"):
            return False
        if self.units[at].text.endswith("?") and at > beside:  # The next entry of a FAQ.
            return self.units[beside].text.endswith("?")
        return (
            self._blocks[at] == self._blocks[beside]
            or across_blocks
            or self._dangles(min(at, beside))
        )

    def _lists_next(self, at: int) -> bool:
        """Whether a list, a table or code starts right after this unit."""
        if at + 1 >= len(self.units) or self._blocks[at] == self._blocks[at + 1]:
            return False
        return self.units[at + 1].kind != "sentence" and not self.units[at + 1].text.endswith("?")

    def _dangles(self, at: int) -> bool:
        return self.units[at].text.endswith((":", "?")) or self._is_label(at)

    def _is_label(self, at: int) -> bool:
        unit = self.units[at]
        bare = unit.text[-1].isalnum() or unit.text[-1] in "`)"
        return unit.kind == "sentence" and bare and self._size(at, at) <= 12

    def _whole(self, at: int, form: Form) -> bool:
        top, bottom = self._block(at)
        steps = form is Form.STEPS and _STEP.match(self.text, self.units[top].line)
        return bool(steps) or self._size(top, bottom) <= _SHORT_LIST

    def _block(self, at: int) -> tuple[int, int]:
        top = self._blocks.index(self._blocks[at])
        return top, top + self._blocks.count(self._blocks[at]) - 1

    def _parted(self, before: Unit, unit: Unit) -> bool:
        gap = self.text[before.end : unit.start]
        under_item = gap.endswith("  ") or (before.kind != "sentence" and unit.kind == "item")
        return "\n\n" in gap or (unit.kind != before.kind and not under_item)

    def _size(self, first: int, last: int) -> int:
        return len(self.text[self.units[first].start : self.units[last].end].split())
