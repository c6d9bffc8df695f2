"""Turn Markdown into headings and blocks of plain text, in the layout of `core.text.layout`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from markdown_it.token import Token
from markdown_it.utils import EnvType

from core.text.layout import FENCE
from ingest_jobs import inline, table_rows
from ingest_jobs.inline import LinkedText
from ingest_jobs.readers import commonmark, markup

_ANCHOR = re.compile(r"(?<!\\)\{#([^\s{}]+)\}$")
_BOLD = re.compile(r"(\*\*|__).+\1:?")
_LEVELS = 7  # Each quote or list item has a title and six levels of heading of its own.


class _Tokens(list[Token]):
    """Keeps a table's row as one token. Three for each cell would take gigabytes."""

    def append(self, token: Token) -> None:
        if token.type == "tr_close":
            cells = []
            while (inner := self.pop()).type != "tr_open":
                if inner.type == "inline":
                    cells.append(inner.content)
            token.meta["cells"] = cells[::-1]
        super().append(token)


_PARSER = commonmark.parser(html=False).disable("inline")  # Lines are parsed as they are needed.
_PARSER.core.ruler.before("block", "row_tokens", lambda state: setattr(state, "tokens", _Tokens()))


@dataclass(frozen=True)
class Heading:
    """One with no text ends the headings of its level, as the end of a tab does."""

    level: int
    label: LinkedText
    anchor: str | None = None  # The one that the page gives it.

    @property
    def is_nested(self) -> bool:
        return self.level >= _LEVELS


@dataclass
class _Container:
    """A quote or a list item. A heading in it holds only until it ends."""

    marker: str | None  # A list item's, until that is written. None for a quote.
    is_empty: bool = True
    has_heading: bool = False


def blocks(markdown: str) -> Iterator[Heading | LinkedText]:
    return _Walk(inline.CONTROLS.sub("", markdown)).blocks()


class _Walk:
    def __init__(self, markdown: str) -> None:
        self._references: EnvType = {}
        self._tokens = iter(_PARSER.parse(markdown, self._references))
        self._containers: list[_Container] = []
        self._numbers: list[int | None] = []  # Of each open list's next item. None for bullets.
        self._lines: list[str] = []  # Of the open list, which is one block.
        self._above = ""  # The last paragraph, which may be a table's caption.

    def blocks(self) -> Iterator[Heading | LinkedText]:
        for token in self._tokens:
            match token.type:
                case "heading_open":
                    yield from self._heading(int(token.tag[1]), next(self._tokens).content)
                case "inline":
                    yield from self._write(inline.without_unfilled(self._text(token.content)))
                case "fence" | "code_block":
                    code = token.content.strip("\n").replace(FENCE, "'''")
                    yield from self._write(f"{FENCE}\n{code}\n{FENCE}" if code.strip() else "")
                case "table_open":
                    yield from self._write("\n".join(self._rows()))
                case "bullet_list_open":
                    self._numbers.append(None)
                case "ordered_list_open":
                    self._numbers.append(int(token.attrs.get("start", 1)))
                case "bullet_list_close" | "ordered_list_close":
                    self._numbers.pop()
                    yield from () if self._numbers else self._end_list()
                case "list_item_open" | "blockquote_open":
                    self._open(token)
                case "list_item_close" | "blockquote_close":
                    level = len(self._containers) * _LEVELS
                    if self._containers.pop().has_heading:
                        yield from self._end_list()
                        yield Heading(level, LinkedText(""))

    def _text(self, markdown: str) -> str:
        return inline.marked_text(markdown, _PARSER, self._references)

    def _open(self, token: Token) -> None:
        marker = None
        if token.type == "list_item_open":
            number = self._numbers[-1]
            marker = "- " if number is None else f"{number}. "
            self._numbers[-1] = None if number is None else number + 1
        self._containers.append(_Container(marker))

    def _heading(self, level: int, markdown: str) -> Iterator[Heading | LinkedText]:
        anchor = _ANCHOR.search(markdown)
        text = self._text(markdown[: anchor.start()] if anchor else markdown)
        label = inline.block(markup.squeeze(text.replace(markup.UNFILLED, "…")))
        if not label.text:
            return
        if self._containers:
            container = self._containers[-1]
            level = len(self._containers) * _LEVELS + (0 if container.is_empty else level)
            container.is_empty, container.has_heading = False, True
        self._above = ""
        yield from self._end_list()
        yield Heading(level, label, anchor and anchor[1])

    def _write(self, text: str) -> Iterator[LinkedText]:
        self._above = text
        if not text:
            return
        items = [each for each in self._containers if each.marker is not None]
        markers = [item.marker for item in items if item.marker]
        for container in self._containers:
            container.marker, container.is_empty = container.marker and "", False
        if items:
            opening = "  " * (len(items) - len(markers)) + "".join(markers)
            text = f"\n{text}" if markers and text.startswith(FENCE) else text
            self._lines.append(opening + text.replace("\n", "\n" + "  " * len(items)))
        else:
            yield inline.block(text)

    def _end_list(self) -> Iterator[LinkedText]:
        if self._lines:
            yield inline.block("\n".join(self._lines))
            self._lines, self._above = [], ""

    def _rows(self) -> Iterator[str]:
        rows: list[list[str]] = []
        bold = set()
        for token in takewhile(lambda token: token.type != "table_close", self._tokens):
            if cells := token.meta.get("cells"):
                rows.append([self._text(cell) for cell in cells])
                if _BOLD.fullmatch(cells[0]):
                    bold.add(rows[-1][0])
        return table_rows.lines(rows, bold, self._above)
