"""The three rungs of the cascade: what each searches for, and which passages it hands on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from core.documents import Passage
from core.hops import second_hops
from core.retrieve import Retriever, distinct
from core.rewrite.sides import split_sides
from core.rewrite.thread import resolve, without_story
from core.rewrite.vocabulary import correct_spelling, expand_acronyms
from core.route import route
from core.types import ModelCall, Question, QuestionType, Strategy
from core.write.draft import Brief, Draft, Hit, Rewriter, Rewrites, Side

_CANDIDATES = 12
_MORE_CANDIDATES = 18
_MOST_PASSAGES = 5
_MOST_VARIANTS = 3
_RIVAL_GAP = 6.0  # Reranker logits.


class Inquiry:
    """One question's climb. Candidates add up from rung to rung."""

    def __init__(self, question: Question, retriever: Retriever, rewriter: Rewriter | None) -> None:
        self._question, self.retriever, self._rewriter = question, retriever, rewriter
        self._pool: list[Passage] = []
        self.calls: list[ModelCall] = []
        self.hits: list[Hit] = []
        resolved = resolve(question.text, question.history, retriever.models.embedder.embed)
        told = self._rewrite("") if question.history else Rewrites()
        self.query = retriever.query(told.standalone or resolved.standalone, resolved.topic)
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
        found = self.retriever.search(variants, _MORE_CANDIDATES if rung == 1 else _CANDIDATES)
        self._pool = distinct([*self._pool, *found])
        self.hits = self.retriever.rank(self.query.text, self._pool)
        sides = tuple(self._side(side, 2 + bool(rung)) for side in self._sides())
        hops = [] if sides else second_hops(self.query, self.hits, self.retriever)
        first = [*hops, *(hit for side in sides for hit in side.hits[:2])]
        hits = _take(first, self.hits, min(self.route.passages + rung + len(hops), _MOST_PASSAGES))
        kind, complexity, query = self.route.type, self.route.complexity, self.query
        return variants, Brief(
            self._question, query.text, kind, complexity, hits, sides, query.topic
        )

    def _first(self, _: Draft | None) -> list[str]:
        query = self.query
        in_thread = f"{query.own} {query.topic}" if query.topic and not query.leans else ""
        return [in_thread, *(side.question for side in self._sides())]

    def _deeper(self, failed: Draft | None) -> list[str]:
        """The question without its story, acronyms spelled out, and neighbouring passages."""
        retriever = self.retriever
        self._pool += [
            p for hit in self.hits[:1] for p in retriever.library.around(hit.passage, 1, 1)
        ]
        self.query = without_story(self.query, partial(retriever.name_likeness, query=self.query))
        spelled_out = expand_acronyms(self.query.text, retriever.mentioning)
        if spelled_out != self.query.text and self.hits and not self._sides():
            found = retriever.search([spelled_out], _CANDIDATES // 2)
            best = retriever.rank(spelled_out, found)[:1]
            if (
                best
                and best[0].score > self.hits[0].score
                and best[0].passage != self.hits[0].passage
            ):
                self.query = replace(self.query, text=spelled_out)
        return [*(self._rewrite(failed.problem).queries if failed else ()), spelled_out]

    def _aimed(self, failed: Draft | None) -> list[str]:
        """A corrected spelling, the words that the evidence lacked, and an unsupported claim's."""
        is_word = self.retriever.models.reranker.is_word
        self.query = replace(self.query, text=correct_spelling(self.query, self._pool, is_word))
        weights = self.query.weights
        lacking = self.query.missing(self.hits[0].passage.chunk.searchable if self.hits else "")
        rarest = sorted(weights, key=lambda word: -weights[word])[:3]
        # Queries are shown, so the claim is never one of them: it only adds candidates.
        claims = [claim.text for claim in failed.claims if not claim.supported] if failed else []
        self._pool += self.retriever.search(claims[:1], _CANDIDATES // 2)
        return [" ".join(dict.fromkeys([*lacking, *rarest]))]

    def _sides(self) -> tuple[Side, ...]:
        return split_sides(self.query.own) if self.route.type is QuestionType.COMPARATIVE else ()

    def _side(self, side: Side, count: int) -> Side:
        found = self.retriever.search([side.question], _CANDIDATES * 2 // 3)
        return replace(side, hits=tuple(self.retriever.rank(side.question, found)[:count]))

    def _rewrite(self, failure: str) -> Rewrites:
        told = self._rewriter.rewrite(self._question, failure) if self._rewriter else Rewrites()
        self.calls += told.calls
        return told


def _take(first: Sequence[Hit], ranked: Sequence[Hit], count: int) -> tuple[Hit, ...]:
    """A second document that is about as good gets a place too, as it may disagree."""
    hits: dict[str, Hit] = {}
    for hit in (*first, *ranked):
        hits.setdefault(hit.passage.id, hit)
    taken = list(hits.values())[:count]
    if len({hit.passage.document for hit in taken}) == 1:
        rivals = (hit for hit in ranked if hit.passage.document != taken[0].passage.document)
        if (rival := next(rivals, None)) and rival.score > max(taken[0].score - _RIVAL_GAP, -2):
            taken = [*taken[: _MOST_PASSAGES - 1], rival]
    return tuple(taken)
