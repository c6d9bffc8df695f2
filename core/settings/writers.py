"""Settings of the generating writers."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, SecretStr, model_validator


class Price(BaseModel):
    """US dollars for a million tokens."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    input: float = Field(ge=0)
    output: float = Field(0, ge=0)
    cached_input: float | None = Field(None, ge=0)  # The input price, when not given.


class WriterSettings(BaseModel):
    writer: Literal["extractive", "llm", "flan"] | None = Field(
        None, description="Who writes answers. Unset: `llm` if it has a model, else `extractive`."
    )
    llm_model: str | None = Field(
        None, description="The `llm` writer's model, such as `gpt-6-luna`. Turns that writer on."
    )
    llm_trust: Literal["auto", "always", "never"] = Field(
        "auto", description="Whether the model judges relevance. `auto`: if it passes a short test."
    )
    openai_api_key: SecretStr | None = Field(
        None, validation_alias="OPENAI_API_KEY", description="The model provider's key."
    )
    openai_base_url: str | None = Field(
        None,
        validation_alias="OPENAI_BASE_URL",
        description="An OpenAI-compatible server, such as `http://localhost:11434/v1`.",
    )
    llm_fallback_model: str | None = Field(
        None, description="The model to ask when the first one fails."
    )
    llm_fallback_base_url: str | None = Field(
        None, description="The fallback model's server. Unset: the first one's, with its key."
    )
    llm_fallback_api_key: SecretStr | None = Field(None, description="The fallback server's key.")
    llm_timeout_s: float = Field(
        30, gt=0, le=600, description="How long a model may take before the next one is asked."
    )
    llm_prompt_tokens: int = Field(
        3500, ge=1000, description="The largest prompt. The least relevant passages are left out."
    )
    llm_daily_cap_usd: float = Field(
        5, ge=0, description="Spending in a UTC day after which priced models are not called."
    )
    llm_prices: dict[str, Price] = Field(
        default_factory=dict,
        description="USD a million tokens by model name: `input`, `output` and `cached_input`.",
    )
    openai_embedding_model: str | None = Field(
        None,
        description="Measures semantic support at the provider, such as `text-embedding-3-small`.",
    )
    flan_model: str = Field("google/flan-t5-base", description="The `flan` writer's model.")

    @model_validator(mode="after")
    def _check_providers(self) -> Self:
        if not self.llm_model and (self.writer == "llm" or self.llm_fallback_model):
            raise ValueError("The llm writer needs a model: set CITEWELL_LLM_MODEL.")
        if self.llm_fallback_base_url and not self.llm_fallback_model:
            raise ValueError("A fallback server needs a model: set CITEWELL_LLM_FALLBACK_MODEL.")
        if self.chosen_writer != "llm" and not self.openai_embedding_model:
            return self  # What other programs keep in OPENAI_* is no concern of ours.
        if not self.openai_api_key and not self.openai_base_url:
            raise ValueError("Set OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own.")
        _check_url("OPENAI_BASE_URL", self.openai_base_url)
        _check_url("CITEWELL_LLM_FALLBACK_BASE_URL", self.llm_fallback_base_url)
        return self

    @property
    def chosen_writer(self) -> str:
        return self.writer or ("llm" if self.llm_model else "extractive")


def _check_url(name: str, url: str | None) -> None:
    try:
        if url:
            HttpUrl(url)
    except ValueError:
        raise ValueError(f"{name} must be an address like http://localhost:11434/v1.") from None
