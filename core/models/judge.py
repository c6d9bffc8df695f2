"""The local judge: Flan-T5's encoder reads a question beside a passage, and probes read it out.

The encoder has already decided whether the passage answers, and where. Fitted linear probes get
that out more accurately than the model's own decoder does, in half the memory.
"""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.calibration import Probes
from core.models.network import Floats, Network
from core.models.prose import Prose


@dataclass(frozen=True)
class JudgeInput:
    question: str
    text: str
    units: Sequence[tuple[int, int]]  # The slices of the text in which the answer may lie.


@dataclass(frozen=True)
class Judgement:
    """The probes' scores. They have no scale of their own; blends turn them into probabilities."""

    passage: float
    units: Sequence[float]

    @staticmethod
    def of(scores: Floats) -> "Judgement":
        """From pooled rows that have a column for each probe."""
        return Judgement(float(scores[0, 0] + scores[1, 1]), scores[2:, 2].tolist())


def probe_matrix(probes: Probes) -> Floats:
    return np.array([probes.question, probes.passage, probes.unit], dtype=np.float32).T


class Judge:
    def __init__(self, network: Network, prompt: str, probes: Probes, pool: Executor) -> None:
        self._network, self._prompt, self._pool = network, prompt, pool
        matrix = probe_matrix(probes)
        self._probed = network.followed_by(lambda rows: _with_ones(rows) @ matrix)

    def judge(self, inputs: Sequence[JudgeInput]) -> list[Judgement]:
        return list(map(Judgement.of, self._pooled(self._probed, inputs)))

    def encode(self, inputs: Sequence[JudgeInput]) -> list[Floats]:
        """The pooled rows to which probes are fitted."""
        return self._pooled(self._network.followed_by(_with_ones), inputs)

    def _pooled(self, network: Network, inputs: Sequence[JudgeInput]) -> list[Floats]:
        """For each input, one row for the question, one for the text, and one for each unit."""
        opening, _, closing = self._prompt.partition("{passage}")
        question_at = opening.index("{question}")
        parts = [(opening.format(question=each.question), Prose(each.text)) for each in inputs]
        prompts = [(before + prose.text + closing,) for before, prose in parts]
        pooled = []
        for each, (before, prose), prompt, rows in zip(
            inputs, parts, prompts, network.run(prompts, self._pool), strict=True
        ):
            offsets = np.array(network.encode(prompt).offsets)
            asked = _within(offsets[:, 1], question_at, question_at + len(each.question))
            read = _within(offsets[:, 1], len(before), len(before) + len(prose.text))
            ends = prose.stored_offsets((offsets[read] - len(before)).clip(min=0))[:, 1]
            means = [part.sum(axis=0) / (len(part) or 1) for part in (rows[asked], rows[read])]
            # A long unit weighs more than a short one, but not in proportion.
            slices = (rows[read][_within(ends, *unit)] for unit in each.units)
            sums = [part.sum(axis=0) / math.sqrt(len(part) or 1) for part in slices]
            pooled.append(np.array(means + sums))
        return pooled


def _within(ends: NDArray[np.int64], start: int, end: int) -> NDArray[np.bool_]:
    return (ends > start) & (ends <= end)


def _with_ones(rows: Floats) -> Floats:
    """A last column of ones gives each probe its offset."""
    return np.pad(rows, ((0, 0), (0, 1)), constant_values=1)
