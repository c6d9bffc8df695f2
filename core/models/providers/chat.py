"""Ask a model for a completion."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import openai
from pydantic import BaseModel, Field

from core.models.providers.parameters import REPLY_TOKENS, SHORT_REPLY_TOKENS, Parameters
from core.models.providers.server import ContextError, ProviderError, RejectedError, Server
from core.models.providers.spending import Usage
from core.models.providers.tokens import TokenCounter
from core.types import ModelCall

_THINKING = re.compile(r"\A.*</think>|<think>.*\Z", re.DOTALL)


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    reasoning: object = None
    reasoning_content: object = None

    @property
    def has_thinking(self) -> bool:
        return bool(self.reasoning or self.reasoning_content or "<think>" in (self.content or ""))


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Reply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: Usage | None = None


@dataclass(frozen=True)
class Completion:
    text: str  # Empty when the model gave none; the notes then say why.
    calls: tuple[ModelCall, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Prompt:
    """One prompt for one server. Each reply is billed to `calls`."""

    server: Server
    instructions: str
    prompt: str
    tokens: TokenCounter
    calls: list[ModelCall]

    @cached_property
    def prompt_tokens(self) -> int:
        return self.tokens.count(self.instructions + self.prompt)

    def send(self, parameters: Parameters, limit: int) -> _Choice:
        def create(client: openai.OpenAI) -> Any:
            return client.chat.completions.with_streaming_response.create(
                model=self.server.model,
                messages=[
                    {"role": "system", "content": self.instructions},
                    {"role": "user", "content": self.prompt},
                ],
                **parameters.arguments(limit),
            )

        reply = self.server.call(create, _Reply)
        choice, usage = reply.choices[0], reply.usage
        if usage is None or not usage.prompt_tokens:
            written = self.tokens.count(choice.message.content or "")
            usage = Usage(prompt_tokens=self.prompt_tokens, completion_tokens=written)
        self.calls.append(self.server.spending.bill(usage))
        return choice


class Chat:
    def __init__(self, server: Server, tokens: TokenCounter) -> None:
        self.model, self.tokens = server.model, tokens
        self._server = server
        self._parameters = Parameters.first_for(server.model)

    def complete(self, instructions: str, prompt: str) -> Completion:
        """Never raises for a provider's fault."""
        request = _Prompt(self._server, instructions, prompt, self.tokens, [])
        try:
            return Completion(_text(self._ask(request)), tuple(request.calls), ())
        except ProviderError as error:
            return Completion("", tuple(request.calls), (f"{self.model} was not used: {error}.",))

    def _ask(self, request: _Prompt) -> _Choice:
        """Ask, and ask once more if the reply's limit was too high or too low."""
        limit = self._parameters.limit(request.prompt_tokens)
        try:
            choice = self._negotiate(request)
        except ContextError:  # vLLM counts the whole limit against its context.
            if limit <= SHORT_REPLY_TOKENS:
                raise
            return self._negotiate(request, SHORT_REPLY_TOKENS)
        if choice.finish_reason != "length":
            return choice
        if choice.message.has_thinking and not self._parameters.thinks:
            self._parameters = replace(self._parameters, thinks=True)
            return self._negotiate(request)
        return self._negotiate(request, REPLY_TOKENS) if limit < REPLY_TOKENS else choice

    def _negotiate(self, request: _Prompt, limit: int | None = None) -> _Choice:
        """Give way on one rejected parameter at a time. Only a set that works is remembered."""
        parameters = self._parameters
        tried = set()
        while True:
            tried.add(parameters)
            try:
                choice = request.send(parameters, limit or parameters.limit(request.prompt_tokens))
            except RejectedError as error:
                parameters = parameters.after_rejection(error.complaint)
                if parameters in tried:
                    raise
            else:
                self._parameters = parameters
                return choice


def _text(choice: _Choice) -> str:
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise ProviderError("it declined the request")
    if choice.finish_reason == "length":  # What was cut may be a last step or an exception.
        raise ProviderError("its reply was cut off")
    text = _THINKING.sub("", choice.message.content or "").strip()
    if not text:
        raise ProviderError("its reply was empty")
    return text
