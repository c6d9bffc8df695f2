"""A long run of values kept compressed, so that a huge document takes little memory."""

import pickle
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Generic, TypeVar

T = TypeVar("T")

_BATCH = 1000


class Packed(Generic[T]):
    """Only one batch is ever unpacked, in making it and in reading it."""

    def __init__(self, values: Iterable[T]) -> None:
        self._packed: list[bytes] = []
        self._count = 0
        self.unpacked_bytes = 0
        rest = iter(values)
        while batch := list(islice(rest, _BATCH)):
            pickled = pickle.dumps(batch)
            self._packed.append(zlib.compress(pickled, level=1))
            self._count += len(batch)
            self.unpacked_bytes += len(pickled)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(self.batches())

    def batches(self) -> Iterator[list[T]]:
        return (pickle.loads(zlib.decompress(batch)) for batch in self._packed)
