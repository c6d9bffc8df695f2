"""What the library asks of an index. An index holds no text, and can be rebuilt from SQL."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

DENSE = "dense"
KEYWORDS = "keywords"
SOURCE = "source"
SEARCH_BREADTH = 256  # HNSW's `ef`.


@dataclass(frozen=True)
class Sparse:
    terms: list[int]
    weights: list[float]


@dataclass(frozen=True)
class Point:
    id: int  # The chunk's, which is never 0.
    source: str
    keywords: Sparse
    vector: list[float] | None  # None until the chunk is embedded.


class Embedding(Protocol):
    """The model whose vectors an index holds."""

    @property
    def name(self) -> str: ...

    @property
    def dimensions(self) -> int: ...


class Index(Protocol):
    """One thread writes while any number search. Failures are raised as OutageError."""

    def search(self, query: Sparse | list[float], sources: frozenset[str], limit: int) -> list[int]:
        """Ids by falling dot product, from the given sources alone."""
        ...

    def writing(self) -> AbstractContextManager[bool]:
        """Try to become the only writer; yield whether that was won."""
        ...

    def write(self, points: Sequence[Point], removed: Sequence[int]) -> None:
        """Add or wholly replace the points. Safe to repeat."""
        ...

    def clear(self) -> None:
        """Drop every point, and the mark."""
        ...

    def mark(self) -> str | None:
        """The last change in SQL that the index is known to hold."""
        ...

    def set_mark(self, mark: str) -> None: ...

    def tend(self, quiet: bool) -> None:
        """Do upkeep. Called about once a second, with `quiet` while no documents are changing."""
        ...

    def close(self) -> None: ...
