"""Reads MDX: Markdown in which every capitalised tag is a component, and braces hold a script."""

from core.documents import Reading
from ingest_jobs.readers import markdown


def read(data: bytes) -> Reading:
    return markdown.read(data, is_mdx=True)
