"""A draft once the check has judged it."""

from dataclasses import dataclass, field, replace

from core.draft import Line
from core.search.brief import Feedback
from core.types import NO_SUPPORT, Claim, ModelCall, Support


@dataclass(frozen=True)
class Checked:
    """With no lines there is nothing to show, and `problem` says why."""

    lines: tuple[Line, ...] = ()
    support: Support = NO_SUPPORT
    passed: bool = False
    is_partial: bool = False  # A higher rung may find the rest.
    is_deferred: bool = False  # It was not judged by the best judge at hand, so it doesn't count.
    judge: str = ""
    problem: str = ""  # In plain words, without draft text.
    lacking: str = ""  # What a trusted model says that the passages don't state.
    feedback: Feedback = field(default_factory=Feedback)
    claims: tuple[Claim, ...] = ()  # Dropped ones too.
    notes: tuple[str, ...] = ()  # For the explanation.
    notices: tuple[str, ...] = ()  # For the reply itself.
    calls: tuple[ModelCall, ...] = ()

    def with_relevance_at_most(self, relevance: float) -> "Checked":
        """An answer is as relevant as the least relevant thing that it shows."""
        least = min(relevance, self.support.relevance)
        return replace(self, support=replace(self.support, relevance=least))
