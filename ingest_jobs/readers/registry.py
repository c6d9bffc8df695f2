"""Picks the reader for a file, and keeps a bad file from harming anything else."""

from dataclasses import replace

from core.documents import Reading
from core.errors import UnreadableError
from ingest_jobs.readers import limits, markdown, text
from ingest_jobs.readers.limits import MAX_FILE_BYTES

__all__ = ["MAX_FILE_BYTES", "SUFFIXES", "VERSION", "read"]

VERSION = 1  # Raise it when a reader's output changes, so that sync reads every file again.

_READERS = {
    ".md": markdown.read,
    ".markdown": markdown.read,
    ".mdx": markdown.read_mdx,
    ".txt": text.read,
}
SUFFIXES = frozenset(_READERS)


def read(data: bytes, suffix: str) -> Reading:
    """Raises UnreadableError. A blank document or a draft gives a reading with no parts."""
    if suffix not in _READERS:
        raise UnreadableError("Citewell has no reader for this kind of file.")
    limits.check_size(len(data), limits.MAX_TEXT_BYTES)
    reading = _READERS[suffix](data)
    return replace(reading, parts=tuple(part for part in reading.parts if part.markdown.strip()))
