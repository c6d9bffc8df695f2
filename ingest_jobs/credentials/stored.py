"""Masks the chunks that were stored without a scan for credentials."""

from collections.abc import Iterator
from dataclasses import replace

from core.store.documents import DocumentStore, Update
from ingest_jobs.credentials.masking import has_mask, mask_chunks


def mask_stored(store: DocumentStore) -> Iterator[Update]:
    """Their source may be down, or their file unreadable, so this does not wait for a reading."""
    for document in store.known().values():
        if document.fingerprint and document.masked is None:
            stored = store.chunks(document)
            chunks = mask_chunks(stored)
            scanned = replace(document, masked=has_mask(chunks))
            yield Update(scanned, None if chunks == stored else chunks)
