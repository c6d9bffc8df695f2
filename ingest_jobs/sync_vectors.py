"""Embeds the text that a sync has stored."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from core.store.batches import batches
from core.store.vectors import VectorStore

_BATCH = 128
_HEAD_START_S = 2.0


class PassageEmbedder(Protocol):
    @property
    def name(self) -> str: ...

    def fits(self, text: str) -> bool: ...

    def embed(self, texts: Sequence[str], background: bool = False) -> NDArray[np.float32]: ...


class VectorFiller:
    """Gives one source's chunks the vectors that they lack, committing batch by batch."""

    def __init__(
        self, store: VectorStore, source: str, embedder: PassageEmbedder, background: bool
    ) -> None:
        self._store = store
        self._source = source
        self._embed = partial(embedder.embed, background=background)
        self.embedded = 0

    def fill(self, going_on: Callable[[int, int], bool | None]) -> None:
        """Before each batch `going_on` hears how many are done of how many; False calls a halt."""
        missing = self._store.missing(self._source)
        for number, ids in enumerate(batches(missing, _BATCH)):
            if going_on(number * _BATCH, len(missing)) is False:
                return
            self.embedded += self._store.fill(ids, self._embed)

    @contextmanager
    def meanwhile(self, documents_stored: Callable[[], int]) -> Iterator[None]:
        """Fill on another thread while the block reads, which takes one core at most."""
        read = threading.Event()

        def follow() -> None:
            seen = 0
            with suppress(Exception):  # The last `fill` meets the same fault, and reports it.
                while not read.wait(_HEAD_START_S):
                    if seen < documents_stored():
                        seen = documents_stored()
                        self.fill(lambda *_: not read.is_set())

        thread = threading.Thread(target=follow, daemon=True)
        thread.start()
        try:
            yield
        finally:
            read.set()
            thread.join()
