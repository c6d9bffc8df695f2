"""The three rungs of the cascade: what each searches for, and which passages it hands on."""

from collections.abc import Sequence
from dataclasses import replace

from core.documents import Passage
from core.draft import Brief, Draft, Hit, Rewriter, Rewrites, Side
from core.question.parts import split_sides
from core.question.route import route
from core.question.thread import resolve
from core.question.vocabulary import correct_spelling, expand_acronyms
from core.search.hops import second_hops
from core.search.retrieve import Retriever, distinct
from core.text.words import content_words
from core.types import ModelCall, Question, QuestionType, Strategy

_CANDIDATES = 12
_MORE_CANDIDATES = 16
_FEW_CANDIDATES = 6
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
        compares = self.route.type is QuestionType.COMPARATIVE
        self._sides = split_sides(self.query.own) if compares else ()

    def climb(self, strategy: Strategy, failed: Draft | None) -> tuple[tuple[str, ...], Brief]:
        """The queries that this rung ran, and what the writer gets."""
        rung = list(Strategy).index(strategy)
        queries = (self._first, self._deeper, self._aimed)[rung](failed)
        sides = tuple(self._side(side, 2 + bool(rung)) for side in self._sides)
        hops = [] if sides else second_hops(self.query, self.hits, self.retriever)
        first = [*hops, *(hit for side in sides for hit in side.hits[:2])]
        hits = _take(first, self.hits, min(self.route.passages + rung + len(hops), _MOST_PASSAGES))
        kind, complexity, query = self.route.type, self.route.complexity, self.query
        return queries, Brief(
            self._question, query.text, kind, complexity, hits, sides, query.topic
        )

    def _first(self, _: Draft | None) -> tuple[str, ...]:
        """The question, in its thread's context, side by side, or with acronyms spelled out."""
        query = self.query
        in_thread = f"{query.own} {query.topic}" if query.topic and not query.leans else ""
        queries = self._search([in_thread, *(side.question for side in self._sides)], _CANDIDATES)
        if self._sides or not self._spell_out():
            return queries
        return (*queries, self.query.text)

    def _deeper(self, failed: Draft | None) -> tuple[str, ...]:
        """More candidates, the best one's neighbours, and the question without its story."""
        for hit in self.hits[:1]:
            self._pool += self.retriever.library.around(hit.passage, 1, 1)
        told = self._rewrite(failed.problem).queries if failed else ()
        focus = self.query.focus
        bare = focus if focus != self.query.spoken and len(content_words(focus)) >= 2 else ""
        return self._search([*told, bare], _MORE_CANDIDATES)

    def _aimed(self, failed: Draft | None) -> tuple[str, ...]:
        """A corrected spelling, the words that the evidence lacked, and an unsupported claim's."""
        is_word = self.retriever.models.reranker.is_word
        self.query = replace(self.query, text=correct_spelling(self.query, self._pool, is_word))
        # Queries are shown, so the claim is never one of them: it only adds candidates.
        claims = [claim.text for claim in failed.claims if not claim.supported] if failed else []
        self._pool += self.retriever.search(claims[:1], _FEW_CANDIDATES)
        weights = self.query.weights
        lacking = self.query.missing(self.hits[0].passage.chunk.searchable if self.hits else "")
        rarest = sorted(weights, key=lambda word: -weights[word])[:3]
        return self._search([" ".join(dict.fromkeys([*lacking, *rarest]))], _FEW_CANDIDATES)

    def _search(self, wanted: Sequence[str], each: int) -> tuple[str, ...]:
        variants = tuple(dict.fromkeys(filter(None, (self.query.text, *wanted))))[:_MOST_VARIANTS]
        self._pool = distinct([*self._pool, *self.retriever.search(variants, each)])
        self.hits = self.retriever.rank(self.query.text, self._pool)
        return variants

    def _spell_out(self) -> bool:
        """Take the question with its acronyms in full, if that finds more of its words."""
        covered = self.query.coverage(self.hits[0].passage.chunk.searchable) if self.hits else 1
        if covered == 1:
            return False
        text = expand_acronyms(self.query.text, self.retriever.mentioning)
        if text == self.query.text:
            return False
        hits = self.retriever.rank(text, self.retriever.search([text], _FEW_CANDIDATES))
        if not hits or self.query.coverage(hits[0].passage.chunk.searchable) <= covered:
            return False
        self.query, self.hits = replace(self.query, text=text), hits
        return True

    def _side(self, side: Side, count: int) -> Side:
        found = self.retriever.search([side.question], _FEW_CANDIDATES + 2)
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
    if len({hit.passage.origin for hit in taken}) == 1:
        rivals = (hit for hit in ranked if hit.passage.origin != taken[0].passage.origin)
        if (rival := next(rivals, None)) and rival.score > max(taken[0].score - _RIVAL_GAP, -2):
            taken = [*taken[: _MOST_PASSAGES - 1], rival]
    return tuple(taken)
