"""Reads the paragraphs, lists and tables that every kind of OpenDocument file is made of."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lxml.etree import _Element as Element

from ingest_jobs.readers import limits, markup, paragraphs, symbols
from ingest_jobs.readers.office.word_styles import spell_number
from ingest_jobs.readers.opendocument.package import (
    DRAW,
    FORM,
    OFFICE,
    STYLE,
    TABLE,
    TEXT,
    Look,
    StyleSheet,
    count,
)
from ingest_jobs.readers.paragraphs import Cell, Content, Paragraph
from ingest_jobs.readers.runs import TextRun

CELLS = (f"{TABLE}table-cell", f"{TABLE}covered-table-cell")
_ADDRESS = "{http://www.w3.org/1999/xlink}href"
_CHARACTERS = {f"{TEXT}s": " ", f"{TEXT}tab": "\t", f"{TEXT}line-break": "\n"}
_LEFT_OUT = {
    f"{OFFICE}annotation",
    *(f"{TEXT}{name}" for name in ("tracked-changes", "table-of-content", "placeholder", "script")),
}
_NUMBER_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_WIDEST_TABLE = 1024


class ContentWalker:
    def __init__(self, styles: StyleSheet, body: Element | None = None) -> None:
        self._styles = styles
        self._numbers: dict[tuple[str | None, int], int] = {}  # The last of each list and depth.
        controls = () if body is None else body.iter(f"{FORM}checkbox", f"{FORM}radio")
        self._boxes = {control.get(f"{FORM}id"): _box(control) for control in controls}

    def contents(self, container: Element, look: Look) -> Iterator[Content]:
        """`look` is the style that the container passes on to its text."""
        for child in container:
            if child.tag in (f"{TEXT}p", f"{TEXT}h"):
                yield from self._paragraph(child, look)
            elif child.tag == f"{TEXT}list":
                yield from self._list(child, look, child.get(f"{TEXT}style-name"), 0)
            elif child.tag == f"{TABLE}table":
                yield from self._table(child)
            elif is_shown(child):
                yield from self.contents(child, look)

    def _paragraph(self, element: Element, look: Look) -> Iterator[Content]:
        if not all(map(is_shown, element.iterchildren(f"{TEXT}hidden-paragraph"))):
            return
        extras: list[Content] = []
        found = list(self._runs(element, look, "", extras))
        if looks := [each for run, each in found if run.text.strip()]:
            level = int(element.get(f"{TEXT}outline-level", "1")) + 1
            yield Paragraph(
                [run for run, _ in found],
                heading=level if element.tag == f"{TEXT}h" else int("title" in looks[0]),
                bold=all(each.get("font-weight") in ("bold", "700") for each in looks),
                code=all(markup.MONOSPACE.search(each.get("font-name", "")) for each in looks),
            )
        yield from extras

    def _runs(
        self, element: Element, outer: Look, address: str, extras: list[Content]
    ) -> Iterator[tuple[TextRun, Look]]:
        """The runs that are seen. The frames and notes that hang from them go to `extras`."""
        own = self._styles.look(element.get(f"{TEXT}style-name"))
        look = outer | own if own else outer
        address = element.get(_ADDRESS, address) if element.tag == f"{TEXT}a" else address
        yield from _run(_folded(element.text), look, address)
        for child in filter(lambda each: isinstance(each.tag, str), element):
            if child.tag in _CHARACTERS:
                text = _CHARACTERS[child.tag] * count(child, f"{TEXT}c", 100)
                yield from _run(text, look, address)
            elif box := self._boxes.get(child.get(f"{DRAW}control", "")) or _field_box(child):
                yield from _run(box, look, "")
            elif child.tag == f"{TEXT}note":
                extras += [paragraphs.note(self.contents(child, {}))] if _is_seen(look) else []
            elif str(child.tag).startswith(DRAW):
                extras += self.contents(child, {}) if _is_seen(look) and is_shown(child) else []
            elif is_shown(child):
                yield from self._runs(child, look, address, extras)
            yield from _run(_folded(child.tail), look, address)

    def _list(
        self, element: Element, look: Look, name: str | None, depth: int
    ) -> Iterator[Content]:
        levels = self._styles.lists.get(name, ())
        level = next((x for x in levels if x.get(f"{TEXT}level") == str(depth + 1)), element)
        continues = element.get(f"{TEXT}continue-numbering") == "true"
        if (
            not (continues or element.get(f"{TEXT}continue-list"))
            or (name, depth) not in self._numbers
        ):
            self._numbers[name, depth] = int(level.get(f"{TEXT}start-value", "1")) - 1
        for item in element:
            for index, child in enumerate(item):
                if child.tag == f"{TEXT}list":
                    yield from self._list(
                        child, look, child.get(f"{TEXT}style-name", name), depth + 1
                    )
                elif child.tag in (f"{TEXT}p", f"{TEXT}h"):
                    contents = list(self._paragraph(child, look))
                    if index == 0 and item.tag == f"{TEXT}list-item":
                        number = int(
                            item.get(f"{TEXT}start-value") or self._numbers[name, depth] + 1
                        )
                        self._numbers[name, depth] = number
                        contents[:1] = [_item(x, level, number, depth) for x in contents[:1]]
                    yield from contents

    def _table(self, element: Element) -> list[Content]:
        rows = [row for row in element.iter(f"{TABLE}table-row") if _table_of(row) is element]
        grid: list[list[Cell]] = [[] for _ in rows]
        spanned: dict[tuple[int, int], Cell] = {}
        for top, row in enumerate(rows):
            for cell in row.iterchildren(*CELLS):
                left = len(grid[top])
                contents = list(self.contents(cell, {})) if cell.tag == CELLS[0] else []
                for y in range(count(cell, f"{TABLE}number-rows-spanned", len(rows))):
                    for x in range(count(cell, f"{TABLE}number-columns-spanned", _WIDEST_TABLE)):
                        spanned.setdefault((top + y, left + x), contents)
                repeats = count(cell, f"{TABLE}number-columns-repeated", _WIDEST_TABLE)
                grid[top] += [
                    spanned.setdefault((top, left + x), [*contents]) for x in range(repeats)
                ]
                limits.check_count(len(spanned), limits.MAX_CELLS, "cells")
        header = element.findall(f"{TABLE}table-header-rows/{TABLE}table-row")
        return paragraphs.table(grid, len(header))


def is_shown(element: Element) -> bool:
    if element.tag in _LEFT_OUT or element.get(f"{TEXT}is-hidden") == "true":
        return False
    return not any(str(key).endswith("}display") and v == "none" for key, v in element.items())


def _is_seen(look: Look) -> bool:
    return look.get("line-through", "none") == "none" and look.get("display") != "none"


def _folded(text: str | None) -> str:
    """A line end in the XML is only a space."""
    return re.sub(r"[ \t\r\n]+", " ", text) if text else ""


def _run(text: str, look: Look, address: str) -> Iterator[tuple[TextRun, Look]]:
    if text and _is_seen(look):
        raised = look.get("text-position", "0").startswith(("super", *"123456789"))
        outside = "" if address.startswith("#") else address.removeprefix("../")
        yield TextRun(symbols.translate(text, look.get("font-name", "")), outside, raised), look


def _item(content: Content, level: Element, number: int, depth: int) -> Content:
    if isinstance(content, str):
        return content
    if style := level.get(f"{STYLE}num-format"):
        spelt = spell_number(number, _NUMBER_STYLES.get(style, "decimal"))
        label = level.get(f"{STYLE}num-prefix", "") + spelt + level.get(f"{STYLE}num-suffix", "")
        return replace(content, label=label, depth=depth)
    if style == "":  # The level has neither numbers nor bullets.
        return content
    font = "".join(each.get(f"{STYLE}font-name", "") for each in level)
    box = symbols.bullet(level.get(f"{TEXT}bullet-char", ""), font)
    return replace(content, runs=[TextRun(box), *content.runs], label="", depth=depth)


def _box(control: Element) -> str:
    state = control.get(f"{FORM}current-state") or control.get(f"{FORM}current-selected")
    box = markup.TICKED if state in ("checked", "true") else markup.UNTICKED
    return f"{box} {control.get(f'{FORM}label', '')}"


def _field_box(element: Element) -> str:
    """A check box that came from a Word form. It is empty for any other element."""
    if not any(str(setting).endswith("FORMCHECKBOX") for setting in element.values()):
        return ""
    ticked = any({"Checkbox_Checked", "true"} <= set(setting.values()) for setting in element)
    return markup.TICKED if ticked else markup.UNTICKED


def _table_of(row: Element) -> Element:
    return next(row.iterancestors(f"{TABLE}table"))
