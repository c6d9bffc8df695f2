"""Reads Markdown as a documentation site would publish it, and gives plain Markdown."""

from dataclasses import replace

from core.documents import Reading
from ingest_jobs.readers.markdown import embedded_html, extensions
from ingest_jobs.readers.sites import code, front_matter, templates
from ingest_jobs.readers.text import decode


def read(data: bytes, *, is_mdx: bool = False) -> Reading:
    front, body = front_matter.split(decode(data))
    if front.is_draft:
        return front_matter.DRAFT
    body = templates.render(code.fence_indented(body), front, is_mdx=is_mdx)
    masked = code.MaskedCode(body)
    body = masked.restore(embedded_html.convert(extensions.rewrite(masked.text), masked.restore))
    return replace(front.reading(body.strip("\n")), has_slugs=True)
