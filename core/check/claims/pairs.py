"""An answer and the context that should back it, as `citewell check` and the fitter read them."""

from dataclasses import replace

from pydantic import BaseModel, ConfigDict, Field, field_validator

from core.check.claims.evidence import Context
from core.check.claims.split import Piece, split


class Pair(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    question: str = Field("", max_length=10_000)
    context: str = Field(max_length=500_000)
    answer: str = Field(min_length=1, max_length=20_000)

    @field_validator("context", mode="before")
    @classmethod
    def _join_passages(cls, context: object) -> object:
        if isinstance(context, list) and all(isinstance(passage, str) for passage in context):
            context = "\n\n".join(context)
        return context.replace("\r\n", "\n") if isinstance(context, str) else context

    def parts(self) -> tuple[str, list[Piece], list[Context]]:
        """The checker's arguments. There is one context, so any citation points at it."""
        pieces = [replace(piece, cites=None) for piece in split(self.answer, [self.context])]
        return self.question, pieces, [Context(self.context)]
