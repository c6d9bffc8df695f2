"""Finds the code in Markdown, which no site's syntax applies to."""

import re
import textwrap

from ingest_jobs.readers import markup

LIST_MARKER = r"(?:[-*+]|\d{1,9}[.)])[ \t]+"
# A fence ends at its closing line, or else with the quote, list item or page that holds it.
_FENCE = rf"""
    ^(?:(?P<quoted>[ \t]*>[ \t>]*)|(?P<nested>[ \t]*{LIST_MARKER}|[ \t]{{2,}})|[ \t]?)
    (?P<fence>`{{3,}}+(?![^\n`]*`)|~{{3,}}+)[^\n]*
    (?:\n(?![ \t>]*(?P=fence)[`~]*[ \t]*$)(?(quoted)[ \t]*>|(?(nested)(?!\S)))[^\n]*)*+
    (?:\n[ \t>]*(?P=fence)[`~]*[ \t]*$)?
"""
_SPAN = rf"""
    (?<!`)(?P<ticks>`++)
    (?:[^\n]|\n(?![ \t>]*(?:$|{LIST_MARKER}|[|\#<{{]|```))){{1,1000}}?
    (?<!`)(?P=ticks)(?!`)
"""
# These need re.VERBOSE and re.MULTILINE. An escaped character is as literal as code is.
CODE = rf"{_FENCE} | {_SPAN} | \\[\\`{{\[<%~=^]"
_CODE = re.compile(rf"(?:^|(?=[`\\]))(?:{CODE})", re.VERBOSE | re.MULTILINE)
# Four spaces make code only below plain text. Below a tag, an item or a box, they nest.
_INDENTED = re.compile(
    rf"""{_FENCE}
    | (?P<above>(?:\A|^\n)(?!{LIST_MARKER}|\[\^|[\s{{<!?=:])[^\n]*(?:\n[^\s{{<!?=:*+-][^\n]*)*+
      (?<![>}}])\n(?:[ \t]*\n)++)
      (?P<code>(?:\ {{4}}|\t)(?![ \t]*(?:```|~~~|<))[^\n]*
               (?:\n(?:[ \t]*\n)*+(?:\ {{4}}|\t)[^\n]*)*+)
    """,
    re.VERBOSE | re.MULTILINE,
)
_PLACEHOLDER = re.compile(r"\x01(\d+)\x01")  # Decoded text holds no control characters.


def fence_indented(text: str) -> str:
    """Put fences around indented code, so that it is found like any other."""

    def fenced(found: re.Match[str]) -> str:
        if not found["code"]:
            return found[0]
        return found["above"] + markup.fence(textwrap.dedent(found["code"]))

    return _INDENTED.sub(fenced, text) if "\n\n    " in text or "\n\n\t" in text else text


class MaskedCode:
    """Markdown with a placeholder for each piece of code, so that patterns meet only prose."""

    def __init__(self, markdown: str) -> None:
        self._pieces: list[str] = []
        has_code = any(mark in markdown for mark in ("`", "~~~", "\\"))
        self.text = _CODE.sub(self._mask, markdown) if has_code else markdown

    def restore(self, text: str) -> str:
        return _PLACEHOLDER.sub(lambda found: self._pieces[int(found[1])], text)

    def _mask(self, found: re.Match[str]) -> str:
        margin = found.string[found.start() : found.start("fence")] if found["fence"] else ""
        self._pieces.append(found[0][len(margin) :])
        return f"{margin}\x01{len(self._pieces) - 1}\x01"
