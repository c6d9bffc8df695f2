"""Fit the claim check's weights to answers that are labelled as supported or not."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from bot.evaluation.fitting.regression import Array
from core.calibration import Signals, Weights
from core.check.claims.checker import ClaimChecker
from core.check.claims.pairs import Pair

_SHRINKAGE = 0.0003


class LabelledPair(Pair):
    supported: bool


@dataclass(frozen=True)
class ScoredPair:
    supported: bool
    signals: list[Signals]  # Of each claim. Empty when a fault settles it, whatever the weights.


def score_pair(checker: ClaimChecker, pair: LabelledPair) -> ScoredPair:
    claims = checker.score(*pair.parts())
    if any(claim.fault() for claim in claims):
        return ScoredPair(pair.supported, [])
    return ScoredPair(pair.supported, [c.signals() for c in claims if c.piece.role == "claim"])


def fit_claims(pairs: Sequence[ScoredPair]) -> Weights:
    """Logistic regression on each answer's weakest claim, since only answers have labels."""
    counts = Counter(pair.supported for pair in pairs)  # Both labels count alike.
    undecided = [pair for pair in pairs if pair.signals]
    shares = np.array([1 / counts[pair.supported] for pair in undecided])
    signs = np.array([1 if pair.supported else -1 for pair in undecided])
    rows = np.array([[1.0, *claim.values()] for pair in undecided for claim in pair.signals])
    starts = np.cumsum([0, *(len(pair.signals) for pair in undecided[:-1])])

    def loss(weights: Array) -> float:
        weakest = np.minimum.reduceat(rows @ weights, starts)
        error = np.average(np.logaddexp(0, -signs * weakest), weights=shares)
        return float(error + _SHRINKAGE * weights[1:] @ weights[1:])

    # The loss has other minima. This start says only that a claim stands until it is doubted.
    start = np.array([2.0] + [-1.0] * (rows.shape[1] - 1))
    fitted = minimize(loss, start, method="L-BFGS-B").x
    return dict(zip(["bias", *undecided[0].signals[0]], fitted.round(3).tolist(), strict=True))
