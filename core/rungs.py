"""The three rungs of the cascade: what each searches for, and which passages it hands on."""

from dataclasses import replace
from functools import partial

from core.documents import Passage
from core.query import Query
from core.retrieve import Retriever, distinct
from core.rewrite.sides import split_sides
from core.rewrite.thread import resolve
from core.rewrite.vocabulary import correct_spelling, expand_acronyms
from core.route import route
from core.types import ModelCall, Question, QuestionType, Strategy
from core.words import content_words
from core.write.draft import Brief, Draft, Hit, Rewriter, Rewrites, Side

_CANDIDATES = 12
_MORE_CANDIDATES = 18
_MOST_PASSAGES = 5
_MOST_VARIANTS = 3


class Inquiry:
    """One question's climb. Candidates add up from rung to rung."""

    def __init__(self, question: Question, retriever: Retriever, rewriter: Rewriter | None) -> None:
        self._question, self._retriever, self._rewriter = question, retriever, rewriter
        self._pool: list[Passage] = []
        self.calls: list[ModelCall] = []
        self.hits: list[Hit] = []
        resolved = resolve(question.text, question.history, retriever.models.embedder.embed)
        told = self._rewrite("") if question.history else Rewrites()
        rarity = partial(retriever.library.rarity, sources=question.sources)
        self.query = Query(told.standalone or resolved.standalone, resolved.topic, rarity)
        self.route = route(self.query.own)
        self.route = replace(self.route, complexity=told.complexity or self.route.complexity)

    def climb(self, strategy: Strategy, failed: Draft | None) -> tuple[tuple[str, ...], Brief]:
        """The queries that this rung ran, and what the writer gets."""
        plan = {
            Strategy.SELF_RAG: self._first,
            Strategy.ADAPTIVE_RAG: self._deeper,
            Strategy.CORRECTIVE_RAG: self._aimed,
        }[strategy]
        wanted = plan(failed)
        variants = tuple(dict.fromkeys(filter(None, (self.query.text, *wanted))))[:_MOST_VARIANTS]
        rung = list(Strategy).index(strategy)
        found = self._retriever.search(variants, _MORE_CANDIDATES if rung == 1 else _CANDIDATES)
        self._pool = distinct([*self._pool, *found])
        self.hits = self._retriever.rank(self.query.text, self._pool)
        count = min(self.route.passages + rung, _MOST_PASSAGES)
        sides = tuple(self._side(side, 2 + bool(rung)) for side in self._sides())
        chosen = [*(hit for side in sides for hit in side.hits[:2]), *self.hits]
        hits = tuple({hit.passage.id: hit for hit in chosen}.values())[:count]
        kind, complexity, query = self.route.type, self.route.complexity, self.query
        return variants, Brief(
            self._question, query.text, kind, complexity, hits, sides, query.topic
        )

    def _first(self, _: Draft | None) -> list[str]:
        query = self.query
        in_thread = f"{query.own} {query.topic}" if query.topic and not query.leans else ""
        return [in_thread, *(side.question for side in self._sides())]

    def _deeper(self, failed: Draft | None) -> list[str]:
        """Acronyms spelled out, the bare question, and the best passage's neighbours."""
        library, sources = self._retriever.library, self._question.sources
        self._pool += [near for hit in self.hits[:1] for near in library.around(hit.passage, 1, 1)]
        text = expand_acronyms(self.query.text, lambda word: library.search(word, None, sources, 8))
        self.query = replace(self.query, text=text)
        bare = self.query.focus if len(content_words(self.query.focus)) >= 2 else ""
        return [*self._rewrite(failed.problem if failed else "").queries, bare]

    def _aimed(self, failed: Draft | None) -> list[str]:
        """A corrected spelling, the unsupported claim, and the words that the evidence lacked."""
        is_word = self._retriever.models.reranker.is_word
        self.query = replace(self.query, text=correct_spelling(self.query, self._pool, is_word))
        claims = [claim.text for claim in failed.claims if not claim.supported] if failed else []
        lacking = self.query.missing(self.hits[0].passage.chunk.searchable if self.hits else "")
        rarest = sorted(self.query.weights, key=lambda word: -self.query.weights[word])[:3]
        return [" ".join(dict.fromkeys([*lacking, *rarest])), *claims[:1]]

    def _sides(self) -> tuple[Side, ...]:
        return split_sides(self.query.own) if self.route.type is QuestionType.COMPARATIVE else ()

    def _side(self, side: Side, count: int) -> Side:
        found = self._retriever.search([side.question], _CANDIDATES * 2 // 3)
        return replace(side, hits=tuple(self._retriever.rank(side.question, found)[:count]))

    def _rewrite(self, failure: str) -> Rewrites:
        told = self._rewriter.rewrite(self._question, failure) if self._rewriter else Rewrites()
        self.calls += told.calls
        return told
