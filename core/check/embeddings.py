"""Vectors for semantic support, from the sentence model or from the provider."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from core.models.local import Models
from core.models.network import Floats
from core.settings.writers import WriterSettings
from core.types import ModelCall


@dataclass(frozen=True)
class Embedded:
    rows: Floats  # A unit row for each text. Rows of different calls are not comparable.
    calls: tuple[ModelCall, ...] = ()
    notes: tuple[str, ...] = ()


Embed = Callable[[Sequence[str]], Embedded]


def semantic_embedder(
    settings: WriterSettings, models: Models, spent_usd: Callable[[dt.datetime], float]
) -> Embed:
    if not settings.openai_embedding_model:
        return lambda texts: Embedded(models.sentence_embedder.embed(texts))

    from core.models.providers.embeddings import embed_remotely
    from core.models.providers.server import ProviderError, Server

    server = Server(settings.openai_embedding_model, settings, spent_usd)

    def embed(texts: Sequence[str]) -> Embedded:
        try:
            rows, call = embed_remotely(server, texts)
        except ProviderError as error:
            note = f"{server.model} was not used: {error}. Semantic support was measured locally."
            return Embedded(models.sentence_embedder.embed(texts), notes=(note,))
        return Embedded(rows, (call,))

    return embed
