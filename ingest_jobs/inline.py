"""Turns a line of Markdown into plain text, and keeps its links beside that text.

While a block is put together, a link travels inside the text, between control characters.
"""

import re
from dataclasses import dataclass
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.utils import EnvType

from core.documents import Link
from core.text.layout import units
from ingest_jobs.readers import markup

CONTROLS = re.compile(r"[\x02-\x04]")
_LINK = re.compile(r"\x02([^\x02\x03]*)\x03([^\x04]*)\x04")
_LINK_PARTS = re.compile(r"\x02|\x03[^\x04]*\x04")
_SYNTAX = re.compile(r"[\n\\`*_\[<&~]")
_RAISED_DIGITS = re.compile(r"(?<=\d)[⁰¹²³⁴-⁹]+")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


@dataclass(frozen=True)
class LinkedText:
    text: str
    links: tuple[Link, ...] = ()


def marked_text(markdown: str, parser: MarkdownIt, references: EnvType) -> str:
    """The text, with its links marked in it. Struck-out text is withdrawn, so it is left out."""
    text = _parsed(markdown, parser, references) if _SYNTAX.search(markdown) else markdown
    if not text.isascii():  # Search folds "25²" to "252".
        text = _RAISED_DIGITS.sub(lambda found: f"^{found[0].translate(_LOWERED)}", text)
    return "\n".join(filter(None, map(markup.squeeze, text.split("\n"))))


def _parsed(markdown: str, parser: MarkdownIt, references: EnvType) -> str:
    written: list[str] = []
    struck, label_start, address = 0, 0, ""
    for token in parser.inline.parse(markdown, parser, references, []):
        match token.type:
            case "s_open" | "s_close":
                struck += token.nesting
            case _ if struck:
                pass
            case "text" | "text_special":
                written.append(token.content)
            case "code_inline":
                written.append(f"`{token.content}`")
            case "softbreak" | "hardbreak":
                written.append(" " if token.type == "softbreak" else "\n")
            case "link_open":
                label_start, address = len(written), str(token.attrs["href"])
            case "link_close" if markup.is_address(address):
                label = "".join(written[label_start:])
                if (words := label.strip()) and quote(markup.UNFILLED) not in address:
                    written[label_start:] = [label.replace(words, f"\x02{words}\x03{address}\x04")]
    return "".join(written)


def plain(marked: str) -> str:
    return _LINK_PARTS.sub("", marked)


def without_unfilled(marked: str) -> str:
    """Leave out each sentence that holds an unfilled variable, as it would pass for an answer."""
    if markup.UNFILLED not in marked:
        return marked
    kept, position = [], 0
    for unit in units(_LINK_PARTS.sub(lambda found: " " * len(found[0]), marked)):
        if markup.UNFILLED in unit.text:
            kept.append(marked[position : unit.start])
            position = unit.end
    text = _LINK.sub(
        lambda link: link[0] if link[1].strip() else "", "".join(kept) + marked[position:]
    )
    return "\n".join(markup.squeeze(line) for line in text.split("\n") if plain(line).strip())


def block(marked: str) -> LinkedText:
    """Take the links out of the text."""
    text, links, position = "", [], 0
    for found in _LINK.finditer(marked):
        text += plain(marked[position : found.start()])
        links.append(Link(len(text), len(text) + len(found[1]), found[2]))
        text += found[1]
        position = found.end()
    return LinkedText(text + plain(marked[position:]), tuple(links))
