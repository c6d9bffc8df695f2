"""A SQuAD 2 reader: where in a text the answer lies, and whether it lies there at all."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding

from core.models.network import Floats, Network
from core.models.prose import Prose

_LONGEST_SPAN = 40  # Word pieces.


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
        proses = [Prose(text) for _, text in pairs]
        inputs = [(pair[0], prose.text) for pair, prose in zip(pairs, proses, strict=True)]
        outputs = self.network.run(inputs, self.pool)
        return list(map(_spans, map(self.network.encode, inputs), outputs, proses))


def _spans(encoding: Encoding, logits: Floats, prose: Prose) -> Spans:
    text = [at for at, sequence in enumerate(encoding.sequence_ids) if sequence == 1]
    offsets = prose.stored_offsets(np.array(encoding.offsets)[text].reshape(-1, 2))
    return Spans(offsets, logits[:, text], float(logits[:, 0].sum()))
