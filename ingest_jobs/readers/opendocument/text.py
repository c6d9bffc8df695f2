"""Reads OpenDocument text as it looks with changes accepted, without comments or hidden text."""

from core.documents import Part, Reading
from ingest_jobs.readers import paragraphs
from ingest_jobs.readers.opendocument import package
from ingest_jobs.readers.opendocument.content import ContentWalker


def read(data: bytes) -> Reading:
    body, styles = package.body(data, "text")
    contents = list(ContentWalker(styles, body).contents(body, {}))
    return Reading((Part(paragraphs.document(contents)),))
