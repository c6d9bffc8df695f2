"""The Markdown parser: CommonMark, with GitHub's tables and struck-out text."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph

_DEEPEST = 40  # A level of a list takes two.
_NEEDS_NO_ENCODING = re.compile(r"(?:[\w;/?:@&=+$,.!~*'()#-]++|%[0-9A-F]{2})*+", re.ASCII)


class _CommonMark(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        """The library takes every address apart, which is slow on a page of links."""
        return url if _NEEDS_NO_ENCODING.fullmatch(url) else super().normalizeLink(url)


def parser(*, html: bool) -> MarkdownIt:
    made = _CommonMark("commonmark", {"html": html, "maxNesting": _DEEPEST + 10})
    made.block.ruler.before("blockquote", "too_deep", _too_deep)
    return made.enable(["table", "strikethrough"])


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Read what is nested too deeply as text. At its own limit, the parser drops all the rest."""
    return state.level >= _DEEPEST and paragraph(state, start, end, silent)
