"""A set of labelled questions, and the documents that they are asked of."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from benchmarks.records import Record, SetQuestion, read_records
from core.errors import InputError


@dataclass(frozen=True)
class QuestionSet:
    name: str
    docs: Path
    questions: list[Record]

    @classmethod
    def read(cls, folder: Path, limit: int | None = None) -> Self:
        folder = folder.resolve()
        if not (folder / "docs").is_dir():
            raise InputError(f"{folder} is not a set: it needs docs/ and questions.jsonl.")
        questions = read_records(folder / "questions.jsonl", SetQuestion)
        return cls(folder.name, folder / "docs", questions[:limit])
