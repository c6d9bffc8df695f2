"""Turns the HTML inside Markdown into Markdown, by rendering the blocks that hold it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

from markdown_it.utils import EnvType

from ingest_jobs.readers import commonmark, html
from ingest_jobs.readers.sites.tags import pairs

_TAG = re.compile(r"""(?<!\]\()<(/?)([A-Za-z][\w-]*+)(\s(?:"[^"<]*"|[^<>])*+|/)?>""")
_NEED_NO_CLOSING = {"br", "wbr", "hr", "p", "li", "tr", "td", "th", "div", "span", "sup", "sub"}
_EMPTY_ANCHOR = re.compile(
    r"""<a (?:name|id)=["']?([^\s"'<>{}]*)["']? ?(?:/>|></a>)([ \t]*$)?""", re.M
)
_STYLE_SHEET = re.compile(r"<style\b[^<>]*>([^<]*)", re.IGNORECASE)
_DEFINITION = re.compile(r"""^ {0,3}\[[^\]\n]+\]:\s*\S+(?: +["'(].*["')])? *$""", re.MULTILINE)
_HEADING_ID = re.compile(r"<(h[1-6])>(.*) \{#([^\s{}\"]+)\}</\1>")
_BLOCK_START = re.compile(r"\n[ \t]*\n(?=\S)")

_RENDERER = commonmark.parser(html=True).disable("code")  # Authors indent HTML to nest it.


def convert(text: str, restore_code: Callable[[str], str]) -> str:
    """`text` has its code masked, and so has what is left of it."""
    if "<" not in text:
        return text
    text = _EMPTY_ANCHOR.sub(_anchor, text)
    closed = {name.lower() for slash, name, _ in _TAG.findall(text) if slash}
    text = _TAG.sub(lambda tag: tag[0] if _is_markup(tag, closed) else f"&lt;{tag[0][1:]}", text)
    stretches = list(_stretches(text))
    if not stretches:
        return text
    css = "\n".join(_STYLE_SHEET.findall(text))
    references: EnvType = {}
    _RENDERER.parse(restore_code("\n\n".join(_DEFINITION.findall(text))), references)
    written, position = [], 0
    for start, end in stretches:
        page = _RENDERER.render(restore_code(text[start:end]), references)
        markdown = html.read_fragment(_HEADING_ID.sub(r'<\1 id="\3">\2</\1>', page), css)
        definitions = "\n".join(_DEFINITION.findall(text, start, end))
        written += [
            text[position:start],
            markdown,
            "\n\n",
            definitions,
            "\n\n" if definitions else "",
        ]
        position = end
    return "".join(written) + text[position:]


def _anchor(found: re.Match[str]) -> str:
    line = found.string[max(0, found.start() - 300) : found.start()].rpartition("\n")[2]
    ends_heading = line.startswith("#") and found[2] is not None and not line.endswith("} ")
    return f" {{#{found[1]}}}" if ends_heading and found[1] else ""


def _is_markup(tag: re.Match[str], closed: set[str]) -> bool:
    """Otherwise it is what the author wrote, as are <account-id> and List<String>."""
    name = tag[2].lower()
    return name in closed or name in _NEED_NO_CLOSING or "=" in tag[0] or tag[0].endswith("/>")


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    """Runs of whole blocks that hold every tag, each with its closing tag."""
    tags = list(_TAG.finditer(text))
    closers = dict(pairs([(tag[2].lower(), bool(tag[1])) for tag in tags]))
    edges = [0, *(found.end() for found in _BLOCK_START.finditer(text)), len(text)] if tags else []
    start = end = 0
    for index, tag in enumerate(tags):
        if tag.start() >= end:
            if end:
                yield start, end
            start = edges[bisect_right(edges, tag.start()) - 1]
        is_left_open = tag[2].lower() == "div" and not tag[1] and index not in closers
        last = len(text) if is_left_open else tags[closers.get(index, index)].end()
        end = max(end, edges[bisect_right(edges, last - 1)])
    if end:
        yield start, end
