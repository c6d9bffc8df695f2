"""Turn Markdown into headings and blocks of plain text, in the layout of `core.text.layout`."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from selectolax.lexbor import LexborHTMLParser

from core.text.layout import CELL_BREAK, FENCE
from ingest_jobs.readers.html import to_markdown

_PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])

# Only HTML's own elements are markup: <account-id> and List<String> are what the author wrote.
_BREAKING = "blockquote|br|d[dlt]|details|div|fig(?:ure|caption)|h[1-6r]|li|[ou]l|p|pre|summary|tr"
_INLINE = "a|b|center|code|em|font|i|iframe|img|kbd|mark|small|span|strong|su[bp]|u|video"
_TABULAR = "table|tbody|thead|t[dh]"
_TAG = re.compile(rf"</?(?:({_BREAKING})|({_TABULAR})|{_INLINE})(?:\s[^<>]*)?/?>", re.IGNORECASE)
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style|svg)\b.*?(?:</\1>|\Z)", re.DOTALL)
_TEMPLATE = re.compile(
    r"\{%[^{}]*%\}|\{(?:: [.#\w]|:\.[a-z]|#[a-z])[^{}\n]*\}|\[!INCLUDE[^\]]*\]|^:::.*:::$|^:::+\s*$"
)
_ALERT = re.compile(r"^(?:\[!([A-Za-z]+)\]|:::+ ?([a-z]+))\s*")


@dataclass(frozen=True)
class Heading:
    level: int
    text: str


def blocks(markdown: str) -> Iterator[Heading | str]:
    for node in SyntaxTreeNode(_PARSER.parse(markdown)).children:
        if node.type == "heading":
            if text := " ".join(_inline(node).split()):
                yield Heading(int(node.tag[1]), text)
        else:
            yield from filter(None, _block(node))


def _block(node: SyntaxTreeNode) -> list[str]:
    match node.type:
        case "paragraph" | "heading":
            return [_tidy(_inline(node))]
        case "fence" | "code_block":
            code = node.content.strip("\n").replace(FENCE, "'''")
            return [f"{FENCE}\n{code}\n{FENCE}" if code.strip() else ""]
        case "html_block" if "<table" in node.content and "</table>" in node.content:
            page = LexborHTMLParser(node.content).body
            found = blocks(to_markdown(page)) if page else ()
            return [block.text if isinstance(block, Heading) else block for block in found]
        case "html_block":
            text = _untagged(" ".join(node.content.split()))
            return [_tidy(html.unescape(_TEMPLATE.sub("", text)))]
        case "bullet_list" | "ordered_list":
            return ["\n".join(_items(node))]
        case "table":
            return ["\n".join(_rows(node))]
    return [text for child in node.children for text in _block(child)]


def _items(node: SyntaxTreeNode) -> Iterator[str]:
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        marker = f"{number}. " if node.type == "ordered_list" else "- "
        if text := "\n".join(filter(None, _block(item))):
            lead = "\n" if text.startswith(FENCE) else ""
            yield marker + (lead + text).replace("\n", "\n  ")


def _rows(table: SyntaxTreeNode) -> Iterator[str]:
    header, *rows = (
        [" ".join(_tidy(_inline(cell)).split()) for cell in row.children]
        for group in table.children
        for row in group.children
    )
    if not rows:
        yield CELL_BREAK.join(filter(None, header))
    for row in rows:
        cells = zip(header, row, strict=True)
        if any(row):
            yield CELL_BREAK.join(
                f"{name}: {cell}" if name else cell for name, cell in cells if cell
            )


def _inline(node: SyntaxTreeNode) -> str:
    match node.type:
        case "text":
            return _TEMPLATE.sub("", node.content)
        case "code_inline":
            return f"`{node.content}`"
        case "softbreak":
            return " "
        case "hardbreak":
            return "\n"
        case "html_inline":
            return _untagged(node.content)
        case "image" | "s":  # Struck-out text is withdrawn, and would be quoted as if it held.
            return ""
    text = "".join(map(_inline, node.children))
    return text if "`" in text else _TEMPLATE.sub("", text)  # A tag may span several nodes.


def _untagged(text: str) -> str:
    return _TAG.sub(lambda tag: "\n" if tag[1] else " " if tag[2] else "", _HIDDEN.sub("", text))


def _tidy(text: str) -> str:
    lines = (" ".join(line.split()) for line in text.split("\n"))
    text = "\n".join(filter(None, lines))
    return _ALERT.sub(lambda alert: f"{(alert[1] or alert[2]).title()}: ", text).strip()
