"""Reads reStructuredText, with Sphinx's directives and roles, by way of HTML."""

import re
from collections import defaultdict
from html import escape
from typing import Any

from docutils import nodes
from docutils.core import publish_parts
from docutils.parsers.rst import Directive, directives, roles
from docutils.parsers.rst.languages import en

from core.documents import Reading
from ingest_jobs.readers import html, markup
from ingest_jobs.readers.sites import front_matter
from ingest_jobs.readers.text import decode

_STRUCK = ("strike", "strikethrough", "del", "deleted", "struck")  # Roles that projects define.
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
    "strip_elements_with_classes": [*_STRUCK, "hidden"],
}
_CODE = ("code", "code-block", "sourcecode", "doctest", "testcode", "math")
_DROPPED = (
    *("image", "include", "literalinclude", "raw", "toctree", "contents", "index", "highlight"),
    *("todo", "todolist", "ifconfig"),  # Only a site's settings turn these on.
)
_PANELS = ("tab", "tab-item", "group-tab", "dropdown", "collapse", "toggle")
_UNLABELLED = ("figure", "tabs", "tab-set", "only", "grid", "hlist")
_VARIABLE = re.compile(r"(?<![\w|])\|(\w(?:[\w .-]{0,40}\w)?)\|(?![^\W_])")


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
        argument = " ".join(self.arguments)
        if name in _DROPPED or (name == "only" and not _is_for_the_web(argument)):
            return []
        if name in _CODE:
            return [nodes.literal_block(text="\n".join(self.content))]
        body = nodes.container()
        if name not in (*_UNLABELLED, *_PANELS):  # A name has meaning: "deprecated:: 2.0".
            body += nodes.paragraph(text=f"{name.rpartition(':')[2].capitalize()}: {argument}")
        self.state.nested_parse(self.content, self.content_offset, body)
        if name not in _PANELS:
            return [body]
        opening = f"<details><summary>{escape(argument)}</summary>"
        return [
            nodes.raw("", opening, format="html"),
            body,
            nodes.raw("", "</details>", format="html"),
        ]


def _is_for_the_web(condition: str) -> bool:
    """Any other tag, such as "internal", is set by whoever builds the site."""
    sides = (side.split() for side in condition.split(" or "))
    return any(words in (["html"], ["builder_html"], ["not", "latex"]) for words in sides)


def _reference(name: str, source: str, text: str, *_: Any, **__: Any) -> Any:
    """Sphinx's roles are written :doc:`page` or :doc:`label <page>`."""
    text = nodes.unescape(text)
    target = re.search(r"(?<=\S)\s+<([^<>]*)>$", text)
    label = text[: target.start() if target else None].lstrip("~!")
    if name in ("doc", "download"):
        address = (target[1] if target else text) + (".rst" if name == "doc" else "")
        return [nodes.reference("", label, refuri=address)], []
    return [] if name in _STRUCK else [nodes.Text(label)], []


def read(data: bytes) -> Reading:
    front, text = front_matter.split(decode(data))
    if front.is_draft:
        return front_matter.DRAFT
    used = {name.lower() for name in re.findall(r"\.\. +([\w:.+-]+?) ?::(?=\s|$)", text)}
    for name in (used - en.directives.keys()) | {*_CODE, *_DROPPED, "figure"}:
        directives.register_directive(name, _Lenient)
    used = {name.lower() for name in re.findall(r":([\w:.+-]{1,40}):`", text)}
    for name in used - en.roles.keys():
        roles.register_local_role(name, _reference)
    # A site defines the substitutions that the page doesn't, such as |release|.
    unfilled = set(_VARIABLE.findall(text)) - set(re.findall(r"\.\. +\|([^|\n]+)\|", text))
    text += "".join(f"\n\n.. |{name}| replace:: {markup.UNFILLED}" for name in sorted(unfilled))
    parts = publish_parts(text, writer="html5", settings_overrides=_SETTINGS)
    return front.reading(html.read_fragment(parts["body"]))
