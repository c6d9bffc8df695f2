"""Embeddings from the provider, for semantic support."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from core.check.embeddings import Embed, Embedded
from core.models.providers.server import ProviderError, Server
from core.models.providers.spending import Usage


class _Row(BaseModel):
    index: int
    embedding: list[float]


class _Reply(BaseModel):
    data: list[_Row]
    usage: Usage = Usage()


def embed_remotely(server: Server, local: Embed, texts: Sequence[str]) -> Embedded:
    """All rows come from one model: the local one if the provider fails."""
    try:
        reply = server.call(
            lambda client: client.embeddings.with_streaming_response.create(
                model=server.model, input=list(texts), encoding_format="float"
            ),
            _Reply,
        )
        vectors = [row.embedding for row in sorted(reply.data, key=lambda row: row.index)]
        if len(vectors) != len(texts) or len(set(map(len, vectors))) != 1:
            raise ProviderError("its reply did not hold a vector for each text")
    except ProviderError as error:
        note = f"{server.model} was not used: {error}. Semantic support was measured locally."
        return Embedded(local(texts).rows, notes=(note,))
    rows = np.array(vectors, dtype=np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-9)
    return Embedded(rows, (server.spending.bill(reply.usage),))
