"""Gives the boxes, ticks and signs of symbol fonts their Unicode characters."""

import re
from functools import cache

from ingest_jobs.readers.markup import TICKED, UNTICKED

MARKS = f"{UNTICKED}{TICKED}☑□✓✔✗✘"  # Unlike a bullet, each says something about its line.
_PRIVATE_USE = 0xF000  # A file holds a symbol's code either as it is, or raised by this.
_FONTS = {
    "wingdings2": {"£*": UNTICKED, "QRST": TICKED, "P": "✓", "O": "✗"},
    "wingdings3": {},
    "wingdings": {"¨opr": UNTICKED, "þýx": TICKED, "ü": "✓", "û": "✗"},
    "webdings": {"c": UNTICKED, "a": "✓", "r": "✗"},
    "zapfdingbats": {"opqr❏❐❑❒": UNTICKED, "34": "✓", "5678": "✗"},
    "opensymbol": {"¨": UNTICKED, "þý": TICKED, "ü": "✓", "û": "✗"},  # Stands in for Wingdings.
    "marlett": {"ab": "✓", "r": "✗"},
    "symbol": {"Ö": "✓", "£": "≤", "³": "≥", "¹": "≠", "±": "±", "´": "×", "°": "°", "-": "-"},
}


def translate(text: str, font: str) -> str:
    """Text in any other font is returned as it is."""
    return text.translate(table) if (table := _table(font)) else text


def is_symbol_font(font: str) -> bool:
    return bool(_table(font))


def inserted(code: int, font: str) -> str:
    """A character from Insert > Symbol. One that is only an ornament gives an empty string."""
    character = chr(code | _PRIVATE_USE if code < 256 and is_symbol_font(font) else code)
    return re.sub("[\uf000-\uf0ff]", "", translate(character, font))


def bullet(character: str, font: str) -> str:
    """What a list item starts with if its bullet is a box, a tick or a cross; else nothing."""
    shown = translate(character, font)
    return f"{shown} " if shown and shown in MARKS else ""


@cache
def _table(font: str) -> dict[int, str]:
    name = re.sub(r"^[a-z]{6}\+|[ -]", "", font.lower())  # A PDF puts a tag before a subset's name.
    glyphs = next((glyphs for known, glyphs in _FONTS.items() if name.startswith(known)), {})
    return {
        ord(code) + offset: glyph
        for codes, glyph in glyphs.items()
        for code in codes
        for offset in (0, _PRIVATE_USE)
    }
