"""The request parameters that a server takes, as learned from what it rejects."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

SHORT_REPLY_TOKENS = 500
REPLY_TOKENS = 2000
_THINKING_TOKENS = 8000  # Hidden reasoning counts against the limit.
_SMALL_CONTEXT_TOKENS = 4000  # Ollama's default of 4,096, less a chat template.

_OPENAI_MODEL = re.compile(r"(ft:)?(gpt-\d|o\d)")
_NAMED = re.compile(r"\b(max_(completion_)?tokens\b|temperature\b|store\b|reasoning|think)")


@dataclass(frozen=True)
class Parameters:
    """Ollama ignores `max_completion_tokens`, and OpenAI's reasoning models reject `max_tokens`.

    Those take a temperature only with reasoning off, and some do not let it be turned off.
    """

    at_openai: bool
    limit_name: str
    temperature: int | None = 0
    reasoning_effort: str | None = "none"
    store: bool | None = False  # Left out, an OpenAI project that logs would keep the passages.
    thinks: bool = False

    @classmethod
    def first_for(cls, model: str) -> Self:
        at_openai = bool(_OPENAI_MODEL.match(model))
        return cls(at_openai, "max_completion_tokens" if at_openai else "max_tokens")

    def limit(self, prompt_tokens: int) -> int:
        """The limit of the reply. It fits a small context, unless the prompt alone does not."""
        if self.thinks:
            return _THINKING_TOKENS
        left = _SMALL_CONTEXT_TOKENS - prompt_tokens
        if self.at_openai or left < 0:
            return REPLY_TOKENS
        return min(max(left, SHORT_REPLY_TOKENS), REPLY_TOKENS)

    def arguments(self, limit: int) -> dict[str, Any]:
        optional = {
            "temperature": self.temperature,
            "reasoning_effort": self.reasoning_effort,
            "store": self.store,
        }
        sent = {name: value for name, value in optional.items() if value is not None}
        return {self.limit_name: limit} | sent

    def after_rejection(self, complaint: str) -> Self:
        """Give way on the first parameter that the server names. Unchanged if nothing can give."""
        named = _NAMED.search(complaint.lower())
        match named and named[0]:
            case "max_tokens":
                return replace(self, limit_name="max_completion_tokens")
            case "max_completion_tokens":
                return replace(self, limit_name="max_tokens")
            case "temperature":
                return replace(self, temperature=None)
            case "store":
                return replace(self, store=None)
            case "reasoning" | "think":
                effort = "low" if self.reasoning_effort == "none" else None
                return replace(self, reasoning_effort=effort, thinks=self.at_openai)
        # Some servers reject a field that they don't know without naming it.
        return self if self.at_openai else replace(self, reasoning_effort=None, store=None)
