"""Reads HTML as Markdown, keeping headings, lists, code, tables and links."""

from core.documents import Part, Reading
from ingest_jobs.readers import markup
from ingest_jobs.readers.dates import parse_date
from ingest_jobs.readers.html import visibility
from ingest_jobs.readers.html.content import content
from ingest_jobs.readers.html.flow import to_markdown
from ingest_jobs.readers.text import decode

__all__ = ["read", "read_fragment", "to_markdown"]

_DATES = (
    "meta[property='article:modified_time']",
    "meta[name='last-modified' i]",
    "meta[property='article:published_time']",
    "meta[name='date' i]",
)


def read(data: bytes) -> Reading:
    page = visibility.parse(decode(data))
    title = page.css_first("head > title")
    stated = (parse_date(tag.attrs.get("content") or "") for q in _DATES for tag in page.css(q))
    date = next(filter(None, stated), None)
    return Reading(
        (Part(to_markdown(content(page.body))),) if page.body else (),
        (markup.squeeze(title.text()) or None) if title else None,
        date,
    )


def read_fragment(fragment: str, css: str = "") -> str:
    """The Markdown for HTML that is all content, with no site around it."""
    page = visibility.parse(f"<style>{css}</style><body>{fragment}")
    return to_markdown(page.body) if page.body else ""
