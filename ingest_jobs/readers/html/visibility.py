"""Parses a page into what its reader sees: nothing hidden or struck out, and tabs with titles."""

import re
from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser, LexborNode

PANEL_TITLE = "data-panel-title"

_NEVER_SEEN = (
    "script, style, noscript, template, svg, canvas, iframe, object, video, audio, select,"
    "textarea, dialog, del, s, strike, rp, rt, annotation, .sr-only, .visually-hidden,"
    ".headerlink, .hash-link, .linenos, .tabbed-set > input, .sd-tab-set > input"
)
_MAYBE_UNSEEN = (
    "[hidden], .hidden, .d-none, .is-hidden,"
    "[style*=none i], [style*=hidden i], [style*=line-through i]"
)
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
_STRIKING_STYLE = re.compile(r"text-decoration(?:-line)?\s*:[^;}]*line-through", re.I)
_STYLE_SHEET = re.compile(r"(<style\b[^<>]*>)((?:[^<]++|<(?!/style))*+)", re.IGNORECASE)
_CHANGES_WHAT_IS_SEEN = re.compile(r"display|visibility|text-decoration", re.IGNORECASE)
# css_inline passes over every @media block, so those that hold at a desk are unwrapped.
_ON_A_WIDE_SCREEN = re.compile(
    r"@media(?:\s|only|screen|all|and|,|\(min-width[^(){}]*\))++\{((?:[^{}]*+\{[^{}]*+\})*+)\s*\}"
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table)")
_FOLD_NAME = re.compile(r"(?<![a-z])(?:tab|accordion|collaps|faq|answer)(?!le)", re.I)
# Where a set of tabs has its titles, and its panels: by ARIA, MkDocs and Sphinx.
_TAB_TITLES = "[role=tab], .tabbed-labels > label, .tabbed-set > label, .sd-tab-label"
_TAB_PANELS = "[role=tabpanel], .tabbed-block, .tabbed-set > label + div, .sd-tab-content"


def parse(source: str) -> LexborHTMLParser:
    page = LexborHTMLParser(_with_styles_applied(source))
    if body := page.body:
        remove(body.css(_NEVER_SEEN))
        _title_tabs(body)
        controls = (node.attrs.get("aria-controls") or "" for node in body.css("[aria-controls]"))
        folds = set(" ".join(controls).split())
        unseen = (node for node in body.css(_MAYBE_UNSEEN) if _is_unseen(node, folds))
        remove(node for node in unseen if node.tag != "body")
    return page


def remove(nodes: Iterable[LexborNode]) -> None:
    unique = {node.mem_id: node for node in nodes}  # A node is found once by each selector.
    for node in reversed(unique.values()):  # Children go before their parents.
        node.decompose(recursive=False)


def _with_styles_applied(source: str) -> str:
    """Only the page's own style sheets count. Linked ones are never fetched."""
    sheets = (css for tag, css in _STYLE_SHEET.findall(source) if "print" not in tag.lower())
    css = _ON_A_WIDE_SCREEN.sub(r"\1", "\n".join(filter(_CHANGES_WHAT_IS_SEEN.search, sheets)))
    if not (_HIDING_STYLE.search(css) or _STRIKING_STYLE.search(css)):
        return source
    import css_inline

    return css_inline.inline(source, style_tags="remove", link_tags="remove", extra_css=css)


def _title_tabs(body: LexborNode) -> None:
    """A panel names its tab or is named by it. Otherwise the two come in the same order."""
    tabs = body.css(_TAB_TITLES)
    panels = body.css(_TAB_PANELS) if tabs else []
    titles: dict[str | None, LexborNode] = {}
    for tab in tabs:
        target = tab.attrs.get("aria-controls") or (tab.attrs.get("href") or "").lstrip("#")
        titles |= {tab.id: tab, target: tab}
    for index, panel in enumerate(panels):
        names = filter(None, (panel.attrs.get("aria-labelledby"), panel.id))
        in_order = tabs[index] if len(tabs) == len(panels) else None
        if title := next(filter(None, map(titles.get, names)), in_order):
            panel.attrs[PANEL_TITLE] = title.text()
    remove(tabs if panels else [])


def _is_unseen(node: LexborNode, folds: set[str]) -> bool:
    """A closed tab or accordion is one click from view, so it counts as seen."""
    attributes = node.attributes
    style, classes = attributes.get("style") or "", attributes.get("class") or ""
    if _STRIKING_STYLE.search(style):
        return True
    if (
        attributes.get("role") in ("tabpanel", "region")
        or attributes.get("hidden") == "until-found"
        or PANEL_TITLE in attributes
        or node.id in folds
        or _FOLD_NAME.search(classes)
    ):
        return False
    by_class = {"hidden", "d-none", "is-hidden"} & {*classes.split()}
    is_hidden = by_class and not _SHOWN_WHEN_WIDE.search(classes)
    return bool(is_hidden or "hidden" in attributes or _HIDING_STYLE.search(style))
