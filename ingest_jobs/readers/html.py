"""Reads HTML as Markdown, keeping headings, lists, code and tables."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from core.documents import Part, Reading
from ingest_jobs.readers import markup, tables
from ingest_jobs.readers.dates import parse_date
from ingest_jobs.readers.html_content import content
from ingest_jobs.readers.text import decode

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CONTAINERS = {
    *("address", "article", "aside", "body", "caption", "center", "dd", "details", "div", "dl"),
    *("dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li"),
    *("main", "p", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr"),
}
_DATES = (
    "meta[property='article:modified_time']",
    "meta[name='last-modified' i]",
    "meta[property='article:published_time']",
    "meta[name='date' i]",
)
_LINE_BREAK = "\0"  # Stands for <br> while white space is folded. Parsed HTML never holds it.


def read(data: bytes) -> Reading:
    page = LexborHTMLParser(decode(data))
    title = page.css_first("head > title")
    stated = (parse_date(tag.attrs.get("content") or "") for q in _DATES for tag in page.css(q))
    date = next(filter(None, stated), None)
    root = content(page)
    return Reading(
        (Part(to_markdown(root)),) if root else (),
        (markup.squeeze(title.text()) or None) if title else None,
        date,
    )


def to_markdown(node: LexborNode) -> str:
    return markup.join(_Flow().blocks(node))


class _Flow:
    """Collects the blocks of one element. Loose text runs on until a block interrupts it."""

    def __init__(self) -> None:
        self._blocks: list[str] = []
        self._written: list[str] = []  # Markdown of the open paragraph.
        self._literal: list[str] = []  # Its latest text, escaped in one go: a tag may split "<b".

    def blocks(self, node: LexborNode) -> list[str]:
        self._children(node)
        self._close()
        return [block for block in self._blocks if block]

    def _children(self, node: LexborNode) -> None:
        for child in node.iter(include_text=True):
            self._add(child)

    def _add(self, node: LexborNode) -> None:
        tag = node.tag or ""
        if tag == "-text":
            self._literal.append(node.text_content or "")
        elif tag == "br":
            self._literal.append(_LINE_BREAK)
        elif _is_inline_code(node):
            self._write(markup.code(node.text()))
        elif tag == "sup":
            text = node.text()
            is_note = node.css_first("a") is not None and text.isdigit()
            self._literal.append(f"[{text}]" if is_note else markup.raised(text))
        elif (block := _block(node)) is not None:
            self._close()
            self._blocks.append(block)
        elif tag in _CONTAINERS:
            self._close()
            self._children(node)
            self._close()
        else:
            self._children(node)

    def _write(self, markdown: str) -> None:
        self._written += [markup.escape("".join(self._literal)), markdown]
        self._literal = []

    def _close(self) -> None:
        if self._literal or self._written:
            self._write("")
            for text in re.split(rf"{_LINE_BREAK}\s*{_LINE_BREAK}", "".join(self._written)):
                lines = filter(None, map(markup.squeeze, text.split(_LINE_BREAK)))
                self._blocks.append(markup.HARD_BREAK.join(map(markup.shield, lines)))
            self._written = []


def _is_inline_code(node: LexborNode) -> bool:
    if node.tag == "span":
        return node.attrs.get("class") == "docutils literal"
    return node.tag in ("code", "kbd", "samp", "tt") and node.css_first("pre") is None


def _block(node: LexborNode) -> str | None:
    match node.tag:
        case "pre":
            return _code(node)
        case "ul" | "ol":
            return "\n".join(_items(node))
        case "blockquote":
            return "\n".join(f"> {line}" for line in to_markdown(node).splitlines())
        case "table" if not _is_layout(node):
            return _table(node)
        case str(tag) if tag in _HEADINGS:
            return markup.heading(int(tag[1]), _spaced_text(node, " "))
    return None


def _spaced_text(node: LexborNode, line_end: str) -> str:
    for line_break in node.css("br"):
        line_break.replace_with(line_end)
    return node.text()


def _code(node: LexborNode) -> str:
    for line in node.css("div"):  # Some highlighters wrap each line, and give it no line end.
        if line.css_first("br, div div") is None and not line.text().endswith("\n"):
            line.insert_after("\n")
    classes = " ".join(each.attrs.get("class") or "" for each in node.css("pre, code"))
    language = re.search(r"\blang(?:uage)?-([\w+-]+)", classes)
    code = _spaced_text(node, "\n").strip("\n").rstrip()
    return markup.fence(code, language[1] if language else "") if code else ""


def _items(node: LexborNode) -> Iterator[str]:
    number = _number(node, "start", 1)
    margin = ""
    for child in node.iter():
        if child.tag in ("ul", "ol"):  # Editors put a sublist beside its item, not inside it.
            yield markup.hang(margin, "\n".join(_items(child)))
        elif blocks := _Flow().blocks(child):
            number = _number(child, "value", number)
            marker = f"{number}. " if node.tag == "ol" else "- "
            yield markup.hang(marker, markup.join(blocks))
            number, margin = number + 1, " " * len(marker)


def _number(node: LexborNode, attribute: str, default: int) -> int:
    digits = re.match(r"\s*([0-9]{1,6})", node.attrs.get(attribute) or "")
    return int(digits[1]) if digits else default


def _rows(table: LexborNode) -> list[list[LexborNode]]:
    rows = (row for group in table.iter() for row in group.iter() if row.tag == "tr")
    return [[cell for cell in row.iter() if cell.tag in ("td", "th")] for row in rows]


def _is_layout(table: LexborNode) -> bool:
    """A table that only positions its content is read as the blocks that it holds."""
    rows = _rows(table)
    if table.attrs.get("role") == "presentation" or all(len(row) < 2 for row in rows):
        return True
    if any(cell.tag == "th" for cell in rows[0]):
        return False
    inner = "table, h1, h2, h3, pre"
    return any(cell.css_first(inner) is not None for row in rows for cell in row)


def _table(node: LexborNode) -> str:
    rows = [row for row in _rows(node) if row]
    cells = [
        [
            (
                _cell(cell),
                _number(cell, "rowspan", 1) or len(rows),
                _number(cell, "colspan", 1) or 1,
            )
            for cell in row
        ]
        for row in rows
    ]
    captions = [to_markdown(child) for child in node.iter() if child.tag == "caption"]
    table = tables.arrange(tables.spread(cells), _header_rows(rows))
    return markup.join([*captions, table.markdown()])


def _cell(node: LexborNode) -> str:
    for block in reversed(node.css("pre, table, h1, h2, h3, h4, h5, h6, blockquote")):
        block.replace_with(f" {block.text(separator='' if block.tag == 'pre' else ' ')} ")
    return markup.squeeze(to_markdown(node))


def _header_rows(rows: list[list[LexborNode]]) -> int | None:
    def is_header(row: list[LexborNode]) -> bool:
        group = row[0].parent and row[0].parent.parent
        in_head = group is not None and group.tag == "thead"
        return in_head or all(
            cell.tag == "th" for cell in row if cell is not row[0] or len(row) == 1
        )

    count = next((index for index, row in enumerate(rows) if not is_header(row)), len(rows))
    names_rows = all(row[0].tag == "th" for row in rows[:2])
    return count or (0 if names_rows else None)
