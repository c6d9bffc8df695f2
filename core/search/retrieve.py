"""Find the passages for a question: hybrid search for each variant, then a cross-encoder."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from core.documents import Passage
from core.draft import Bridge, Hit
from core.models.local import Models
from core.question.query import Query
from core.search.library import Library
from core.text.words import stem, stems

_MENTIONS = 6


@dataclass(frozen=True)
class Retriever:
    library: Library
    models: Models
    sources: frozenset[str]

    def search(self, variants: Sequence[str], each: int) -> list[Passage]:
        """Each variant's candidates, taken in turn. Later variants add at most half as many."""
        vectors = self.models.embedder.embed(variants)
        ranked = sorted(
            (
                (rank, order, passage)
                for order, (text, vector) in enumerate(zip(variants, vectors, strict=True))
                for rank, passage in enumerate(
                    self.library.search(text, vector, self.sources, each)
                )
            ),
            key=lambda found: found[:2],
        )
        return distinct(passage for *_, passage in ranked)[: each + each // 2]

    def mentioning(self, word: str) -> list[Passage]:
        return self.library.search(word, None, self.sources, _MENTIONS)

    def name_likeness(self, word: str, query: Query) -> float:
        """How often the documents give a word a capital in mid-sentence. Askers seldom do."""
        pattern = re.compile(rf"(?<=[a-z,] ){re.escape(word)}\b", re.IGNORECASE)
        uses = [use for found in self.mentioning(word) for use in pattern.findall(found.chunk.text)]
        return sum(not use.islower() for use in uses) / len(uses) if uses else query.names(word)

    def query(self, text: str, topic: str = "", rewritten: bool = False) -> Query:
        return Query(text, topic, partial(self.library.rarity, sources=self.sources), rewritten)

    def rank(
        self, question: str, passages: Sequence[Passage], via: Sequence[Bridge] = ()
    ) -> list[Hit]:
        """Best first. `via`, if given, holds each passage's bridge."""
        hits = [Hit(passage, 0.0, via[at] if via else None) for at, passage in enumerate(passages)]
        scores = self.models.reranker.scores(
            question, [head(h) + h.passage.chunk.text for h in hits]
        )
        scored = (Hit(hit.passage, score, hit.via) for hit, score in zip(hits, scores, strict=True))
        return sorted(scored, key=lambda hit: -hit.score)


def head(hit: Hit) -> str:
    """What models read before a passage's text: its bridge, folder, title, headings and lead."""
    chunk = hit.passage.chunk
    titled = stems(chunk.title)
    path = re.split(r"[\W_]+", hit.passage.document.rsplit(".", 1)[0])
    folder = " ".join(dict.fromkeys(w for w in path if w.isalpha() and stem(w) not in titled))
    bridge = hit.via and f"{hit.via.evidence.passage.chunk.title}: {hit.via.evidence.quote}\n"
    return (bridge or "") + (folder and f"{folder} > ") + chunk.searchable.removesuffix(chunk.text)


def distinct(passages: Iterable[Passage]) -> list[Passage]:
    """Without repeats, nor copies of one text under the same headings."""
    first: dict[str, Passage] = {}
    for passage in passages:
        first.setdefault(passage.chunk.searchable, passage)
    return list(first.values())
