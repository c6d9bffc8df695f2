"""A SQuAD 2 reader: where in a text the answer lies, and whether it lies there at all."""

import re
import sys
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding

from core.models.network import Floats, Network

_LONGEST_SPAN = 40  # Word pieces.
_LAYOUT = re.compile(r"`+|\n+| [|>] ")
_PUNCTUATION = {" | ": "; ", " > ": ": "}


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    margin: float  # Logits by which it beats "no answer".


@dataclass(frozen=True)
class Spans:
    """The reader's scores for one question and one text."""

    offsets: NDArray[np.int64]  # Each word piece's characters in the text.
    logits: Floats  # Of starting, and of ending, at each word piece.
    no_answer: float

    @property
    def margin(self) -> float:
        """That of the likeliest answer anywhere in the text."""
        span = self.best(0, sys.maxsize)
        return span.margin if span else -self.no_answer

    def best(self, start: int, end: int) -> Span | None:
        """The likeliest answer inside a slice of the text; None if the reader saw none of it."""
        inside = np.flatnonzero((self.offsets[:, 1] > start) & (self.offsets[:, 0] < end))
        if not len(inside):
            return None
        scores = np.add.outer(*self.logits[:, inside])
        length = inside[None, :] - inside[:, None]
        scores[(length < 0) | (length >= _LONGEST_SPAN)] = -np.inf
        first, last = np.unravel_index(scores.argmax(), scores.shape)
        return Span(
            max(int(self.offsets[inside[first], 0]), start),
            min(int(self.offsets[inside[last], 1]), end),
            float(scores[first, last]) - self.no_answer,
        )


@dataclass(frozen=True)
class Reader:
    network: Network
    pool: Executor

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[Spans]:
        """Read each (question, text) pair."""
        flat = [_as_prose(text) for _, text in pairs]
        inputs = [(question, prose) for (question, _), (prose, _) in zip(pairs, flat, strict=True)]
        outputs = self.network.run(inputs, self.pool)
        return list(map(_spans, map(self.network.encode, inputs), outputs, (at for _, at in flat)))


def _as_prose(text: str) -> tuple[str, list[int]]:
    """The text punctuated as readers know it, and where each of its characters came from."""
    prose, origin, done = "", [], 0
    for mark in _LAYOUT.finditer(text):
        ended = text[: mark.start()].endswith((".", ":", "!", "?"))
        plain = _PUNCTUATION.get(mark[0], "" if "`" in mark[0] else " " if ended else ". ")
        prose += text[done : mark.start()] + plain
        origin += [*range(done, mark.start()), *[mark.start()] * len(plain)]
        done = mark.end()
    return prose + text[done:], [*origin, *range(done, len(text) + 1)]


def _spans(encoding: Encoding, logits: Floats, origin: list[int]) -> Spans:
    text = [at for at, sequence in enumerate(encoding.sequence_ids) if sequence == 1]
    pieces = np.array(encoding.offsets)[text].reshape(-1, 2)
    offsets = np.array(origin)[pieces - (0, 1)] + (0, 1)
    return Spans(offsets, logits[:, text], float(logits[:, 0].sum()))
