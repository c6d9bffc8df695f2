"""Finds credentials by their shape, with Kingfisher's rules. Scanning calls no network."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

if TYPE_CHECKING:
    from kingfisher_sdk import Finding, Scanner

_RULES = Path(__file__).with_name("rules.yaml")
_WINDOW_BYTES = 48_000
_LONGEST_KEY_BYTES = 16_000
_ESCAPE = re.compile(rb"\\(?=[!-/:-@\[-`{-~])")  # Markdown writes ghp_x as ghp\_x.
_KEY_MATERIAL = re.compile(r"[A-Za-z0-9+/]{20}")


def find_credentials(text: bytes) -> list[tuple[int, int]]:
    """The start and end of each credential in UTF-8 text, in order and not overlapping."""
    found = sorted(_scan(_ESCAPE.sub(b"", text)))
    if not found:
        return []
    escapes = array("q", (escape.start() - n for n, escape in enumerate(_ESCAPE.finditer(text))))
    spans: list[tuple[int, int]] = []
    for start, end in found:
        start, end = start + bisect_left(escapes, start), end + bisect_right(escapes, end - 1)
        if spans and start <= spans[-1][1]:
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    return spans


def _scan(text: bytes) -> Iterator[tuple[int, int]]:
    """Windows keep the time linear: the rule for private keys looks ahead without a limit."""
    for at in range(0, len(text), _WINDOW_BYTES):
        for found in _scanner().scan(text[at : at + _WINDOW_BYTES + _LONGEST_KEY_BYTES]):
            if _is_secret(found):
                yield at + found.location["start_offset"], at + found.location["end_offset"]


def _is_secret(found: "Finding") -> bool:
    """Prose may name a key's first and last lines, and a placeholder has low confidence."""
    if found.secret.startswith("-----BEGIN"):
        return bool(_KEY_MATERIAL.search(found.secret))
    return found.visible and found.confidence != "low"


@cache
def _scanner() -> "Scanner":
    """Compiling the rules takes seconds, so they are kept beside the compiled models."""
    from kingfisher_sdk import Rules, Scanner

    rules = Rules([_RULES], cache_dir=user_cache_path("citewell") / "credential-rules")
    return Scanner(rules, base64=False)
