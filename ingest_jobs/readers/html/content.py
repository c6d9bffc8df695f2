"""Finds a web page's content: what is left without its navigation and the site's furniture."""

import re

from selectolax.lexbor import LexborNode

from ingest_jobs.readers.html.visibility import remove

_NEVER_CONTENT = (
    "nav, [role=navigation], [role=search], [role=banner], [role=contentinfo], [role=dialog],"
    "[role=alertdialog], [role=menu], .mw-editsection"
)
_MAYBE_FURNITURE = (
    "header, footer, aside, :is(div, ul, ol, table, a, section, form):is([class], [id])"
)
_FURNITURE_NAME = re.compile(
    r"(?<![a-z])(?:nav|navbar|navbox|navigation|menu|sidebar|breadcrumbs?|toc|header|footer"
    r"|pagination|pager|share|social|skip|catlinks|dropdown|related)(?![a-z])"
)
_CONSENT_NAME = re.compile(r"(?:cookie|consent)s?[-_]?(?:banner|bar|consent|notice|popup)")


def content(body: LexborNode) -> LexborNode:
    remove(node for node in body.css(_NEVER_CONTENT) if node.tag != "body")
    root = _main(body)
    remove(node for node in root.css("button") if not _is_accordion(node))
    remove(node for node in root.css("a[href^='#']") if node.text().strip() in ("#", "¶", "§"))
    candidates = root.css(_MAYBE_FURNITURE)
    remove(node for node in candidates if node.mem_id != root.mem_id and _is_furniture(node))
    return root


def _is_accordion(button: LexborNode) -> bool:
    """Its label is a heading or a question, not a command such as "Copy"."""
    in_heading = button.parent is not None and re.fullmatch(r"h\d|dt", button.parent.tag or "")
    return bool(in_heading) or button.text().strip().endswith("?")


def _main(body: LexborNode) -> LexborNode:
    marked = [node for node in body.css("main, [role=main]") if node.text().strip()]
    if len({node.mem_id for node in marked}) == 1:
        return marked[0]
    articles = body.css("article")
    if len(articles) == 1 and _length(articles[0]) * 3 > _length(body) * 2:
        return articles[0]
    return body


def _is_furniture(node: LexborNode) -> bool:
    name = f"{node.tag} {node.attrs.get('class') or ''} {node.id or ''}".lower()
    if _CONSENT_NAME.search(name):
        return node.css_first("h1, h2") is None
    if node.tag != "aside" and not _FURNITURE_NAME.search(name):
        return False
    if node.css_first("h1") is not None:
        return False
    if node.tag == "footer" and node.parent is not None and node.parent.tag == "body":
        return True
    # A name alone proves little ("menu" may be the canteen's), so it must be mostly links too.
    return sum(map(_length, node.css("a"))) * 2 >= _length(node)


def _length(node: LexborNode) -> int:
    return len("".join(node.text().split()))
