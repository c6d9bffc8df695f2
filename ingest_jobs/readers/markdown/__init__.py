"""Reads Markdown as a documentation site would publish it, and gives plain Markdown."""

import re

from core.documents import Part, Reading
from ingest_jobs.readers import markup
from ingest_jobs.readers.markdown import code, embedded_html, extensions, front_matter, templates
from ingest_jobs.readers.text import decode

_OPENING_HEADING = re.compile(r"# .*|.+\n=+ *$|", re.MULTILINE)


def read(data: bytes, *, is_mdx: bool = False) -> Reading:
    front, body = front_matter.split(decode(data))
    if front.is_draft:
        return Reading((), is_draft=True)
    body = templates.render(code.fence_indented(body), front, is_mdx=is_mdx)
    masked = code.Masked(body)
    body = masked.restore(embedded_html.convert(extensions.rewrite(masked.text), masked.restore))
    opening, rest = _after_title(body.strip("\n"))
    text = markup.join([opening, *map(markup.paragraph, front.shown_fields), rest])
    return Reading((Part(text),), front.title, front.date, status=front.status, has_slugs=True)


def _after_title(body: str) -> tuple[str, str]:
    end = found.end() if (found := _OPENING_HEADING.match(body)) else 0
    return body[:end], body[end:].lstrip("\n")
