"""Embeddings from a provider."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from core.models.network import Floats
from core.models.providers.server import ProviderError, Server
from core.models.providers.spending import Usage
from core.types import ModelCall


class _Row(BaseModel):
    index: int
    embedding: list[float]


class _Vectors(BaseModel):
    data: list[_Row]
    usage: Usage = Usage()


def embed_remotely(server: Server, texts: Sequence[str]) -> tuple[Floats, ModelCall]:
    """A unit row for each text, and what they cost."""
    reply = server.call(
        lambda client: client.embeddings.with_streaming_response.create(
            model=server.model, input=list(texts), encoding_format="float"
        ),
        _Vectors,
    )
    vectors = [row.embedding for row in sorted(reply.data, key=lambda row: row.index)]
    if len(vectors) != len(texts) or len(set(map(len, vectors))) != 1:
        raise ProviderError("its reply did not hold a vector for each text")
    rows = np.array(vectors, dtype=np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-9)
    return rows, server.spending.bill(reply.usage)
