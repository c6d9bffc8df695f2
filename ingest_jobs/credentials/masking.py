"""Replaces the credentials in a reading and in its chunks."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace

from core.documents import Chunk, Reading
from ingest_jobs.credentials.detector import find_credentials

VERSION = 1  # Raise it when the rules change, so that sync reads every file again.
MASK = "[masked credential]"
# A link whose address held a credential keeps its label, with the mask after it.
_MASKED_ADDRESS = re.compile(rf"\]\((?:[^\s()[]*+{re.escape(MASK)})++[^\s()]*+\)")


def mask_reading(reading: Reading) -> Reading:
    """Mask the Markdown, where a long credential is still whole and links have their addresses."""
    masked = _mask([part.markdown for part in reading.parts])
    texts = (_MASKED_ADDRESS.sub(f"]() {MASK}", text) if MASK in text else text for text in masked)
    parts = (replace(part, markdown=text) for part, text in zip(reading.parts, texts, strict=True))
    return replace(reading, parts=tuple(parts))


def has_mask(chunks: Iterable[Chunk]) -> bool:
    return any(MASK in chunk.searchable for chunk in chunks)


def mask_chunks(chunks: Sequence[Chunk]) -> list[Chunk]:
    """Mask one document's plain text, where a table's cell stands beside its header."""
    texts = _mask([chunk.text for chunk in chunks])
    labels = list(dict.fromkeys(x for c in chunks for x in (c.title, *c.headings, c.lead)))
    masked = dict(zip(labels, _mask(labels), strict=True))
    return [
        replace(
            chunk,
            text=text,
            links=chunk.links if text == chunk.text else (),  # Their offsets would be wrong.
            title=masked[chunk.title],
            headings=tuple(masked[heading] for heading in chunk.headings),
            lead=masked[chunk.lead],
        )
        for chunk, text in zip(chunks, texts, strict=True)
    ]


def _mask(texts: list[str]) -> list[str]:
    """The texts are scanned as one, since a private key may run over several."""
    spans = find_credentials(b"\n".join(map(_encode, texts)))
    if not spans:
        return texts
    masked, offset = [], 0
    for text in map(_encode, texts):
        pieces, kept_from = [], 0
        at = bisect_right(spans, offset, key=lambda span: span[1])
        while at < len(spans) and spans[at][0] < offset + len(text):
            start, end = spans[at]
            pieces.append(text[kept_from : max(start - offset, 0)])
            kept_from, at = end - offset, at + 1
        masked.append(MASK.encode().join([*pieces, text[kept_from:]]).decode(errors="replace"))
        offset += len(text) + 1
    return masked


def _encode(text: str) -> bytes:
    return text.encode(errors="replace")
