"""The fitted weights by which a quote is chosen and its relevance judged."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

FILE = Path(__file__).with_name("relevance.json")

Signals = Mapping[str, float]


@dataclass(frozen=True)
class Weights:
    unit: Signals  # Which sentence, row or code block holds the answer.
    quote: Signals  # Whether the quote around it answers.
    evidence: Signals  # Whether what a generated answer cites could answer.

    @staticmethod
    def load() -> "Weights":
        return Weights(**json.loads(FILE.read_text("utf-8")))


def weigh(weights: Signals, signals: Signals) -> float:
    return sum(weight * signals.get(name, name == "bias") for name, weight in weights.items())


def sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)
