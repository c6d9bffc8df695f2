"""A question as a row of a file gives it, for `ask --batch` and `eval`."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from core.types import Question, Turn


def as_list(value: Any) -> Any:
    """Where a list belongs, null is an empty one and a lone value is a list of one."""
    if value is None or value == "":
        return []
    return value if isinstance(value, list) else [value]


class QuestionRow(BaseModel):
    question: str
    history: Annotated[tuple[Turn, ...], BeforeValidator(as_list)] = ()

    def asked_of(self, sources: frozenset[str]) -> Question:
        return Question(self.question, sources, self.history)
