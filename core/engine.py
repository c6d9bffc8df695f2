"""The cascade: route, rewrite, retrieve, write and check, climbing until support suffices."""

from dataclasses import dataclass

from core.check.support import Judge
from core.errors import InputError
from core.library import Library
from core.models.local import Models
from core.retrieve import Retriever
from core.route import small_talk
from core.rungs import Inquiry
from core.store.answers import AnswerLog
from core.trace import Trace
from core.types import Outcome, Question, SmallTalk, Strategy
from core.write.draft import Rewriter, Writer

MAX_QUESTION_CHARACTERS = 4000

_SYNCING = "A sync is under way, so some documents may not be fully searchable yet."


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
        _validate(question.text)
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
                support, draft = self.judge.measure(inquiry.query, brief, draft)
            if trace.add(strategy, queries, brief, draft, support):
                break
        syncing = (_SYNCING,) if self.library.syncing(question.sources) else ()
        outcome = trace.outcome(inquiry, (*self.notices, *syncing))
        if record:
            self.answers.record(outcome)
        return outcome


def _validate(text: str) -> None:
    if not text.strip():
        raise InputError("The question is empty.")
    if len(text) > MAX_QUESTION_CHARACTERS:
        raise InputError(
            f"The question has {len(text):,} characters, and the limit is "
            f"{MAX_QUESTION_CHARACTERS:,}. Ask it in fewer words."
        )
