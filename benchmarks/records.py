"""Reads and writes the JSON lines that hold questions, replies, labelled pairs and verdicts."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from bot.evaluation.scoring import LabelledQuestion
from bot.jsonl import read_rows
from core.errors import InputError

Record = dict[str, Any]


class SetQuestion(LabelledQuestion):
    type: str | None = None


class BatchReply(BaseModel):
    """A line that `citewell ask --batch` prints."""

    model_config = ConfigDict(extra="allow")

    refused: bool
    answer: str
    citations: list[Record]
    seconds: float


class PairLabel(BaseModel):
    supported: bool


class PairVerdict(BaseModel):
    """A line that `citewell check` prints."""

    support: float


def read_records(path: Path, shape: type[BaseModel]) -> list[Record]:
    """Raises InputError for a bad line or a repeated id, since either would skew a figure."""
    records: dict[str | int, Record] = {}
    for row in read_rows(path, shape):
        if row.value is None:
            raise InputError(f"{path}: {row.error}")
        if row.id in records:
            raise InputError(f"{path}: Line {row.line} repeats the id {row.id}.")
        records[row.id] = row.value.model_dump(mode="json") | {"id": row.id}
    return list(records.values())


def write_records(path: Path, records: Iterable[Record]) -> None:
    path.write_text("".join(f"{json.dumps(record, default=str)}\n" for record in records))
