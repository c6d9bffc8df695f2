"""Refit the claim check's weights: `python -m core.check.claims.fit PAIRS.jsonl...`.

A line is `citewell check`'s input with `"supported": true` or `false` added.
"""

import json
import sys
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from core.check.claims.checker import ClaimChecker
from core.check.claims.pairs import Pair
from core.check.claims.signals import WEIGHTS_FILE, blend
from core.models.local import Models
from core.settings import Settings

_FOLDS = 5
_SHRINKAGE = 0.0003

Vector = NDArray[np.float64]


class _Labelled(Pair):
    supported: bool


@dataclass(frozen=True)
class Example:
    file: str
    fold: int  # By question, so that answers to one question are never on both sides.
    supported: bool
    settled: bool | None  # The verdict, when it doesn't depend on the weights.
    signals: list[dict[str, float]]  # Of each claim.

    def passes(self, weights: dict[str, float]) -> bool:
        if self.settled is not None:
            return self.settled
        return all(blend(claim, weights) >= 0.5 for claim in self.signals)


def read_examples(checker: ClaimChecker, path: Path) -> list[Example]:
    examples = []
    for line in filter(bytes.strip, path.read_bytes().splitlines()):
        pair = _Labelled.model_validate_json(line)
        cases = checker.cases(*pair.parts())
        signals = [case.signals() for case in cases if case.piece.role == "claim"]
        failed = any(
            case.fault() or (case.piece.role == "verdict" and case.support() < 0.5)
            for case in cases
        )
        settled = not failed if failed or not signals else None
        fold = zlib.crc32(pair.question.encode()) % _FOLDS
        examples.append(Example(str(path), fold, pair.supported, settled, signals))
    return examples


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """Logistic regression on each answer's weakest claim, since only answers have labels."""
    groups = [(example.file, example.supported) for example in examples]
    files = [example.file for example in examples]
    undecided = [example for example in examples if example.settled is None]
    # Both labels count alike within a file, and a file counts by the root of its size.
    shares = np.array(
        [files.count(e.file) ** 0.5 / groups.count((e.file, e.supported)) for e in undecided]
    )
    signs = np.array([1 if example.supported else -1 for example in undecided])
    rows = np.array([list(claim.values()) for e in undecided for claim in e.signals], dtype=float)
    starts = np.cumsum([0, *(len(example.signals) for example in undecided[:-1])])

    def loss(weights: Vector) -> float:
        weakest = np.minimum.reduceat(rows @ weights, starts)
        error = np.average(np.logaddexp(0, -signs * weakest), weights=shares)
        return float(error + _SHRINKAGE * weights[1:] @ weights[1:])

    fitted = minimize(loss, -np.ones(rows.shape[1]), method="BFGS").x
    return dict(zip(undecided[0].signals[0], fitted.round(3).tolist(), strict=True))


def cross_validate(examples: Sequence[Example]) -> dict[str, dict[str, float]]:
    """Percentages for each file, each answer judged by weights that were fitted without it."""
    weights = [fit([e for e in examples if e.fold != fold]) for fold in range(_FOLDS)]

    def share_right(file: str, supported: bool) -> float:
        chosen = [e for e in examples if (e.file, e.supported) == (file, supported)]
        return 100 * float(np.mean([e.passes(weights[e.fold]) == supported for e in chosen]))

    scores = {}
    for file in dict.fromkeys(example.file for example in examples):
        caught, kept = share_right(file, False), share_right(file, True)
        figures = {"caught": caught, "kept": kept, "balanced": (caught + kept) / 2}
        scores[file] = {name: round(figure, 1) for name, figure in figures.items()}
    return scores


def main(paths: Sequence[str]) -> None:
    if not paths:
        sys.exit(__doc__)
    settings = Settings()
    checker = ClaimChecker(Models(settings), settings)
    examples = [example for path in paths for example in read_examples(checker, Path(path))]
    print(json.dumps(cross_validate(examples), indent=2))
    WEIGHTS_FILE.write_text(json.dumps(fit(examples), indent=2) + "\n")


if __name__ == "__main__":
    main(sys.argv[1:])
