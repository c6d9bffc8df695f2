"""What a writer is given and what it hands back."""

from dataclasses import dataclass
from typing import Protocol

from core.documents import Passage
from core.types import Claim, Complexity, ModelCall, Question, QuestionType

NEAR_TOPIC = -6.0  # Below this reranker logit a passage is probably about something else.
OFF_TOPIC = (
    -10.5
)  # The reranker gives an unrelated passage about -11, a loose paraphrase -8 to -10.


@dataclass(frozen=True)
class Evidence:
    passage: Passage
    quote: str  # Occurs in the passage's document.


@dataclass(frozen=True)
class Bridge:
    """The first of two hops: a sentence that names what the second passage is about."""

    evidence: Evidence
    name: str


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float  # The reranker's logit; above 0 is usually on topic.
    via: Bridge | None = None


@dataclass(frozen=True)
class Side:
    """One side of a comparison."""

    name: str
    question: str
    hits: tuple[Hit, ...] = ()


@dataclass(frozen=True)
class Brief:
    question: Question
    standalone: str  # The question, with what it took from the thread filled in.
    type: QuestionType
    complexity: Complexity
    hits: tuple[Hit, ...]  # Best first, at most five.
    sides: tuple[Side, ...] = ()
    topic: str = ""  # What the thread was about, which the question may or may not be.


@dataclass(frozen=True)
class Line:
    """A statement of a draft, with the evidence that backs it."""

    text: str
    evidence: tuple[Evidence, ...]
    heading: str = ""
    emphasis: tuple[int, int] | None = None


@dataclass(frozen=True)
class Draft:
    """A writer's try. With no lines it found no answer, and `problem` says why."""

    writer: str
    lines: tuple[Line, ...] = ()
    claim_support: float = 0.0  # The lowest among the lines that were kept.
    relevance: float | None = None  # Set by a writer that judged it while choosing its evidence.
    claims: tuple[Claim, ...] = ()  # Dropped ones too.
    problem: str = ""  # In plain words, without draft text.
    raw: str = ""  # What a model wrote, for the audit record.
    notes: tuple[str, ...] = ()  # For the explanation.
    notices: tuple[str, ...] = ()  # For the reply itself.
    calls: tuple[ModelCall, ...] = ()


class Writer(Protocol):
    def write(self, brief: Brief) -> Draft: ...


@dataclass(frozen=True)
class Rewrites:
    """A language model's view of a question. All empty when it could not be asked."""

    standalone: str = ""
    queries: tuple[str, ...] = ()
    complexity: Complexity | None = None
    calls: tuple[ModelCall, ...] = ()


class Rewriter(Protocol):
    def rewrite(self, question: Question, failure: str = "") -> Rewrites:
        """`failure` says what an earlier attempt lacked. Never raises for a provider fault."""
        ...
