"""BM25 terms of a text: stemmed, folded and hashed by Qdrant's tokenizer, without stop words."""

import math
import re
from functools import cache

import numpy as np
from numpy.typing import NDArray
from qdrant_edge import Bm25, Bm25Config

VERSION = 1  # Stored keywords are made again when this changes.

_PAIR = np.dtype([("term", "<u4"), ("weight", "<f2")])
_USUAL_CHUNK_TERMS = 80


@cache
def _bm25() -> Bm25:
    return Bm25(Bm25Config(avg_len=_USUAL_CHUNK_TERMS, ascii_folding=True))


def pack_keywords(path: str, text: str) -> bytes:
    """The term frequency weights of a chunk, which is found by its document's path too."""
    name = re.sub(r"\.\w{1,4}$", "", path)
    sparse = _bm25().embed_document(f"{name}\n{text}")
    pairs = np.empty(len(sparse.indices), _PAIR)
    pairs["term"], pairs["weight"] = sparse.indices, sparse.values
    return pairs.tobytes()


def unpack_keywords(packed: bytes) -> NDArray[np.void]:
    """An array with the fields `term` and `weight`."""
    return np.frombuffer(packed, _PAIR)


def query_terms(text: str) -> list[int]:
    return _bm25().embed_query(text.encode(errors="replace").decode()).indices


def inverse_frequency(holders: int, total: int) -> float:
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))
