"""Writes out the addresses of a statement's links, so that no label passes for another address."""

import re
import unicodedata
from dataclasses import replace

from core.documents import Link
from core.types import Statement

_LIKE_AN_ADDRESS = re.compile(r"://|\w[.@][^\W\d_]{2}|\w。[a-z]{2}|\d+(?:\.\d+){3}")
_PREFIX = re.compile(r"^(?:https?://|mailto:)?(?:www\.)?")


def with_addresses(statement: Statement, *, can_link: bool) -> Statement:
    """Put each address after its label, as in "the form (https://…)", and link that instead.

    Where a label `can_link`, that is done only if it reads as some other address.
    """
    text, position = "", 0
    links, emphasis = [], statement.emphasis
    for link in statement.links:
        text += statement.text[position : link.end]
        position = link.end
        label, around = statement.text[link.start : link.end], _whole_words(statement.text, link)
        if _is_address_of(around, link.address, exactly=not can_link) or (
            can_link and not _LIKE_AN_ADDRESS.search(around)
        ):
            links.append(Link(len(text) - len(label), len(text), link.address))
            continue
        shown = link.address.removeprefix("mailto:")
        at, added = len(text), f" ({shown})"
        links.append(Link(at + 2, at + 2 + len(shown), link.address))
        if emphasis:
            start, end = (edge + len(added) if edge > at else edge for edge in emphasis)
            emphasis = (start, end)
        text += added
    text += statement.text[position:]
    return replace(statement, text=text, links=tuple(links), emphasis=emphasis)


def _whole_words(text: str, link: Link) -> str:
    """The label and whatever touches it, as it looks: a label may be a part of an address."""
    before = re.split(r"\s", text[max(0, link.start - 100) : link.start])[-1]
    after = re.split(r"\s", text[link.end : link.end + 100])[0]
    words = unicodedata.normalize("NFKC", before + text[link.start : link.end] + after)
    return "".join(each for each in words if unicodedata.category(each) != "Cf")


def _is_address_of(words: str, address: str, *, exactly: bool) -> bool:
    """Unless it must be `exactly` the address, it may leave out the end of the path."""
    shown = _PREFIX.sub("", words.strip("`()<>\"'.,;:!?…/").lower())
    real = _PREFIX.sub("", address.lower()).rstrip("/")
    return shown == real or (
        not exactly and real.startswith((f"{shown}/", f"{shown}?", f"{shown}#"))
    )
