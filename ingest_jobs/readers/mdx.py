"""Reads MDX as Markdown: imports, comments and component tags go, and what they wrap stays."""

import re

from core.documents import Reading
from ingest_jobs.readers import markdown, markup

_CODE = re.compile(r"(^[ \t]*(`{3,}|~{3,})(?s:.*?)(?:^[ \t]*\2[`~]*[ \t]*$|\Z)|`[^`\n]+`)", re.M)
_SCRIPT = re.compile(
    r"^(?:import\s+(?:[{*'\"]|\w+(?:,|\s+from\s))|export\s+(?:const|default|function|let|\{))"
    r".*(?:\n.+)*|\{/\*(?s:.*?)(?:\*/\}|\Z)",
    re.M,
)
_COMPONENT = re.compile(r"<(/?)[A-Z][\w.]*(?:\s[^<>]*)?/?>")
_LABEL = re.compile(r"\b(?:label|title)=[\"']([^\"']+)")
_EDGE = "\0"  # Marks where a component opens or closes. Decoded text never holds it.


def read(data: bytes) -> Reading:
    return markdown.read(data, _without_components)


def _without_components(body: str) -> str:
    pieces = _CODE.split(body)  # Prose, code, its fence marks; and again.
    prose = (_COMPONENT.sub(_edge, _SCRIPT.sub("", piece)) for piece in pieces[::3])
    text = "".join(before + code for before, code in zip(prose, [*pieces[1::3], ""], strict=True))
    return markup.join(map(_dedent, text.split(_EDGE)))


def _edge(tag: re.Match[str]) -> str:
    """A tag that opens or ends its line parts two blocks; one inside a sentence just goes."""
    before = tag.string[max(0, tag.start() - 40) : tag.start()].rpartition("\n")[2]
    after = tag.string[tag.end() : tag.end() + 40].partition("\n")[0]
    if before.strip() and after.strip():
        return ""
    label = _LABEL.search(tag[0])
    return f"{_EDGE}**{markup.paragraph(label[1])}**{_EDGE}" if label else _EDGE


def _dedent(block: str) -> str:
    """MDX has no indented code, so authors indent what a component wraps."""
    first = next((line for line in block.split("\n") if line.strip()), "")
    margin = len(first) - len(first.lstrip())
    return re.sub(rf"(?m)^[ \t]{{0,{margin}}}", "", block).strip()
