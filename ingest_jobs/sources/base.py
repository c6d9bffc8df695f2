"""What sync asks of every source."""

import datetime as dt
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Entry:
    """A document as a listing shows it."""

    path: str  # Unique inside the source, with forward slashes. Citations show it.
    version: str  # Cheap to get, and different whenever the content may be.
    url: str | None = None
    date: dt.date | None = None  # Used when the content states none.
    title: str | None = None  # Likewise.
    ref: str = ""  # Whatever the source needs to fetch it, such as a page id.
    memo: str = ""  # Stored, and handed back at the next listing.


@dataclass(frozen=True)
class Content:
    data: bytes
    suffix: str  # Picks the reader: ".md", ".pdf" and so on, in lower case.


class Source(Protocol):
    def entries(self, known: Mapping[str, Entry]) -> Iterator[Entry]:
        """Yield every document that may be indexed, given the last sync's entries by path.

        Raises SourceError, at any point, unless the listing is complete.
        """
        ...

    def fetch(self, entry: Entry) -> Content:
        """Raises UnreadableError for a fault of this document, SourceError for an outage."""
        ...

    def withdrew(self, entry: Entry) -> bool:
        """After a complete listing that lacks the entry: whether that was on purpose.

        What is excluded, restricted or archived must leave even if nothing else is listed.
        """
        ...

    def close(self) -> None: ...
