"""Turn what is known of a claim into its support: outright faults first, then a fitted blend."""

import json
import math
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from core.check.claims import changes
from core.check.claims.entailment import Trial
from core.check.claims.evidence import Excerpts
from core.check.claims.split import Piece
from core.check.weights import sigmoid, weigh
from core.text.facts import is_identifier, is_negated
from core.text.terms import roots, substance, terms

WEIGHTS_FILE = Path(__file__).with_name("claim_weights.json")

_STITCHED = 0.8  # The least entailment for a short claim that draws on several sentences.
_SUMS_UP = re.compile(
    r"(?:therefore|overall|thus|so|hence|ultimately|in (?:summary|conclusion|short|other words))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Case:
    """One claim, once the entailment model has heard it."""

    piece: Piece
    trial: Trial
    known: changes.Known
    excerpts: Excerpts
    asked: frozenset[str]
    short: bool  # A long answer gives a weak test many chances to misfire; a short one doesn't.

    def fault(self) -> str:
        """What makes it unsupported whatever the blend says, in plain words."""
        if self.piece.role == "verdict":
            return ""
        claim, ranked = self.piece.claim, self.trial.ranked
        strict = self.short or self._is_disputed()
        if absent := self._absent(strict):
            return f"The evidence does not have “{absent[0]}”."
        if not strict:
            return ""
        misplaced = changes.misplaced_numbers(claim, self.asked, ranked, self.excerpts)
        if misplaced := misplaced + changes.swapped_qualifiers(claim, ranked, self.excerpts):
            return f"The evidence has “{misplaced[0]}”, but about something else."
        if self._is_contradicted():
            return "The evidence says otherwise."
        if self.short and self._is_stitched():
            return "It joins statements that the evidence does not connect."
        return ""

    def signals(self) -> dict[str, float]:
        said = roots(substance(self.piece.text))
        new = len(said - self.known.roots - roots(self.asked))
        doubt = 1 - self.trial.entailed
        return {
            "bias": 1.0,
            "doubt": doubt,
            "doubt_in_short_answer": doubt * self.short,
            "new_words": math.sqrt(new),
            "share_of_new_words": new / (len(said) + 3),
            "listed": self.piece.listed,
            "sums_up": bool(_SUMS_UP.match(self.piece.text)),
        }

    def support(self) -> float:
        if self.piece.role == "verdict":
            return self.trial.entailed if self.piece.text == "Yes." else self.trial.contradicted
        return blend(self.signals(), _weights())

    def _absent(self, strict: bool) -> list[str]:
        claim, known = self.piece.claim, self.known
        numbers = changes.new_numbers(claim, known)
        # A long answer counts its own points ("two options") and gives its labels capitals.
        # But a name that only the question has is the mark of a near miss.
        return [
            *changes.new_links(claim, known),
            *(
                name
                for name in changes.new_names(claim, known)
                if strict or is_identifier(name) or terms(name) <= self.asked
            ),
            *changes.new_code(claim, known),
            *(n.written for n in numbers if strict or n.unit or not n.written.isalpha()),
            *changes.changed_units(claim, known, self.excerpts.premise(self.trial.chosen)),
        ]

    def _is_contradicted(self) -> bool:
        trial, claim = self.trial, self.piece.claim
        flipped = is_negated(claim) != is_negated(trial.chosen[0].text)
        if self.short:
            return trial.contradicted > 0.5 or (flipped and trial.entailed < 0.5)
        # The model now and then disputes a faithful copy, so something must really differ.
        other_words = terms(self.piece.text).difference(*map(self.excerpts.reach, trial.chosen))
        return flipped or bool(other_words)

    def _is_stitched(self) -> bool:
        """Made of several sentences' words, none of them new, which would satisfy the blend."""
        elsewhere = substance(self.piece.claim) - self.excerpts.reach(self.trial.chosen[0])
        return bool(roots(elsewhere) & self.known.roots) and self.trial.entailed < _STITCHED

    def _is_disputed(self) -> bool:
        """Contradicted by a sentence that it otherwise repeats."""
        said = terms(self.piece.text)
        repeated = len(said & self.excerpts.reach(self.trial.chosen[0])) >= 0.6 * len(said)
        return repeated and self.trial.contradicted > 0.9


def blend(signals: dict[str, float], weights: dict[str, float]) -> float:
    return sigmoid(weigh(weights, signals))


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS_FILE.read_text())
    return weights
