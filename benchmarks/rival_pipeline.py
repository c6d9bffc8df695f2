"""The rival: Haystack's extractive question answering, with hybrid search and a ranker.

    python rival_pipeline.py DOCS QUESTIONS.jsonl

It runs in the rival's environment, so it imports nothing of Citewell's. It prints one JSON object,
with the seconds that indexing took and the replies in the form of `citewell ask --batch`.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter
from typing import Any

_EMBEDDER = "sentence-transformers/all-mpnet-base-v2"
_RANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
_READER = "deepset/roberta-base-squad2"
_CHUNK_CHARS = 1000
_OVERLAP_CHARS = 300
_HITS_PER_SEARCH = 6
_CHUNKS_READ = 3
_LEAD_IN_WORDS = 40  # With more, the answer itself could fall beyond what the scorer reads.
_SENTENCE_BREAK = re.compile(r"\n|(?<=[.!?])\s")


def split_into_chunks(text: str) -> Iterator[str]:
    while text:
        yield text[:_CHUNK_CHARS]
        text = text[_CHUNK_CHARS - _OVERLAP_CHARS :] if len(text) > _CHUNK_CHARS else ""


def sentence_around(text: str, start: int, end: int) -> str:
    """Widens the reader's few words to their sentence, since Citewell quotes whole ones too."""
    left = max((found.end() for found in _SENTENCE_BREAK.finditer(text, 0, start)), default=0)
    word_starts = [word.start() for word in re.compile(r"\S+").finditer(text, left, start)]
    right = _SENTENCE_BREAK.search(text, end)
    return text[
        min(word_starts[-_LEAD_IN_WORDS:], default=start) : right.start() if right else None
    ]


class HaystackRival:
    def __init__(self, docs: Path) -> None:
        """Imports Haystack, loads its models and indexes `docs`, as a first sync must."""
        from haystack import Document, Pipeline
        from haystack.components.joiners import DocumentJoiner
        from haystack.components.retrievers import in_memory as retrievers
        from haystack.document_stores.in_memory import InMemoryDocumentStore
        from haystack.document_stores.types import DuplicatePolicy
        from haystack.utils import ComponentDevice
        from haystack_integrations.components.embedders import sentence_transformers as embedders
        from haystack_integrations.components.rankers import sentence_transformers as rankers
        from haystack_integrations.components.readers import transformers as readers

        cpu, store = ComponentDevice.from_str("cpu"), InMemoryDocumentStore()
        embedding = {"model": _EMBEDDER, "device": cpu, "progress_bar": False}
        chunks = [
            Document(content=chunk, meta={"document": name})
            for name, text in _text_files(docs)
            for chunk in split_into_chunks(text)
        ]
        embedded = embedders.SentenceTransformersDocumentEmbedder(**embedding).run(chunks)
        store.write_documents(embedded["documents"], policy=DuplicatePolicy.SKIP)

        self._pipeline = Pipeline().add_components(
            {
                "embedder": embedders.SentenceTransformersTextEmbedder(**embedding),
                "dense": retrievers.InMemoryEmbeddingRetriever(store, top_k=_HITS_PER_SEARCH),
                "keywords": retrievers.InMemoryBM25Retriever(store, top_k=_HITS_PER_SEARCH),
                "joiner": DocumentJoiner(),
                "ranker": rankers.SentenceTransformersSimilarityRanker(
                    model=_RANKER, device=cpu, top_k=_CHUNKS_READ
                ),
                "reader": readers.TransformersExtractiveReader(
                    model=_READER, device=cpu, top_k=1, no_answer=True
                ),
            }
        )
        self._pipeline.connect("embedder.embedding", "dense.query_embedding")
        self._pipeline.connect("dense.documents", "joiner.documents")
        self._pipeline.connect("keywords.documents", "joiner.documents")
        self._pipeline.connect("joiner.documents", "ranker.documents")
        self._pipeline.connect("ranker.documents", "reader.documents")
        self._pipeline.warm_up()

    def ask(self, question: str) -> dict[str, Any]:
        started = perf_counter()
        inputs = {name: {"query": question} for name in ("keywords", "ranker", "reader")}
        results = self._pipeline.run(inputs | {"embedder": {"text": question}})
        best = max(results["reader"]["answers"], key=lambda answer: answer.score)
        reply = {"refused": True, "answer": "", "citations": []}
        if chunk := best.document:  # The reader's "no answer" has none.
            span = best.document_offset
            sentence = sentence_around(chunk.content, span.start, span.end)
            citation = {"document": chunk.meta["document"]}
            reply = {"refused": False, "answer": sentence, "citations": [citation]}
        return reply | {"seconds": perf_counter() - started}


def _text_files(docs: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(filter(Path.is_file, docs.rglob("[!.]*"))):
        try:
            yield path.relative_to(docs).as_posix(), path.read_text("utf-8")
        except UnicodeDecodeError:
            sys.exit(f"The rival reads only UTF-8 text, which {path} is not. Use --rival none.")


def main(docs: Path, questions: Path) -> None:
    started = perf_counter()
    rival = HaystackRival(docs)
    indexing_s = perf_counter() - started
    rows = map(json.loads, questions.read_bytes().splitlines())
    replies = [rival.ask(row["question"]) | {"id": row["id"]} for row in rows]
    print(json.dumps({"indexing_s": indexing_s, "replies": replies}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
