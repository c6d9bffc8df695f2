"""Writes the elements of a page as Markdown."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from ingest_jobs.readers import markup
from ingest_jobs.readers.html import table
from ingest_jobs.readers.html.visibility import PANEL_TITLE

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CONTAINERS = {
    *("address", "article", "aside", "body", "caption", "center", "dd", "details", "div", "dl"),
    *("dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li"),
    *("main", "p", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr"),
}
_PLAIN_WRAPPERS = ("span", "b", "i", "em", "strong")
_STRUCTURES = "pre, table, h1, h2, h3, h4, h5, h6, blockquote, details"
_LINE_BREAK = "\0"  # Stands for <br> while white space is folded. Parsed HTML never holds it.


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
        elif tag == "a" and (address := _address(node)):
            self._link(node, address)
        elif tag == "br":
            self._literal.append(_LINE_BREAK)
        elif _is_inline_code(node):
            self._write(markup.code(node.text()))
        elif tag == "sup":
            self._literal.append(markup.raised(node.text()))
        elif tag == "input":
            self._literal.append(_input(node))
        elif tag in _PLAIN_WRAPPERS:
            self._children(node)
        elif (block := _block(node)) is not None:
            self._close()
            self._blocks.append(block)
        elif tag in _CONTAINERS:
            self._close()
            self._children(node)
            self._close()
        else:
            self._children(node)

    def _link(self, node: LexborNode, address: str) -> None:
        text = node.text()
        label = markup.escape(text) if _is_only_text(node) else " ".join(_Flow().blocks(node))
        self._literal.append(" " if text[:1].isspace() else "")
        self._write("")
        if self._written[-2].endswith("!"):  # It would make the link an image.
            self._written[-2] = self._written[-2][:-1] + "\\!"
        self._written.append(markup.link(markup.squeeze(label), address))
        self._literal.append(" " if text[-1:].isspace() else "")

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


def _address(anchor: LexborNode) -> str:
    """Empty for a link that leads nowhere, or that wraps more than a label can hold."""
    address = (anchor.attrs.get("href") or "").strip()
    if address == "#" or not markup.is_address(address):
        return ""
    is_label = _is_only_text(anchor) or not anchor.css_first(f"ul, ol, {_STRUCTURES}")
    return address if is_label else ""


def _is_only_text(node: LexborNode) -> bool:
    """Whether it holds one text, however many plain wrappers lie around that."""
    only = node.child
    if only is None or only.next is not None or _is_inline_code(only):
        return False
    return only.tag == "-text" or (only.tag in _PLAIN_WRAPPERS and _is_only_text(only))


def _input(node: LexborNode) -> str:
    """A box as it is ticked, or what is typed in a field."""
    attributes = node.attributes
    kind = (attributes.get("type") or "text").lower()
    if kind not in ("checkbox", "radio"):
        is_shown = kind in ("text", "number", "date", "time", "email", "tel", "url")
        return f" {attributes.get('value') or ''} " if is_shown else ""
    label = node.next
    if label is not None and label.tag == "label" and not label.text().strip():
        return ""  # A switch for the style sheet, which no reader sees.
    return f" {markup.TICKED if 'checked' in attributes else markup.UNTICKED} "


def _block(node: LexborNode) -> str | None:
    match node.tag:
        case "div" | "section" if title := node.attrs.get(PANEL_TITLE):
            return markup.panel(markup.escape(title), to_markdown(node))
        case "details" if summary := next((n for n in node.iter() if n.tag == "summary"), None):
            title = markup.escape(_spaced_text(summary, " "))
            summary.decompose(recursive=False)
            return markup.panel(title, to_markdown(node))
        case "pre":
            return _code(node)
        case "ul" | "ol":
            return "\n".join(_items(node))
        case "blockquote":
            return markup.quoted(to_markdown(node))
        case "table" if not table.is_layout(node):
            captions = [to_markdown(child) for child in node.iter() if child.tag == "caption"]
            return markup.join([*captions, table.read(node, _one_line).markdown()])
        case str(tag) if tag in _HEADINGS:
            return _heading(node, int(tag[1]))
    return None


def _heading(node: LexborNode, level: int) -> str:
    """Its anchor is its own id, that of something in it, or that of the section that it opens."""
    inner = node.css_first("[id], a[name]")
    parent = node.parent
    anchor = inner and (inner.id or inner.attrs.get("name"))
    if not anchor and parent and parent.tag == "section":
        first = parent.css_first("h1, h2, h3, h4, h5, h6")
        anchor = parent.id if first and first.mem_id == node.mem_id else None
    line = markup.heading(level, _spaced_text(node, " "))
    link = node.css_first("a[href]:not([href^='#'])")
    if line and link and link.text().strip():
        line = f"{'#' * level} {_one_line(node)}"
    return f"{line} {{#{anchor}}}" if line and re.fullmatch(r"[^\s{}]+", anchor or "") else line


def _one_line(node: LexborNode) -> str:
    """The content of a cell or a heading, where Markdown allows no blocks."""
    for block in reversed(node.css(_STRUCTURES)):
        if block.mem_id != node.mem_id:
            block.replace_with(f" {block.text(separator='' if block.tag == 'pre' else ' ')} ")
    return markup.squeeze(to_markdown(node))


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
    number = table.number(node, "start", 1)
    margin = ""
    for child in node.iter():
        if child.tag in ("ul", "ol"):  # Editors put a sublist beside its item, not inside it.
            yield markup.hang(margin, "\n".join(_items(child)))
        elif blocks := _Flow().blocks(child):
            number = table.number(child, "value", number)
            marker = f"{number}. " if node.tag == "ol" else "- "
            yield markup.hang(marker, markup.join(blocks))
            number, margin = number + 1, " " * len(marker)
