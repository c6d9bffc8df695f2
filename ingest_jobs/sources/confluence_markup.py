"""Turns Confluence's storage format into the HTML that a reader of the page would see."""

import re
from collections.abc import Callable
from html import escape

from lxml import html

from ingest_jobs.sources.titles import titled_html

_RENAMED = {
    "ac:plain-text-body": "pre",
    "ac:rich-text-body": "div",
    "ac:task-list": "ul",
    "ac:task": "li",
    "ac:layout-cell": "div",
    "ac:adf-content": "div",
}
_UNSEEN = frozenset(
    ("ac:task-id", "ac:task-uuid", "ac:placeholder", "ac:image", "ac:adf-attribute")
)
_SHOWN_PARAMETERS = ("title", "key")  # Of a panel or a status, and of a Jira issue.
_TICKS = {"tick": "✓", "cross": "✗"}


def to_html(title: str, storage: str, name_of: Callable[[str], str]) -> bytes:
    """`name_of` gives the name for a mentioned person's account id."""
    # The format is XML with HTML's entities. An HTML parser reads it once these two are gone.
    storage = re.sub(
        r"<!\[CDATA\[(.*?)(?:]]>|\Z)", lambda code: escape(code[1]), storage, flags=re.S
    )
    storage = re.sub(r"<((?:ac|ri):[\w-]+|time)(\s[^<>]*)?/>", r"<\1\2></\1>", storage)
    root = html.fragment_fromstring(storage, create_parent="div")
    for element in reversed(list(root.iter("*"))):  # Children before their parents.
        text = _shown_text(element, name_of)
        if text is not None:
            element.clear(keep_tail=True)
            element.tag, element.text = "span", text
        elif "line-through" in element.get("style", ""):
            element.tag = "del"
        elif element.tag in _RENAMED:
            element.tag = _RENAMED[element.tag]
        elif element.tag == "ac:structured-macro" and element.find("span") is not None:
            _set_title_apart(element)
    for element in list(root.iter("*")):
        if ":" in element.tag:
            element.drop_tag()
    return titled_html(title, html.tostring(root, encoding="unicode"))


def _shown_text(element: html.HtmlElement, name_of: Callable[[str], str]) -> str | None:
    """The text that stands for the element, or None if its own content does."""
    text = str(element.text_content()) if ":" in element.tag else ""
    match element.tag:
        case "ac:parameter":
            return text if element.get("ac:name") in _SHOWN_PARAMETERS else ""
        case "ac:task-status":
            return "[x] " if text.strip() == "complete" else "[ ] "
        case "ac:emoticon":
            return _TICKS.get(element.get("ac:name", ""), element.get("ac:emoji-fallback", ""))
        case "ac:link" if not text.strip():
            return "".join(_target_name(target, name_of) for target in element)
        case "ac:adf-fallback" if element.getparent().text_content().strip() != text.strip():
            return ""
        case "time":
            return str(element.get("datetime", ""))
    return "" if element.tag in _UNSEEN else None


def _target_name(target: html.HtmlElement, name_of: Callable[[str], str]) -> str:
    if account_id := target.get("ri:account-id"):
        return "@" + (name_of(account_id) or "someone")
    return str(target.get("ri:content-title") or target.get("ri:filename") or "")


def _set_title_apart(macro: html.HtmlElement) -> None:
    """A panel's title is a line of its own; a status or an issue key stays in its sentence."""
    if macro.find("div") is not None or macro.find("pre") is not None:
        for parameter in macro.findall("span"):
            parameter.tag = "p"
