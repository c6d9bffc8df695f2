"""Turns the markup inside a line of AsciiDoc into Markdown."""

import re
from collections.abc import Iterator

from ingest_jobs.readers import markup, runs
from ingest_jobs.readers.runs import TextRun

BUILT_IN_ATTRIBUTES = {"nbsp": " ", "sp": " ", "empty": "", "plus": "+", "vbar": "|", "amp": "&"}

_CODE = re.compile(r"`\+?([^`]+?)\+?`")
# Each stretch is bounded, so that a long line of unclosed marks takes linear time.
_STRUCK = re.compile(r"\[\.?(?:line-through|strike|del)\](##?|\*|_).{1,2000}?\1")
_EMPHASIS = re.compile(
    r"(?:\[[.#]?[\w.-]{1,40}\])?(?:(\*\*|__|##)(.{1,500}?)\1|(?<!\w)([*_#])(?=\S)(.{1,500}?)(?<=\S)\3(?!\w))"
    r"|https?://[^\s\[]+"  # The marks in an address are a part of it.
)
_MACRO = re.compile(
    r"""(?P<address>(?:link:|xref:|https?://|mailto:)[^\s\[]{1,2000})\[(?P<label>[^\]]{0,500})\]
    | (?P<url>https?://[^\s\[]+)
    | footnote:\w{0,40}\[(?P<note>[^\]]{0,2000})\]
    | (?:kbd|btn|pass):\w{0,9}\[(?P<literal>[^\]]{0,500})\]
    | <<(?:[^,>]{1,200},)?(?P<reference>[^>]{1,200})>>
    | \^(?P<raised>[^\s^]{1,20})\^
    | (?:image|icon):[^\s\[]{1,500}\[[^\]]{0,500}\] | \[\[[\w:.-]{1,100}\]\]
    """,
    re.VERBOSE,
)


def to_markdown(text: str) -> str:
    pieces = _CODE.split(_STRUCK.sub("", markup.squeeze(text).replace("\\|", "|")))
    written = (
        markup.code(piece) if index % 2 else runs.inline(_runs(piece))
        for index, piece in enumerate(pieces)
    )
    return markup.squeeze("".join(written))


def _runs(text: str) -> Iterator[TextRun]:
    text, at = _plain(text), 0
    for macro in _MACRO.finditer(text):
        yield _prose(text[at : macro.start()])
        at = macro.end()
        if address := re.sub("^link:|^xref:", "", macro["address"] or ""):
            label = re.sub(r"\^$|,\s*\w+=.*", "", macro["label"]).strip('"')
            yield TextRun(label or address.removeprefix("mailto:"), address)
        elif macro["note"]:
            yield TextRun(f" ({macro['note']})")
        else:
            shown = macro["url"] or macro["literal"] or macro["reference"] or macro["raised"]
            yield TextRun(shown or "", raised=bool(macro["raised"]))
    yield _prose(text[at:])


def _prose(text: str) -> TextRun:
    """An attribute that is still in braces is one that the site would fill in."""
    return TextRun(re.sub(r"(?<![\w/\\$])\{[\w-]+\}", markup.UNFILLED, text))


def _plain(text: str) -> str:
    """Without the marks for bold, italics and highlights, which may be nested."""
    return _EMPHASIS.sub(lambda m: _plain(inner) if (inner := m[2] or m[4]) else m[0], text)
