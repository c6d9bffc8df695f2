"""One model on one OpenAI-compatible server, with every way it can fail put in plain words."""

import datetime as dt
import logging
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import Any, TypeVar

import httpx2
import openai
from pydantic import BaseModel, ValidationError
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from core.models.providers.spending import Spending
from core.settings.writers import WriterSettings

logger = logging.getLogger(__name__)

OPENAI_URL = "https://api.openai.com/v1"

_REST_S = 60  # So that one question doesn't wait for the same dead server on every rung.
_LONGEST_REST_S = 600
_RATE_LIMIT_REST_S = 5  # When the server does not say how long.
_RETRY_WAIT_S = 1
_LONGEST_RETRY_WAIT_S = 5
_CONNECTION_S = 600  # Twice what Ollama allows a model to load.
_LARGEST_REPLY_BYTES = 10_000_000
_OVERFLOW = re.compile(r"context|maximum model length|prompt is too long", re.IGNORECASE)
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
        self.complaint = complaint


class ContextError(ProviderError):
    """The prompt and the reply's limit together are longer than the model's context."""


def _out_of_funds(error: openai.APIStatusError) -> bool:
    return error.type == "insufficient_quota" or error.status_code == 402


def _complaint(error: openai.APIStatusError) -> str:
    return f"{error.param} {error.body}"


def _overflows(error: openai.APIStatusError) -> bool:
    return error.status_code < 500 and bool(_OVERFLOW.search(_complaint(error)))


def _asked_wait_s(error: BaseException | None) -> float | None:
    if not isinstance(error, openai.APIStatusError):
        return None
    asked = error.response.headers.get("retry-after", "")
    return float(asked) if re.fullmatch(r"\d+(\.\d+)?", asked) else None


def _is_brief(error: BaseException) -> bool:
    """Someone is waiting, so a fault that outlasts one short pause goes to the next model."""
    if not isinstance(error, openai.RateLimitError | openai.InternalServerError):
        return False
    return (_asked_wait_s(error) or 0) <= _LONGEST_RETRY_WAIT_S and not _out_of_funds(error)


def _retry_wait_s(state: RetryCallState) -> float:
    asked = _asked_wait_s(state.outcome.exception() if state.outcome else None)
    return _RETRY_WAIT_S if asked is None else asked


def _rest_s(error: Exception) -> float:
    if (asked := _asked_wait_s(error)) is not None:
        return min(asked, _LONGEST_REST_S)
    if isinstance(error, openai.RateLimitError) and not _out_of_funds(error):
        return _RATE_LIMIT_REST_S
    return _REST_S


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
        self.url = base_url or OPENAI_URL
        # Given no key, the client would send OPENAI_API_KEY to whatever server this is. Its own
        # retries wait up to two minutes, and retry an account that is out of funds.
        self._client = openai.OpenAI(
            api_key=api_key.get_secret_value() if api_key else "none",
            base_url=self.url,
            timeout=httpx2.Timeout(_CONNECTION_S, connect=self._timeout_s),
            max_retries=0,
        )

    def call(self, request: Request, shape: type[Reply]) -> Reply:
        if not self.spending.allowed():
            raise ProviderError(f"the daily cap of ${self.spending.cap_usd:g} is spent")
        until, cause = self._resting
        if time.monotonic() < until:
            raise ProviderError(cause)
        retrying = Retrying(
            retry=retry_if_exception(_is_brief),
            wait=_retry_wait_s,
            stop=stop_after_attempt(2),
            reraise=True,
        )
        try:
            reply: Reply = retrying(self._fetch, request, shape)
        except (openai.APIError, httpx2.HTTPError, TimeoutError, ValidationError) as error:
            cause = self._explain(error)
            logger.warning("%s failed: %s.", self.model, cause)
            if isinstance(error, openai.APIStatusError) and error.status_code in (400, 413, 422):
                if _overflows(error):
                    raise ContextError(cause) from None
                raise RejectedError(cause, _complaint(error)) from None
            self._resting = (time.monotonic() + _rest_s(error), cause)
            raise ProviderError(cause) from None
        return reply

    def _fetch(self, request: Request, shape: type[Reply]) -> Reply:
        """Stop waiting at the timeout without hanging up, which makes Ollama abandon a load."""
        outcome: Future[Reply] = Future()

        def download() -> None:
            try:
                reply = shape.model_validate_json(self._download(request))
            except Exception as error:
                outcome.set_exception(error)
            else:
                self._resting = (0.0, "")  # Even a late reply shows that the server works.
                outcome.set_result(reply)

        threading.Thread(target=download, name="provider", daemon=True).start()
        return outcome.result(self._timeout_s)

    def _download(self, request: Request) -> bytes:
        """The client's timeout is for each read, which a server that trickles bytes never hits."""
        deadline = time.monotonic() + _CONNECTION_S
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
        if isinstance(error, openai.APITimeoutError | httpx2.TimeoutException | TimeoutError):
            return f"it did not answer within {self._timeout_s:g} s"
        if isinstance(error, ValidationError):
            return "its reply was not in OpenAI's format"
        if not isinstance(error, openai.APIStatusError):
            return "its server could not be reached"
        if _out_of_funds(error):
            return "its account is out of funds"
        if _overflows(error):
            return "the prompt is longer than its context (lower llm_prompt_tokens)"
        return _CAUSES.get(error.status_code, f"its server answered HTTP {error.status_code}")
