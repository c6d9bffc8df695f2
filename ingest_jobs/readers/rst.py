"""Reads reStructuredText, with Sphinx's directives and roles, by way of HTML."""

import re
from collections import defaultdict
from typing import Any

from docutils import nodes
from docutils.core import publish_parts
from docutils.parsers.rst import Directive, directives, roles
from docutils.parsers.rst.languages import en
from selectolax.lexbor import LexborHTMLParser

from core.documents import Part, Reading
from ingest_jobs.readers import html
from ingest_jobs.readers.text import decode

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,  # A document must not pull in other files or URLs.
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "initial_header_level": 1,
    "strip_comments": True,
    "embed_stylesheet": False,
}
_CODE = ("code", "code-block", "sourcecode", "doctest", "testcode", "math")
_DROPPED = (
    "image",
    "include",
    "literalinclude",
    "raw",
    "toctree",
    "contents",
    "index",
    "highlight",
)


class _AnyOptions(defaultdict[str, Any]):
    def __bool__(self) -> bool:
        return True  # Docutils parses no options for a directive whose table of them is empty.


class _Lenient(Directive):
    """Keeps the text of a directive that docutils doesn't know, or would reject for an option."""

    has_content = True
    optional_arguments = 1
    final_argument_whitespace = True
    option_spec = _AnyOptions(lambda: directives.unchanged)

    def run(self) -> list[nodes.Node]:
        name = self.name.lower()
        if name in _DROPPED:
            return []
        if name in _CODE:
            return [nodes.literal_block(text="\n".join(self.content))]
        body = nodes.container()
        if name != "figure":  # The name can carry the meaning, as in "deprecated:: 2.0".
            label = f"{name.rpartition(':')[2].capitalize()}: {' '.join(self.arguments)}"
            body += nodes.paragraph(text=label)
        self.state.nested_parse(self.content, self.content_offset, body)
        return [body]


def _reference(name: str, source: str, text: str, *_: Any, **__: Any) -> Any:
    label = re.sub(r"(?<=\S)\s+<[^<>]*>$", "", nodes.unescape(text)).lstrip("~!")
    return [nodes.Text(label)], []


def read(data: bytes) -> Reading:
    text = decode(data)
    used = {name.lower() for name in re.findall(r"\.\. +([\w:.+-]+?) ?::(?=\s|$)", text)}
    for name in (used - en.directives.keys()) | {*_CODE, *_DROPPED, "figure"}:
        directives.register_directive(name, _Lenient)
    used = {name.lower() for name in re.findall(r":([\w:.+-]{1,40}):`", text)}
    for name in used - en.roles.keys():
        roles.register_local_role(name, _reference)
    parts = publish_parts(text, writer="html5", settings_overrides=_SETTINGS)
    body = LexborHTMLParser(parts["body"]).body
    return Reading((Part(html.to_markdown(body)),) if body else ())
