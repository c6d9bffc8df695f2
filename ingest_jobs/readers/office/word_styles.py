"""Works out what Word's styles and list definitions mean for a paragraph."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from lxml.etree import _Element as Element

from ingest_jobs.readers import symbols

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)
_DEEPEST_STYLE = 20  # Styles can be based on each other in a ring.

Properties = dict[str, str]


def value(element: Element | None, name: str) -> str | None:
    """The value of a child such as <w:b/> or <w:ilvl w:val="2"/>; "1" where it states none."""
    child = None if element is None else element.find(W + name)
    return None if child is None else child.get(f"{W}val", "1")


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


def _flatten(element: Element | None) -> Properties:
    """The settings in a <w:pPr> or <w:rPr>, without the earlier ones that revisions keep."""
    settings: Properties = {}
    for child in () if element is None else element.iterchildren(f"{W}*"):
        if child.tag == f"{W}numPr":
            settings |= _flatten(child)
        else:
            settings[child.tag[len(W) :]] = child.get(f"{W}val") or child.get(f"{W}ascii") or "1"
    return settings


class Styles:
    def __init__(self, styles: Element) -> None:
        elements = {style.get(f"{W}styleId"): style for style in styles.iterfind(f"{W}style")}
        self._named = cache(lambda key: _inherited(list(_chain(elements, key))))

    def of_paragraph(self, paragraph: Element) -> Properties:
        own = _flatten(paragraph.find(f"{W}pPr"))
        return self._named(own.get("pStyle")) | own

    def of_run(self, run: Element, paragraph: Properties) -> Properties:
        own = _flatten(run.find(f"{W}rPr"))
        return paragraph | self._named(own.get("rStyle")) | own if own else paragraph


def _chain(styles: dict[str | None, Element], key: str | None) -> Iterator[Element]:
    for _ in range(_DEEPEST_STYLE):
        if key is None or key not in styles:
            return
        yield styles[key]
        key = value(styles[key], "basedOn")


def _inherited(chain: list[Element]) -> Properties:
    settings: Properties = {}
    for style in reversed(chain):
        name = (value(style, "name") or "").lower()
        if level := re.fullmatch(r"heading ([1-9])", name):
            settings["outlineLvl"] = str(int(level[1]) - 1)
        settings |= _flatten(style.find(f"{W}pPr")) | _flatten(style.find(f"{W}rPr"))
        settings["name"] = name
    return settings


class Numbering:
    """Counts list items in document order, and labels each as Word shows it."""

    def __init__(self, numbering: Element | None) -> None:
        self._levels: dict[str, dict[int, Element]] = {}
        self._family: dict[str, str] = {}  # Lists that share a definition share their count.
        self._restarts: dict[tuple[str, int], int] = {}
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        if numbering is None:
            return
        shared = {e.get(f"{W}abstractNumId"): e for e in numbering.iterfind(f"{W}abstractNum")}
        for entry in numbering.iterfind(f"{W}num"):
            key, family = entry.get(f"{W}numId", ""), value(entry, "abstractNumId") or ""
            levels = [*shared.get(family, entry).iter(f"{W}lvl"), *entry.iter(f"{W}lvl")]
            self._levels[key] = {int(level.get(f"{W}ilvl", "0")): level for level in levels}
            self._family[key] = family
            for override in entry.iterfind(f"{W}lvlOverride"):
                if start := value(override, "startOverride"):
                    self._restarts[key, int(override.get(f"{W}ilvl", "0"))] = int(start)

    def label(self, key: str, depth: int) -> str | None:
        """Such as "3." or "2.1"; "" for a bullet; None for a paragraph that is in no list."""
        levels = self._levels.get(key, {})
        if depth not in levels:
            return None
        counts = self._counts[self._family[key]]
        following = counts[depth] + 1 if depth in counts else _start(levels[depth])
        counts[depth] = self._restarts.pop((key, depth), following)
        for deeper in [each for each in counts if each > depth]:
            del counts[deeper]
        if value(levels[depth], "numFmt") == "bullet":
            return ""

        def spell(slot: re.Match[str]) -> str:
            index = int(slot[1]) - 1
            level = levels.get(index)
            return spell_number(counts.get(index, _start(level)), value(level, "numFmt") or "")

        return re.sub(r"%([1-9])", spell, value(levels[depth], "lvlText") or "") or None

    def box(self, key: str, depth: int) -> str:
        """What an item of a bulleted list starts with, if its bullet is a box or a tick."""
        level = self._levels[key][depth]
        font = _flatten(level.find(f"{W}rPr")).get("rFonts", "")
        return symbols.bullet(value(level, "lvlText") or "", font)


def _start(level: Element | None) -> int:
    return int(value(level, "start") or 1)


def spell_number(number: int, style: str) -> str:
    """`style` is one of Word's names, such as "decimal" or "upperRoman"."""
    text = "" if style == "none" else str(number)
    if style.endswith("Letter") and 0 < number < 1000:
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif style.endswith("Roman") and 0 < number < 4000:
        text = ""
        for amount, letters in _ROMAN:
            times, number = divmod(number, amount)
            text += letters * times
    return text.upper() if style.startswith("upper") else text
