"""Turns Notion's blocks and a database row's properties into HTML."""

from collections.abc import Mapping
from html import escape
from itertools import groupby
from typing import Any

from pydantic import BaseModel, ConfigDict

RichText = list[dict[str, Any]]

_LISTS = {"bulleted_list_item": "ul", "to_do": "ul", "numbered_list_item": "ol"}
_MARKS = {"code": "code", "strikethrough": "del"}
# Ids, and facts about the row that are no part of what it says.
_UNSHOWN = ("title", "relation", "created_by", "created_time", "last_edited_by", "last_edited_time")


class Block(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: str
    type: str
    has_children: bool = False
    children: list["Block"] = []

    @property
    def body(self) -> dict[str, Any]:
        return (self.model_extra or {}).get(self.type) or {}


def plain(text: RichText) -> str:
    return "".join(piece.get("plain_text", "") for piece in text)


def blocks_html(blocks: list[Block]) -> str:
    pieces = []
    for tag, group in groupby(blocks, key=lambda block: _LISTS.get(block.type)):
        run = list(group)
        inner = "".join(map(_block_html, run))
        start = int(run[0].body.get("list_start_index") or 1)
        pieces.append(f'<{tag} start="{start}">{inner}</{tag}>' if tag else inner)
    return "".join(pieces)


def properties_html(properties: Mapping[str, dict[str, Any]]) -> str:
    shown = {name: value for name, value in properties.items() if value["type"] not in _UNSHOWN}
    lines = (f"{name}: {text}" for name in sorted(shown) if (text := _value(shown[name])))
    return "".join(f"<p>{escape(line)}</p>" for line in lines)


def _block_html(block: Block) -> str:
    body, below = block.body, blocks_html(block.children)
    text = _marked(body.get("rich_text") or body.get("caption") or [])
    match block.type.split("_"):
        case ["heading", level] if level.isdecimal():
            tag = f"h{min(int(level) + 1, 6)}"  # The page's title is the first level.
            return f"<{tag}>{text}</{tag}>{below}"
        case ["to", "do"]:
            return f"<li>[{'x' if body.get('checked') else ' '}] {text}{below}</li>"
        case [_, "list", "item"]:
            return f"<li>{text}{below}</li>"
        case ["code"]:
            return f"<pre><code>{escape(plain(body.get('rich_text', [])))}</code></pre>"
        case ["table"]:
            if body.get("has_column_header") and block.children:
                below = _row_html(block.children[0], "th") + blocks_html(block.children[1:])
            return f"<table>{below}</table>"
        case ["table", "row"]:
            return _row_html(block, "td")
    text = text or escape(body.get("expression") or body.get("url") or "")
    return f"<p>{text}</p>{below}" if text else below


def _row_html(row: Block, tag: str) -> str:
    cells = "".join(f"<{tag}>{_marked(cell)}</{tag}>" for cell in row.body.get("cells", []))
    return f"<tr>{cells}</tr>"


def _marked(text: RichText) -> str:
    pieces = []
    for piece in text:
        marked = escape(plain([piece])).replace("\n", "<br>")
        for annotation, tag in _MARKS.items():
            if piece.get("annotations", {}).get(annotation):
                marked = f"<{tag}>{marked}</{tag}>"
        pieces.append(marked)
    return "".join(pieces)


def _value(value: Any) -> str:
    """A property's value as the table shows it. Most wrap it under the name of their type."""
    match value:
        case bool():
            return "yes" if value else "no"
        case str() | int() | float():
            return str(value)
        case [{"plain_text": _}, *_]:
            return plain(value)
        case list():
            return ", ".join(filter(None, map(_value, value)))
        case {"name": name}:
            return _value(name)
        case {"start": start}:
            return " to ".join(filter(None, (start, value.get("end"))))
        case {"prefix": prefix, "number": number}:
            return f"{prefix}-{number}" if prefix else _value(number)
        case {"type": kind}:
            return _value(value.get(kind))
    return ""
