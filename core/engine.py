"""The cascade: route, rewrite, retrieve, write and check, climbing until support suffices."""

from dataclasses import dataclass, replace

from core.check.conflicts import with_conflicts
from core.check.support import Judge
from core.draft import Rewriter, Writer
from core.errors import InputError
from core.models.local import Models
from core.question.route import small_talk
from core.search.library import Library
from core.search.retrieve import Retriever
from core.search.rungs import Inquiry
from core.store.answers import AnswerLog
from core.trace import Trace
from core.types import Outcome, Question, SmallTalk, Strategy

MAX_QUESTION_CHARACTERS = 4000

_SYNCING = "A sync is under way or unfinished, so some documents may not be searchable yet."


@dataclass(frozen=True)
class Engine:
    """Safe to share between threads."""

    library: Library
    models: Models
    writer: Writer
    rewriter: Rewriter | None
    judge: Judge
    answers: AnswerLog
    threshold: float
    notices: tuple[str, ...] = ()  # Added to every reply.

    def ask(
        self, question: Question, record: bool = True, threshold: float | None = None
    ) -> Outcome | SmallTalk:
        """Raises InputError for an empty or overlong question, and OutageError for an outage."""
        question = _validated(question)
        if reply := small_talk(question.text):
            return SmallTalk(reply)
        trace = Trace(question, self.threshold if threshold is None else threshold)
        with trace.timing("rewrite"):
            retriever = Retriever(self.library, self.models, question.sources)
            inquiry = Inquiry(question, retriever, self.rewriter)
        for strategy in Strategy:
            with trace.timing("retrieve"):
                queries, brief = inquiry.climb(strategy, trace.last_draft)
            if not trace.is_new(brief):
                trace.skip(strategy, queries)
                continue
            with trace.timing("write"):
                draft = self.writer.write(brief)
            with trace.timing("check"):
                support, draft = self.judge.measure(inquiry, brief, draft)
                draft = with_conflicts(inquiry.query, brief, draft, self.models.embedder)
            if trace.add(strategy, queries, brief, draft, support):
                break
        syncing = (_SYNCING,) if self.library.syncing(question.sources) else ()
        outcome = trace.outcome(inquiry, (*self.notices, *syncing))
        if record:
            self.answers.record(outcome)
        return outcome


def _validated(question: Question) -> Question:
    size = len(question.text)
    if not question.text.strip():
        raise InputError("The question is empty.")
    if size > MAX_QUESTION_CHARACTERS:
        raise InputError(
            f"The question has {size:,} characters, and the limit is "
            f"{MAX_QUESTION_CHARACTERS:,}. Ask it in fewer words."
        )
    history = tuple(replace(turn, text=_encodable(turn.text)) for turn in question.history)
    return replace(question, text=_encodable(question.text), history=history)


def _encodable(text: str) -> str:
    """Without half an emoji, which no tokenizer or database takes, and within the limit."""
    return text[:MAX_QUESTION_CHARACTERS].encode(errors="ignore").decode().replace("\0", "")
