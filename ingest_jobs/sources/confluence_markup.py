"""Turns Confluence's storage format into the HTML that a reader of the page would see."""

import re
from collections.abc import Callable
from html import escape
from urllib.parse import quote, urlencode

from lxml import html

from ingest_jobs.readers import markup
from ingest_jobs.sources.titles import titled_html

_RENAMED = {
    "ac:plain-text-body": "pre",
    "ac:rich-text-body": "div",
    "ac:task-list": "ul",
    "ac:task": "li",
    "ac:layout-cell": "div",
    "ac:adf-content": "div",
    "ac:link-body": "span",
    "ac:plain-text-link-body": "span",
}
_UNSEEN = frozenset(
    ("ac:task-id", "ac:task-uuid", "ac:placeholder", "ac:image", "ac:adf-attribute")
)
_MACRO = "ac:structured-macro"
_SHOWN_PARAMETERS = ("title", "label", "key")  # Of a panel, a tab or a status, and of a Jira issue.
_TICKS = {"tick": "✓", "cross": "✗"}
_BOXES = ("info", "note", "tip", "warning")
_PANEL = re.compile(r"(?:ui-)?(?:expand|tab|card)|localtab|auitabspage")  # Marketplace apps' too.
_FOR_SOME_READERS = re.compile(r"(?:show|hide)-(?:if|to|from)|hide|hidden.*|comment")


def to_html(title: str, storage: str, name_of: Callable[[str], str], space: str) -> bytes:
    """`name_of` gives the name for a mentioned person's account id. `space` is the page's key."""
    # The format is XML with HTML's entities. An HTML parser reads it once these two are gone.
    storage = re.sub(
        r"<!\[CDATA\[(.*?)(?:]]>|\Z)", lambda code: escape(code[1]), storage, flags=re.S
    )
    storage = re.sub(r"<((?:ac|ri):[\w-]+|time)(\s[^<>]*)?/>", r"<\1\2></\1>", storage)
    root = html.fragment_fromstring(storage, create_parent="div")
    for macro in [each for each in root.iter(_MACRO) if _is_hidden(each)]:
        macro.drop_tree()
    for element in reversed(list(root.iter("*"))):  # Children before their parents.
        address = _address(element, space) if element.tag == "ac:link" else None
        text = _shown_text(element, name_of)
        if text is not None:
            element.clear(keep_tail=True)
            element.tag, element.text = "span", text
        elif element.tag in _RENAMED:
            element.tag = _RENAMED[element.tag]
        elif element.tag == _MACRO:
            _set_title_apart(element)
        elif re.fullmatch(r"h[1-6]", element.tag):
            element.set("id", _anchor(element.text_content()))
        if address:
            element.tag = "a"
            element.set("href", address)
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
            return f"{markup.TICKED if text.strip() == 'complete' else markup.UNTICKED} "
        case "ac:emoticon":
            return _TICKS.get(element.get("ac:name", ""), element.get("ac:emoji-fallback", ""))
        case "ac:link" if not text.strip():
            names = "".join(_target_name(target, name_of) for target in element)
            return names or str(element.get("ac:anchor", ""))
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
    if macro.find("div") is None and macro.find("pre") is None:
        return
    name = macro.get("ac:name", "")
    titles = [parameter for parameter in macro.findall("span") if parameter.text]
    for parameter in titles:
        parameter.tag = "p"
    if titles and _PANEL.fullmatch(name):
        macro.tag, titles[0].tag = "details", "summary"
    elif name in _BOXES and (first := macro.find(".//p")) is not None:
        first.text = f"{name.capitalize()}: {first.text or ''}"


def _is_hidden(macro: html.HtmlElement) -> bool:
    """An excerpt or a table of properties can be hidden, and an app can hide text from some."""
    parameters = (each for each in macro if each.get("ac:name") == "hidden")
    is_marked = any((each.text or "").strip() == "true" for each in parameters)
    return is_marked or _FOR_SOME_READERS.fullmatch(macro.get("ac:name", "")) is not None


def _address(link: html.HtmlElement, space: str) -> str:
    """Confluence opens a page by its space and title. A person or a file gets no link."""
    anchor = f"#{quote(_anchor(link.get('ac:anchor')))}" if link.get("ac:anchor") else ""
    target = next((each for each in link if str(each.tag).startswith("ri:")), None)
    if target is None:
        return anchor
    key, title = target.get("ri:space-key") or space, target.get("ri:content-title")
    if target.tag != "ri:page" or not title:
        return ""
    return f"/wiki/pages/viewpage.action?{urlencode({'spaceKey': key, 'title': title})}{anchor}"


def _anchor(heading: str) -> str:
    return "-".join(heading.split())
