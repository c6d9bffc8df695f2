"""The audit record: every outcome with its explanation, kept by value."""

import datetime as dt
from functools import cache
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import Field, TypeAdapter

from core.store.database import Database
from core.store.tables import answers
from core.types import Outcome, Refusal


@cache
def _adapter() -> TypeAdapter[Outcome]:
    return TypeAdapter(Annotated[Outcome, Field(discriminator="kind")])


def load_outcome(stored: dict[str, Any]) -> Outcome:
    """The outcome that a value of the `answers.outcome` column holds."""
    return _adapter().validate_python(stored)


class AnswerLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, outcome: Outcome) -> None:
        row = {
            "id": outcome.id,
            "asked_at": outcome.asked_at,
            "refused": isinstance(outcome, Refusal),
            "cost_usd": sum(call.cost_usd or 0.0 for call in outcome.explanation.calls),
            "outcome": _adapter().dump_python(outcome, mode="json"),
        }
        with self._database.begin() as connection:
            connection.execute(answers.insert(), row)

    def get(self, id: str) -> Outcome | None:
        with self._database.connect() as connection:
            stored = connection.scalar(sa.select(answers.c.outcome).where(answers.c.id == id))
        return None if stored is None else load_outcome(stored)

    def spent_usd(self, since: dt.datetime) -> float:
        """What the calls of known price have cost, for answers and refusals alike."""
        total = sa.select(sa.func.sum(answers.c.cost_usd)).where(answers.c.asked_at >= since)
        with self._database.connect() as connection:
            return float(connection.scalar(total) or 0.0)
