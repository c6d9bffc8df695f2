"""The claim check: does the evidence back each thing that an answer says?"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cache

from core.check.claims.changes import Known, admissible
from core.check.claims.entailment import Judge, Trial, affirmed
from core.check.claims.evidence import Context, Excerpts, spans
from core.check.claims.signals import Case
from core.check.claims.split import Piece, is_short
from core.models.local import Models
from core.settings import Settings
from core.text.terms import terms
from core.types import Claim


@dataclass(frozen=True)
class Finding:
    piece: Piece
    claim: Claim
    fault: str  # What made it unsupported outright, if anything did, in plain words.
    quotes: tuple[tuple[int, str], ...] = ()  # Each with the index of its context.


@dataclass(frozen=True)
class Checked:
    findings: tuple[Finding, ...]

    @property
    def claims(self) -> tuple[Claim, ...]:
        return tuple(finding.claim for finding in self.findings)

    @property
    def support(self) -> float:
        """The weakest claim's. An answer that claims nothing says nothing unsupported."""
        return min((claim.support for claim in self.claims), default=1.0)


class ClaimChecker:
    """Safe to share between threads. Loads its model when it first has a claim to check."""

    def __init__(self, models: Models, settings: Settings) -> None:
        self._models = models
        self._settings = settings

    def check(self, question: str, pieces: Sequence[Piece], contexts: Sequence[Context]) -> Checked:
        claims = _claims(question, pieces)
        cases = {id(case.piece): case for case in self.cases(question, claims, contexts)}
        return Checked(tuple(self._finding(piece, cases.get(id(piece))) for piece in claims))

    def cases(
        self, question: str, pieces: Sequence[Piece], contexts: Sequence[Context]
    ) -> list[Case]:
        """One for each claim that cites any text at all."""
        claims, excerpts, asked = _claims(question, pieces), Excerpts(contexts), terms(question)

        @cache
        def known(cited: frozenset[int]) -> Known:
            return Known("\n".join(part for at in cited for part in astuple(contexts[at])))

        heard = []
        for piece in claims:
            cited = _cited(piece, len(contexts))
            hypothesis = _hypothesis(question, piece, alone=len(claims) == 1)
            if ranked := admissible(hypothesis, excerpts.ranked(terms(hypothesis), asked, cited)):
                trial = Trial(hypothesis, ranked, excerpts.cover(terms(hypothesis), ranked))
                heard.append((piece, trial, known(cited)))
        if not heard:
            return []
        model = self._models.classifier(self._settings.entailment_model)
        trials = Judge(model, self._models.embedder, excerpts).hear([each[1] for each in heard])
        short = is_short(claims)
        return [
            Case(piece, trial, evidence, excerpts, asked, short)
            for (piece, _, evidence), trial in zip(heard, trials, strict=True)
        ]

    def _finding(self, piece: Piece, case: Case | None) -> Finding:
        if case is None:
            return Finding(piece, Claim(piece.claim, 0.0, False, ""), "It cites no evidence.")
        quotes = tuple(
            (at, case.excerpts.contexts[at].text[start:end])
            for at, start, end in spans(case.trial.chosen)
        )
        fault = case.fault()
        support = 0.0 if fault else round(case.support(), 4)
        supported = not fault and support >= self._settings.threshold
        quote = " … ".join(quote for _, quote in quotes)
        return Finding(piece, Claim(piece.claim, support, supported, quote), fault, quotes)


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
