"""Stored text, punctuated as the prose that the reading models were trained on."""

import re

import numpy as np
from numpy.typing import NDArray

_LAYOUT = re.compile(r"`+|\n+| [|>] ")
_PUNCTUATION = {" | ": "; ", " > ": ": "}


class Prose:
    def __init__(self, stored: str) -> None:
        self.text, origin, done = "", [], 0
        for mark in _LAYOUT.finditer(stored):
            ended = stored[: mark.start()].endswith((".", ":", "!", "?"))
            plain = _PUNCTUATION.get(mark[0], "" if "`" in mark[0] else " " if ended else ". ")
            self.text += stored[done : mark.start()] + plain
            origin += [*range(done, mark.start()), *[mark.start()] * len(plain)]
            done = mark.end()
        self.text += stored[done:]
        self._origin = np.array([*origin, *range(done, len(stored) + 1)])

    def stored_offsets(self, offsets: NDArray[np.int64]) -> NDArray[np.int64]:
        """The start and end in the stored text of each start and end in the prose."""
        found: NDArray[np.int64] = self._origin[offsets - (0, 1)] + (0, 1)
        return found
