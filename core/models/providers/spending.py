"""What a call costs, and whether today's cap allows another."""

import datetime as dt
import logging
from collections.abc import Callable

from pydantic import BaseModel, NonNegativeInt

from core.errors import SettingsError
from core.settings.writers import Price, WriterSettings
from core.types import ModelCall

logger = logging.getLogger(__name__)

PRICES = {
    "gpt-6-luna": Price(input=0.10, cached_input=0.01, output=0.50),
    "text-embedding-3-small": Price(input=0.02),
    "text-embedding-3-large": Price(input=0.13),
}
_CACHE_WRITE_FACTOR = 1.25  # Of the input price, at OpenAI and Anthropic.


class _PromptDetails(BaseModel):
    cached_tokens: NonNegativeInt | None = None
    cache_write_tokens: NonNegativeInt | None = None


class Usage(BaseModel):
    """As a server reports it. Hidden reasoning is already among the completion tokens."""

    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    prompt_tokens_details: _PromptDetails | None = None


class Spending:
    def __init__(
        self, model: str, settings: WriterSettings, spent_usd: Callable[[dt.datetime], float]
    ) -> None:
        self._model = model
        self._price = (PRICES | settings.llm_prices).get(model)
        self._spent_usd = spent_usd
        self._own_usd: dict[dt.datetime, float] = {}  # By day. `citewell eval` stores no answers.
        self.cap_usd = settings.llm_daily_cap_usd
        if self._price is None:
            problem = f"The daily cap cannot count {model}. Add it to llm_prices, at 0 if free."
            if "llm_daily_cap_usd" in settings.model_fields_set:
                raise SettingsError(problem)  # Someone relies on a cap that would never be hit.
            logger.warning(problem)

    def allowed(self) -> bool:
        if self._price is None or self._price.input == self._price.output == 0:
            return True
        today = _midnight()
        return max(self._spent_usd(today), self._own_usd.get(today, 0)) < self.cap_usd

    def bill(self, usage: Usage) -> ModelCall:
        sent, written, price = usage.prompt_tokens or 0, usage.completion_tokens or 0, self._price
        if price is None:
            return ModelCall(self._model, sent, written, None)
        details = usage.prompt_tokens_details or _PromptDetails()
        cached = min(details.cached_tokens or 0, sent)
        cache_writes = min(details.cache_write_tokens or 0, sent - cached)
        cached_price = price.input if price.cached_input is None else price.cached_input
        cost = (sent - cached) * price.input + cached * cached_price + written * price.output
        cost += cache_writes * price.input * (_CACHE_WRITE_FACTOR - 1)
        today = _midnight()
        self._own_usd = {today: self._own_usd.get(today, 0) + cost / 1e6}
        return ModelCall(self._model, sent, written, cost / 1e6)


def _midnight() -> dt.datetime:
    return dt.datetime.now(dt.UTC).replace(hour=0, minute=0, second=0, microsecond=0)
