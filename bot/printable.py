"""Keeps text from acting as an escape sequence in a terminal, a log or an exported file."""

import re

# Control characters but for tab and newline, direction overrides, and unpaired surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Makes text from a user, a document or a model safe to print. Keeps its length."""
    return _UNPRINTABLE.sub(" ", text)
