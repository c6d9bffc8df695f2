"""Turns Notion's blocks and a database row's properties into HTML."""

from collections.abc import Mapping
from decimal import Decimal
from html import escape
from itertools import groupby
from typing import Any

from pydantic import BaseModel, ConfigDict

from ingest_jobs.readers import markup

RichText = list[dict[str, Any]]

_LISTS = {"bulleted_list_item": "ul", "to_do": "ul", "numbered_list_item": "ol"}
_MARKS = {"code": "code", "strikethrough": "del"}
_CURRENCY_SIGNS = {
    **{"dollar": "$", "euro": "€", "pound": "£", "yen": "¥", "rupee": "₹", "won": "₩"},
    **{"canadian_dollar": "CA$", "australian_dollar": "A$", "new_zealand_dollar": "NZ$"},
    **{"singapore_dollar": "S$", "hong_kong_dollar": "HK$", "real": "R$", "yuan": "CN¥"},
}
# Ids, and facts about the row that are no part of what it says.
_UNSHOWN = ("title", "relation", "created_by", "created_time", "last_edited_by", "last_edited_time")


class NotionBlock(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: str
    type: str
    has_children: bool = False
    children: list["NotionBlock"] = []

    @property
    def body(self) -> dict[str, Any]:
        return (self.model_extra or {}).get(self.type) or {}


def plain(text: RichText) -> str:
    return "".join(piece.get("plain_text", "") for piece in text)


def blocks_html(blocks: list[NotionBlock]) -> str:
    pieces = []
    for tag, group in groupby(blocks, key=lambda block: _LISTS.get(block.type)):
        run = list(group)
        inner = "".join(map(_block_html, run))
        start = int(run[0].body.get("list_start_index") or 1)
        pieces.append(f'<{tag} start="{start}">{inner}</{tag}>' if tag else inner)
    return "".join(pieces)


def properties_html(properties: Mapping[str, dict[str, Any]], formats: Mapping[str, str]) -> str:
    """`formats` has the number format of each column that has one, such as "euro"."""
    shown = sorted(name for name, value in properties.items() if value["type"] not in _UNSHOWN)
    values = ((name, _property_html(properties[name], formats.get(name, ""))) for name in shown)
    return "".join(f"<p>{escape(name)}: {value}</p>" for name, value in values if value)


def _property_html(value: dict[str, Any], number_format: str) -> str:
    match value:
        case {"type": "rich_text", "rich_text": text}:
            return _marked(text)
        case {"type": "number", "number": int() | float() as number}:
            return escape(_formatted(number, number_format))
    return escape(_value(value))


def _formatted(number: float, number_format: str) -> str:
    """Notion stores 15% as 0.15. A currency with no sign here is named, as in "5.00 krona"."""
    exact = Decimal(str(number))
    if number_format == "percent":
        return f"{(exact * 100).normalize():f}%"
    if number_format in ("", "number", "number_with_commas"):
        return f"{exact:,f}" if number_format == "number_with_commas" else f"{exact:f}"
    has_cents = number_format not in ("yen", "won") and exact == round(exact, 2)
    amount = f"{abs(exact):,.2f}" if has_cents else f"{abs(exact):,f}"
    sign = _CURRENCY_SIGNS.get(number_format)
    money = f"{sign}{amount}" if sign else f"{amount} {number_format.replace('_', ' ')}"
    return f"-{money}" if number < 0 else money


def _block_html(block: NotionBlock) -> str:
    body, below = block.body, blocks_html(block.children)
    text = _marked(body.get("rich_text") or body.get("caption") or [])
    match block.type.split("_"):
        case ["heading", level] if level.isdecimal():
            tag = f"h{min(int(level) + 1, 6)}"  # The page's title is the first level.
            return f'<{tag} id="{escape(block.id.replace("-", ""))}">{text}</{tag}>{below}'
        case ["toggle"] if text and below:
            return f"<details><summary>{text}</summary>{below}</details>"
        case ["to", "do"]:
            box = markup.TICKED if body.get("checked") else markup.UNTICKED
            return f"<li>{box} {text}{below}</li>"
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
    # A bookmark or an embed has an address. An uploaded file's expires within the hour.
    address = body.get("url") or (body.get("external") or {}).get("url") or ""
    text = text or escape(body.get("expression") or body.get("name") or body.get("url") or "")
    text = _linked(text, address) if text and block.type != "image" else text
    return f"<p>{text}</p>{below}" if text else below


def _row_html(row: NotionBlock, tag: str) -> str:
    cells = "".join(f"<{tag}>{_marked(cell)}</{tag}>" for cell in row.body.get("cells", []))
    return f"<tr>{cells}</tr>"


def _marked(text: RichText) -> str:
    pieces = []
    for piece in text:
        marked = escape(plain([piece])).replace("\n", "<br>")
        for annotation, tag in _MARKS.items():
            if piece.get("annotations", {}).get(annotation):
                marked = f"<{tag}>{marked}</{tag}>"
        pieces.append((piece.get("href"), marked))
    runs = groupby(pieces, key=lambda pair: pair[0])  # Part of a label may be in bold.
    return "".join(_linked("".join(each for _, each in run), href) for href, run in runs)


def _linked(label: str, address: str | None) -> str:
    return f'<a href="{escape(address)}">{label}</a>' if address else label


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
