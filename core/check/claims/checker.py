"""Judge each claim of an answer against the passages that it cites."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cache

from core.check.claims.changes import Known, admissible
from core.check.claims.entailment import EntailmentScorer, Hypothesis, affirmed
from core.check.claims.evidence import Context, Excerpts, spans
from core.check.claims.signals import ScoredClaim
from core.check.claims.split import Piece, is_short
from core.models.local import Models
from core.text.terms import terms
from core.types import Claim


@dataclass(frozen=True)
class Finding:
    piece: Piece
    claim: Claim
    fault: str  # What made it unsupported outright, if anything did, in plain words.
    quotes: tuple[tuple[int, str], ...] = ()  # Each with the index of its context.


@dataclass(frozen=True)
class ClaimChecker:
    """Safe to share between threads. Loads its model when it first has a claim to check."""

    models: Models

    def check(
        self, question: str, pieces: Sequence[Piece], contexts: Sequence[Context], threshold: float
    ) -> list[Finding]:
        claims = _claims(question, pieces)
        scored = {id(each.piece): each for each in self.score(question, claims, contexts)}
        return [self._finding(piece, scored.get(id(piece)), threshold) for piece in claims]

    def score(
        self, question: str, pieces: Sequence[Piece], contexts: Sequence[Context]
    ) -> list[ScoredClaim]:
        """One for each claim that cites any text at all."""
        claims, excerpts, asked = _claims(question, pieces), Excerpts(contexts), terms(question)

        @cache
        def known(cited: frozenset[int]) -> Known:
            return Known("\n".join(part for at in cited for part in astuple(contexts[at])))

        waiting, alone = [], len(claims) == 1
        for piece in claims:
            cited, text = _cited(piece, len(contexts)), _hypothesis(question, piece, alone)
            if ranked := admissible(text, excerpts.ranked(terms(text), asked, cited)):
                hypothesis = Hypothesis(text, ranked, excerpts.cover(terms(text), ranked))
                waiting.append((piece, hypothesis, known(cited)))
        if not waiting:
            return []
        hypotheses = EntailmentScorer(self.models, excerpts).score([each[1] for each in waiting])
        short, cutoffs = is_short(claims), self.models.calibration.cutoffs
        return [
            ScoredClaim(piece, hypothesis, evidence, excerpts, question, short, alone, cutoffs)
            for (piece, _, evidence), hypothesis in zip(waiting, hypotheses, strict=True)
        ]

    def _finding(self, piece: Piece, scored: ScoredClaim | None, threshold: float) -> Finding:
        if scored is None:
            return Finding(piece, Claim(piece.claim, 0.0, False, ""), "It cites no evidence.")
        quotes = tuple(
            (at, scored.excerpts.contexts[at].text[start:end])
            for at, start, end in spans(scored.hypothesis.chosen)
        )
        fault = scored.fault()
        support = 0.0 if fault else round(scored.support(self.models.calibration.claims), 4)
        quote = " … ".join(quote for _, quote in quotes)
        claim = Claim(piece.claim, support, not fault and support >= threshold, quote)
        return Finding(piece, claim, fault, quotes)


def least_support(findings: Sequence[Finding]) -> float:
    """An answer that claims nothing says nothing unsupported."""
    return min((finding.claim.support for finding in findings), default=1.0)


def _claims(question: str, pieces: Sequence[Piece]) -> list[Piece]:
    """A "Yes" to what was no yes-or-no question is a manner of speech, unless it is alone."""
    claims = [piece for piece in pieces if piece.role == "claim"]
    verdicts = [piece for piece in pieces if piece.role == "verdict"]
    return verdicts + claims if affirmed(question) or not claims else claims


def _cited(piece: Piece, count: int) -> frozenset[int]:
    numbers = range(1, count + 1) if piece.cites is None else piece.cites
    return frozenset(number - 1 for number in numbers if 1 <= number <= count)


def _hypothesis(question: str, piece: Piece, alone: bool) -> str:
    if piece.role == "verdict":
        return affirmed(question) or question
    return f"{question} {piece.text}" if alone and piece.is_fragment else piece.claim
