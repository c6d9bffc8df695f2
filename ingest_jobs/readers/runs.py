"""Writes runs of formatted text as Markdown, with their links and superscripts."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from ingest_jobs.readers import markup

_HYPERLINK_FIELD = re.compile(
    r'\s*HYPERLINK\s+"?([^"\s\\][^"]*?)"?(?:\s+\\l\s+"(.*?)")?(?:\s+\\|\s*$)'
)


class TextRun(NamedTuple):
    """A stretch of text with one look."""

    text: str
    address: str = ""  # Where it links to.
    raised: bool = False


def plain(runs: Iterable[TextRun]) -> str:
    texts = (
        (raised, "".join(run.text for run in group))
        for raised, group in groupby(runs, key=lambda run: run.raised)
    )
    return "".join(markup.raised(text) if raised else text for raised, text in texts)


def cell(runs: Iterable[TextRun]) -> str:
    """Markdown on one line."""
    return markup.squeeze(inline(runs))


def lines(runs: Iterable[TextRun]) -> str:
    """A paragraph of Markdown that keeps its line breaks."""
    found = filter(None, map(markup.squeeze, inline(runs).split("\n")))
    return markup.HARD_BREAK.join(map(markup.shield, found))


def inline(runs: Iterable[TextRun]) -> str:
    """Markdown with its white space as it was."""
    written = [""]
    for address, group in groupby(runs, key=lambda run: run.address):
        text = markup.escape(plain(group))
        if address:
            written[-1] = re.sub(r"!$", r"\\!", written[-1])  # Or the link would be an image.
            text = markup.link(text.replace("\n", " "), address)
        written.append(text)
    return "".join(written)


def field_address(instruction: str) -> str:
    """The address in a word processor's HYPERLINK field. It is empty for any other field."""
    found = _HYPERLINK_FIELD.match(instruction)
    return "#".join(filter(None, found.groups())) if found else ""
