"""Build the writer that the settings name. The default loads nothing."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from core.check.claims.checker import ClaimChecker
from core.check.embeddings import Embed, Embedded
from core.check.review import Reviewer
from core.draft import Rewriter, Writer
from core.models.local import Models
from core.settings import Settings
from core.store.answers import AnswerLog

if TYPE_CHECKING:
    from core.models.providers.chat import Chat


def choose_writer(
    settings: Settings,
    models: Models,
    checker: ClaimChecker,
    answers: AnswerLog,
    extractive: Writer,
) -> tuple[Writer, Rewriter | None]:
    if settings.chosen_writer == "extractive":
        return extractive, None
    reviewer = Reviewer(checker)
    if settings.chosen_writer == "flan":
        from core.write.flan import FlanWriter

        return FlanWriter(settings.flan_model, settings.device, reviewer), None

    from core.question.rewriter import LlmRewriter
    from core.write.llm.writer import LlmWriter

    chat = _chat(settings, answers)
    return LlmWriter(chat, settings.llm_prompt_tokens, reviewer, extractive), LlmRewriter(chat)


def semantic_embedder(settings: Settings, models: Models, answers: AnswerLog) -> Embed:
    def local(texts: Sequence[str]) -> Embedded:
        return Embedded(models.embedder.embed(texts))

    if not settings.openai_embedding_model:
        return local

    from core.models.providers.server import Server
    from core.write.llm.embeddings import embed_remotely

    server = Server(settings.openai_embedding_model, settings, answers.spent_usd)
    return partial(embed_remotely, server, local)


def _chat(settings: Settings, answers: AnswerLog) -> "Chat":
    from core.models.providers.chat import Chat
    from core.models.providers.server import Server
    from core.models.providers.tokens import TokenCounter

    servers = [Server(str(settings.llm_model), settings, answers.spent_usd)]
    if model := settings.llm_fallback_model:
        servers.append(Server(model, settings, answers.spent_usd, fallback=True))
    tokens = TokenCounter()
    if not settings.openai_base_url:  # Those who run their own server expect no call to OpenAI.
        tokens.load_vocabulary()
    return Chat(servers, tokens)
