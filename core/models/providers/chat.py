"""Ask the first model that works for a completion."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import openai
from pydantic import BaseModel, Field

from core.models.providers.server import ProviderError, RejectedError, Server
from core.models.providers.spending import Usage
from core.models.providers.tokens import TokenCounter
from core.types import ModelCall

# Servers disagree on parameters. Ollama ignores `max_completion_tokens`; OpenAI's reasoning
# models reject `max_tokens`, take a temperature only with reasoning off, and may not let it be
# turned off, in which case the limit must leave room for it.
_COMPATIBLE = {"max_tokens": 2000, "temperature": 0}
_NO_REASONING = {"max_completion_tokens": 2000, "temperature": 0, "reasoning_effort": "none"}
_PLAIN = {"max_completion_tokens": 8000}

_OPENAI_MODEL = re.compile(r"gpt-\d|o\d")
_THINKING = re.compile(r"\A.*</think>|<think>.*\Z", re.DOTALL)


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Reply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: Usage | None = None


@dataclass(frozen=True)
class Completion:
    text: str  # Empty when no model gave any; the notes then say why.
    calls: tuple[ModelCall, ...]
    notes: tuple[str, ...]


class Chat:
    def __init__(self, servers: Sequence[Server], tokens: TokenCounter) -> None:
        self.tokens = tokens
        self._servers = servers
        self._dialects: dict[Server, dict[str, Any]] = {
            server: _NO_REASONING if _OPENAI_MODEL.match(server.model) else _COMPATIBLE
            for server in servers
        }

    def complete(self, instructions: str, prompt: str) -> Completion:
        """Never raises for a provider's fault."""
        calls: list[ModelCall] = []
        notes: list[str] = []
        for server in self._servers:
            try:
                reply = self._ask(server, instructions, prompt)
                calls.append(self._bill(server, reply, instructions + prompt))
                return Completion(_text(reply.choices[0]), tuple(calls), tuple(notes))
            except ProviderError as error:
                notes.append(f"{server.model} was not used: {error}.")
        return Completion("", tuple(calls), tuple(notes))

    def _ask(self, server: Server, instructions: str, prompt: str) -> _Reply:
        def request(dialect: dict[str, Any], client: openai.OpenAI) -> Any:
            return client.chat.completions.with_streaming_response.create(
                model=server.model,
                messages=[
                    {"role": "system", "content": instructions},
                    {"role": "user", "content": prompt},
                ],
                **dialect,
            )

        dialect = self._dialects[server]
        try:
            return server.call(partial(request, dialect), _Reply)
        except RejectedError as error:
            if dialect is _PLAIN or not error.blames(dialect):
                raise
        self._dialects[server] = _PLAIN
        return server.call(partial(request, _PLAIN), _Reply)

    def _bill(self, server: Server, reply: _Reply, sent: str) -> ModelCall:
        usage = reply.usage
        if usage is None or not usage.prompt_tokens:
            written = self.tokens.count(reply.choices[0].message.content or "")
            usage = Usage(prompt_tokens=self.tokens.count(sent), completion_tokens=written)
        return server.spending.bill(usage)


def _text(choice: _Choice) -> str:
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise ProviderError("it declined the request")
    if choice.finish_reason == "length":  # What was cut may be a last step or an exception.
        raise ProviderError("its reply was cut off")
    text = _THINKING.sub("", choice.message.content or "").strip()
    if not text:
        raise ProviderError("its reply was empty")
    return text
