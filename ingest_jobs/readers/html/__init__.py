"""Reads HTML as Markdown, keeping headings, lists, code, tables and links."""

from contextlib import suppress
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser

from core.documents import Reading
from ingest_jobs.readers import markup
from ingest_jobs.readers.dates import parse_date
from ingest_jobs.readers.html import visibility
from ingest_jobs.readers.html.content import content
from ingest_jobs.readers.html.flow import to_markdown
from ingest_jobs.readers.sites import front_matter, templates
from ingest_jobs.readers.text import decode

_DATES = (
    "meta[property='article:modified_time']",
    "meta[name='last-modified' i]",
    "meta[property='article:published_time']",
    "meta[name='date' i]",
)


def read(data: bytes) -> Reading:
    source = decode(data)
    front, rest = front_matter.split(source)
    if front.is_draft:
        return front_matter.DRAFT
    if rest != source:  # Front matter is what makes a site generator take it for a template.
        source = templates.render(rest, front, is_mdx=False)
    page = visibility.parse(source)
    _apply_base(page)
    head = page.css_first("head > title")
    stated = (parse_date(tag.attrs.get("content") or "") for q in _DATES for tag in page.css(q))
    text = to_markdown(content(page.body)) if page.body else ""
    title = markup.squeeze(head.text()) if head else ""
    return front.reading(text, title or None, next(filter(None, stated), None))


def _apply_base(page: LexborHTMLParser) -> None:
    """A page may say that its links are relative to another address than its own."""
    if base := page.css_first("base[href]"):
        for link in page.css("a[href]:not([href^='#'])"):
            with suppress(ValueError):
                link.attrs["href"] = urljoin(base.attrs["href"] or "", link.attrs["href"])


def read_fragment(fragment: str, css: str = "") -> str:
    """The Markdown for HTML that is all content, with no site around it."""
    page = visibility.parse(f"<style>{css}</style><body>{fragment}")
    return to_markdown(page.body) if page.body else ""
