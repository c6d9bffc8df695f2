"""One model on one OpenAI-compatible server, with every way it can fail put in plain words."""

import datetime as dt
import logging
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import Any, TypeVar

import httpx2
import openai
from pydantic import BaseModel, ValidationError
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_fixed

from core.models.providers.spending import Spending
from core.settings.writers import WriterSettings

logger = logging.getLogger(__name__)

OPENAI_URL = "https://api.openai.com/v1"

_REST_S = 60  # So that one question doesn't wait for the same dead server on every rung.
_RETRY_WAIT_S = 1
_LARGEST_REPLY_BYTES = 10_000_000
_CAUSES = {
    401: "its key was refused",
    403: "its key may not use it",
    404: "the server has no such model",
    429: "it is rate limited",
}

Reply = TypeVar("Reply", bound=BaseModel)
Request = Callable[[openai.OpenAI], AbstractContextManager[openai.APIResponse[Any]]]


class ProviderError(Exception):
    """Says why a model gave nothing. Never repeats a server's words, which may hold a key."""


class RejectedError(ProviderError):
    """The server found fault with this request, and may well accept another."""

    def __init__(self, cause: str, complaint: str) -> None:
        super().__init__(cause)
        self._complaint = complaint

    def blames(self, parameters: Iterable[str]) -> bool:
        return any(name in self._complaint for name in parameters)


def _out_of_funds(error: openai.APIStatusError) -> bool:
    return error.type == "insufficient_quota" or error.status_code == 402


def _is_brief(error: BaseException) -> bool:
    """Someone is waiting, so a fault that outlasts one short pause goes to the next model."""
    if not isinstance(error, openai.RateLimitError | openai.InternalServerError):
        return False
    asked = error.response.headers.get("retry-after", "0")
    return asked.isdecimal() and int(asked) <= _RETRY_WAIT_S and not _out_of_funds(error)


class Server:
    def __init__(
        self,
        model: str,
        settings: WriterSettings,
        spent_usd: Callable[[dt.datetime], float],
        fallback: bool = False,
    ) -> None:
        self.model = model
        self.spending = Spending(model, settings, spent_usd)
        self._timeout_s = settings.llm_timeout_s
        self._resting = (0.0, "")  # Until when, and why.
        base_url, api_key = settings.openai_base_url, settings.openai_api_key
        if fallback and settings.llm_fallback_base_url:
            base_url, api_key = settings.llm_fallback_base_url, None
        if fallback and settings.llm_fallback_api_key:
            api_key = settings.llm_fallback_api_key
        # Given no key, the client would send OPENAI_API_KEY to whatever server this is. Its own
        # retries wait up to two minutes, and retry an account that is out of funds.
        self._client = openai.OpenAI(
            api_key=api_key.get_secret_value() if api_key else "none",
            base_url=base_url or OPENAI_URL,
            timeout=self._timeout_s,
            max_retries=0,
        )

    def call(self, request: Request, shape: type[Reply]) -> Reply:
        if not self.spending.allowed():
            raise ProviderError(f"the daily cap of ${self.spending.cap_usd:g} is spent")
        until, cause = self._resting
        if time.monotonic() < until:
            raise ProviderError(cause)
        try:
            return shape.model_validate_json(self._fetch(request))
        except (openai.APIError, httpx2.HTTPError, ValidationError) as error:
            cause = self._explain(error)
            logger.warning("%s failed: %s.", self.model, cause)
            if isinstance(error, openai.APIStatusError) and error.status_code in (400, 413, 422):
                raise RejectedError(cause, f"{error} {error.body}") from None
            self._resting = (time.monotonic() + _REST_S, cause)
            raise ProviderError(cause) from None

    @retry(
        retry=retry_if_exception(_is_brief),
        wait=wait_fixed(_RETRY_WAIT_S),
        stop=stop_after_attempt(2),
        reraise=True,
    )
    def _fetch(self, request: Request) -> bytes:
        """The client's timeout is for each read, which a server that trickles bytes never hits."""
        deadline = time.monotonic() + self._timeout_s
        body = bytearray()
        with request(self._client) as response:
            for piece in response.iter_bytes():
                body += piece
                if time.monotonic() > deadline:
                    raise httpx2.ReadTimeout("The reply did not end.")
                if len(body) > _LARGEST_REPLY_BYTES:
                    break
        return bytes(body)

    def _explain(self, error: Exception) -> str:
        if isinstance(error, openai.APITimeoutError | httpx2.TimeoutException):
            return f"it did not answer within {self._timeout_s:g} s"
        if isinstance(error, ValidationError):
            return "its reply was not in OpenAI's format"
        if not isinstance(error, openai.APIStatusError):
            return "its server could not be reached"
        if _out_of_funds(error):
            return "its account is out of funds"
        if "context" in error.message.lower() and error.status_code < 500:
            return "the prompt is longer than its context (lower llm_prompt_tokens)"
        return _CAUSES.get(error.status_code, f"its server answered HTTP {error.status_code}")
