"""Reads AsciiDoc's headings, lists, tables, code and links, without its comments."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from core.documents import Reading
from ingest_jobs.readers import asciidoc_inline, limits, markup, tables
from ingest_jobs.readers.dates import parse_date
from ingest_jobs.readers.sites import front_matter
from ingest_jobs.readers.text import decode

_ATTRIBUTE = re.compile(r":(!?)(\w[\w-]*)(!?):(?:\s+(.*))?")
_CONDITION = re.compile(r"if(n?)(?:def|eval)::([^\[]*)\[(.*)\]")
_FENCE = re.compile(r"-{4,}|\.{4,}|```\w*|/{4,}|\+{4,}|\|={3,}")
_DELIMITER = re.compile(r"={4,}|\*{4,}|_{4,}|--")  # Opens and closes a block of other blocks.
_FRAME = re.compile(_DELIMITER.pattern + r"|\+|'{3}|<{3}|(?:include|image|video|toc)::.*\]")
_HEADING = re.compile(r"(={1,6}|#{1,6})\s+(.*?)(?: ={1,6})?")
_ITEM = re.compile(r"\s*(\*+|-|\.+|\d{1,9}\.)\s+(?:\[([ x*])\]\s+)?(.*)")
_TERM = re.compile(r"(\S.*?):{2,4}(?:\s+(.*))?")
_CELL = re.compile(r"(?:(?<!\S)(?:(\d{0,3})(?:\.(\d{1,3}))?\+)?[<^>]?(?:\.[<^>])?)?(?<!\\)\|")
_ADMONITIONS = ("NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION")


def read(data: bytes) -> Reading:
    front, text = front_matter.split(decode(data))
    if front.is_draft:
        return front_matter.DRAFT
    parser = _AsciiDocParser(text)
    markdown = markup.join(parser.blocks())
    return front.reading(markdown, date=parse_date(parser.attributes.get("revdate", "")))


class _AsciiDocParser:
    def __init__(self, text: str) -> None:
        self.attributes = dict(asciidoc_inline.BUILT_IN_ATTRIBUTES)
        self._lines = self._included_lines(text)
        self._outline = markup.Outline()
        self._numbers: Counter[int] = Counter()

    def _included_lines(self, text: str) -> Iterator[str]:
        """The lines that `ifdef` and `ifndef` let through. An `ifeval` lets none through."""
        conditions: list[bool] = []
        for line in map(str.rstrip, text.split("\n")):
            if found := _CONDITION.fullmatch(line):
                names = re.split("[,+]", found[2])
                test = all if "+" in found[2] else any
                holds = test(name in self.attributes for name in names) != bool(found[1])
                if not (found[2] and found[3]):
                    conditions.append(holds and conditions[-1:] != [False])
                elif holds and conditions[-1:] != [False]:
                    yield found[3]
            elif line.startswith("endif::"):
                del conditions[-1:]
            elif conditions[-1:] != [False]:
                yield line

    def blocks(self) -> Iterator[str]:
        paragraph: list[str] = []
        style = ""  # What the [brackets] above a block hold.
        for line in self._lines:
            if line.startswith("//") and not _FENCE.fullmatch(line):
                continue
            if paragraph and _ends_paragraph(line):
                yield self._paragraph(paragraph, style)
                paragraph, style = [], ""
            if paragraph:
                paragraph.append(line)
            elif found := _ATTRIBUTE.fullmatch(line):
                self.attributes[found[2]] = self._filled(found[4] or "")
                if found[1] or found[3]:
                    del self.attributes[found[2]]
            elif re.fullmatch(r"\[.*\]", line):
                style += line[1:-1]
            elif _FENCE.fullmatch(line) or (_is_unseen(style) and _DELIMITER.fullmatch(line)):
                closing = "```" if line.startswith("```") else line
                yield self._fenced(line, list(takewhile(closing.__ne__, self._lines)), style)
                style = ""
            elif found := _HEADING.fullmatch(line):
                self._end_list()
                yield f"{'#' * len(found[1])} {self._inline(found[2])}"
                style = ""
            elif re.match(r"\.[^\s.]", line):  # The title of the next block.
                yield markup.shield(self._inline(line[1:]))
            elif line and not _FRAME.fullmatch(line):
                paragraph = [line]
        yield self._paragraph(paragraph, style) if paragraph else ""

    def _filled(self, text: str) -> str:
        text = re.sub(r"(?<!\\)\{([\w-]+)\}", lambda m: self.attributes.get(m[1], m[0]), text)
        limits.check_size(len(text), limits.MAX_TEXT_BYTES, "unpacks to")
        return text

    def _inline(self, text: str) -> str:
        return asciidoc_inline.to_markdown(self._filled(text))

    def _end_list(self) -> None:
        self._outline.close()
        self._numbers.clear()

    def _paragraph(self, lines: list[str], style: str) -> str:
        if _is_unseen(style):
            return ""
        text = " ".join(line.removesuffix(" +") for line in lines)
        if item := _ITEM.fullmatch(text):
            return self._item(item[1], item[2], item[3])
        self._end_list()
        if text.startswith((" ", "\t")) or style.startswith("source"):
            return markup.fence("\n".join(lines))
        if term := _TERM.fullmatch(text):
            text = f"{term[1]}: {term[2] or ''}"
        label = f"{style.capitalize()}: " if style in _ADMONITIONS else ""
        return markup.shield(self._inline(label + text))

    def _item(self, marker: str, box: str | None, text: str) -> str:
        depth = 1 if marker[0].isdigit() else len(marker)
        self._numbers = Counter({n: count for n, count in self._numbers.items() if n <= depth})
        self._numbers[depth] += marker[0] == "."
        label = str(self._numbers[depth]) if marker[0] == "." else marker.strip("*-")
        mark = "" if box is None else markup.UNTICKED if box == " " else markup.TICKED
        return self._outline.item(depth, label, markup.shield(self._inline(f"{mark} {text}")))

    def _fenced(self, fence: str, lines: list[str], style: str) -> str:
        if fence[0] in "/+" or _is_unseen(style):  # A comment, or raw HTML.
            return ""
        if fence[0] != "|":
            return markup.fence("\n".join(lines))
        self._end_list()
        return self._table([line for line in lines if line and not line.startswith("//")], style)

    def _table(self, lines: list[str], style: str) -> str:
        """Cells run on from line to line, so `cols` or else the first line gives the width."""
        _, *found = _CELL.split("\n".join(lines))
        cells = [
            (self._inline(re.sub(r"\n[adehlms]$", "", text)), int(down or 1), int(across or 1))
            for across, down, text in zip(found[::3], found[1::3], found[2::3], strict=True)
        ]
        if not cells:
            return ""
        width = _stated_width(style) or sum(int(m[1] or 1) for m in _CELL.finditer(lines[0]))
        rows: list[list[tuple[str, int, int]]] = [[]]
        taken: Counter[int] = Counter()  # The columns that are filled in each row.
        for text, down, across in cells:
            while taken[len(rows) - 1] >= max(1, width):
                rows.append([])
            rows[-1].append((text, down, across))
            taken.update(dict.fromkeys(range(len(rows) - 1, len(rows) - 1 + down), across))
        return tables.arrange(tables.spread(rows)).markdown()


def _is_unseen(style: str) -> bool:
    return style == "comment" or "line-through" in style


def _ends_paragraph(line: str) -> bool:
    starts = (_FENCE, _FRAME, _ITEM, _TERM, _ATTRIBUTE)
    return not line or any(pattern.fullmatch(line) for pattern in starts)


def _stated_width(style: str) -> int:
    found = re.search(r'cols=(?:"(.*?)"|([^,]+))', style)
    columns = found[1] or found[2] or "" if found else ""
    if not columns or columns.isdigit():
        return int(columns or 0)
    return sum(
        int(each.partition("*")[0]) if "*" in each else 1 for each in re.split("[,;]", columns)
    )
