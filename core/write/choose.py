"""Build the writers that the settings name. The default imports no provider's client."""

import datetime as dt
from collections.abc import Callable

from core.draft import Writer
from core.settings import Settings

SpentUsd = Callable[[dt.datetime], float]


def choose_writers(settings: Settings, spent_usd: SpentUsd, extractive: Writer) -> list[Writer]:
    """In the order in which they take over when a provider fails."""
    if settings.chosen_writer == "extractive":
        return [extractive]
    if settings.chosen_writer == "flan":
        from core.write.flan import FlanWriter

        return [FlanWriter(settings.flan_model, settings.device)]
    return [*_llm_writers(settings, spent_usd), extractive]


def _llm_writers(settings: Settings, spent_usd: SpentUsd) -> list[Writer]:
    from core.models.providers.chat import Chat
    from core.models.providers.server import Server
    from core.models.providers.tokens import TokenCounter
    from core.write.llm.trust import Trust
    from core.write.llm.writer import LlmWriter

    tokens = TokenCounter()
    if not settings.openai_base_url:  # Those who run their own server expect no call to OpenAI.
        tokens.load_vocabulary()

    def writer(server: Server) -> Writer:
        chat = Chat(server, tokens)
        tested = Trust(chat, server.url, settings.home / "trust").is_earned
        is_trusted = (
            tested if settings.llm_trust == "auto" else lambda: settings.llm_trust == "always"
        )
        return LlmWriter(chat, settings.llm_prompt_tokens, is_trusted)

    servers = [Server(str(settings.llm_model), settings, spent_usd)]
    if model := settings.llm_fallback_model:
        servers.append(Server(model, settings, spent_usd, fallback=True))
    return list(map(writer, servers))
