"""The three rungs when a trusted language model judges: no small model keeps a passage from it."""

from collections.abc import Sequence

from core.documents import Passage
from core.models.providers.chat import Chat
from core.question.query import Query
from core.question.rewriter import Rewrites, rewrite
from core.question.thread import Resolver
from core.question.tidy import tidy
from core.search.brief import Brief, Feedback
from core.search.hits import Hit
from core.search.retrieve import Retriever, distinct
from core.search.sections import list_around, section_around, widened
from core.types import ModelCall, Question, Strategy

_PASSAGES = 12
_KEPT = 4  # Of the passages before, when a later rung brings new ones.
_WHOLE_LISTS = 4  # The first passages, whose lists are given whole.
_GLANCED_AT = 3


class ModelRungs:
    def __init__(self, question: Question, retriever: Retriever, chat: Chat) -> None:
        self._question, self._retriever, self._chat = question, retriever, chat
        resolver = Resolver(retriever.models, retriever.rarity)
        self._query = resolver.resolve(question.text, question.history)
        self._offered: list[Passage] = []

    def climb(self, strategy: Strategy, feedback: Feedback) -> Brief | None:
        if strategy is Strategy.SELF_RAG:
            return self._first()
        if strategy is Strategy.ADAPTIVE_RAG and feedback.searches:
            return self._search_for_what_was_lacking(feedback)
        if strategy is Strategy.CORRECTIVE_RAG and feedback.rejected_claims:
            return self._search_for_claims(feedback.rejected_claims)
        return None

    def _first(self) -> Brief:
        found = self._retriever.find_fused([self._query.text])
        is_plain = not found or (not self._question.history and self._is_plainly_good(found))
        rewrites = Rewrites() if is_plain else rewrite(self._chat, self._question)
        if rewrites.standalone:
            self._query = Query(tidy(rewrites.standalone), self._retriever.rarity)
        searches = tuple(dict.fromkeys((self._query.text, *rewrites.searches)))
        self._offered = self._retriever.find_fused(searches)[:_PASSAGES]
        return self._brief(searches, calls=rewrites.calls)

    def _search_for_what_was_lacking(self, feedback: Feedback) -> Brief:
        found = self._retriever.find_fused(feedback.searches)
        new = [each for each in found if each not in self._offered]
        cited = [each for each in self._offered if each.id in feedback.cited]
        self._offered = distinct([*cited, *self._offered[:_KEPT], *new])[:_PASSAGES]
        return self._brief(feedback.searches, whole_sections=2)

    def _search_for_claims(self, claims: tuple[str, ...]) -> Brief:
        """The rejected claims stay out of `Brief.searches`, which users see."""
        found = self._retriever.find_fused(claims[:2])[:_KEPT]
        self._offered = distinct([*found, *self._offered])[:_PASSAGES]
        return self._brief((), rejected_claims=claims)

    def _is_plainly_good(self, found: Sequence[Passage]) -> bool:
        models = self._retriever.models
        texts = [passage.chunk.searchable for passage in found[:_GLANCED_AT]]
        best = max(models.reranker.scores(self._query.text, texts))
        return best >= models.calibration.cutoffs.reranker_plain

    def _brief(
        self,
        searches: tuple[str, ...],
        whole_sections: int = 0,
        rejected_claims: tuple[str, ...] = (),
        calls: tuple[ModelCall, ...] = (),
    ) -> Brief:
        library, offered = self._retriever.library, self._offered
        passages, given = [], set[str]()
        for at, passage in enumerate(offered):
            if passage.id in given:
                continue
            run = list_around(library, passage) if at < _WHOLE_LISTS else [passage]
            if at < whole_sections:
                run = max(run, section_around(library, passage, 1), key=len)
            given |= {each.id for each in run}
            passages.append(widened(run, passage))
        cosines = self._retriever.similarities(self._query.text, offered)
        hits = tuple(Hit(each, c, max(c, 0.0)) for each, c in zip(offered, cosines, strict=True))
        return Brief(
            self._question,
            self._query,
            searches,
            hits,
            tuple(passages),
            None,
            rejected_claims,
            calls,
        )
