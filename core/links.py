"""Finds the links inside a quote, or inside a model's sentence that repeats their labels."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Postfix, Prefix

from core.addresses import resolve
from core.documents import Link, Passage

_CONTEXT = 80  # Characters on each side of a label, which tell one "here" from another.
_LEAST_CONTEXT = 4  # One plain word, such as "form", is a label only beside the same words.


def links_in(text: str, passages: Sequence[Passage]) -> tuple[Link, ...]:
    """The links of `passages` that `text` holds, in order, with whole and safe addresses.

    `passages` are those that the text was taken from. An address only ever comes from them.
    """
    labels = {p.chunk.text[link.start : link.end] for p in passages for link in p.chunk.links}
    found: list[Link] = []
    for label in sorted(labels, key=lambda label: (-len(label), label)):
        for place in _places(label, text):
            start, end = place.span()
            is_free = all(end <= link.start or link.end <= start for link in found)
            if is_free and (address := _address(place, passages)):
                found.append(Link(start, end, address))
    return tuple(sorted(found, key=lambda link: link.start))


def _places(label: str, text: str) -> Iterator[re.Match[str]]:
    """Where the label stands as whole words, outside code."""
    before, after = r"(?<![a-z\d](?=[a-z\d]))", r"(?!(?<=[a-z\d])[a-z\d])"
    for place in re.finditer(before + re.escape(label) + after, text, re.IGNORECASE):
        if text.count("`", 0, place.start()) % 2 == 0:
            yield place


def _address(place: re.Match[str], passages: Sequence[Passage]) -> str | None:
    """That of the same words in the passages, where their surroundings are the most alike."""
    candidates = [
        (_shared_context(place, source), _linked_at(source, passage))
        for passage in passages
        for source in _places(place[0], passage.chunk.text)
    ]
    best = max((context for context, _ in candidates), default=0)
    is_plain_word = place[0].isalpha() and place[0].islower()
    if is_plain_word and best < _LEAST_CONTEXT and place[0] != place.string.strip("-. "):
        return None
    addresses = {address for context, address in candidates if context == best}
    return addresses.pop() if len(addresses) == 1 else None


def _shared_context(one: re.Match[str], other: re.Match[str]) -> int:
    before = [m.string[max(0, m.start() - _CONTEXT) : m.start()] for m in (one, other)]
    after = [m.string[m.end() : m.end() + _CONTEXT] for m in (one, other)]
    return int(Postfix.similarity(*before) + Prefix.similarity(*after))


def _linked_at(source: re.Match[str], passage: Passage) -> str | None:
    here = (link for link in passage.chunk.links if (link.start, link.end) == source.span())
    return next((resolve(link.address, passage) for link in here), None)
