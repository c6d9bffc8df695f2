"""Reads files of JSON lines, one row at a time, so that a bad line costs no other."""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from core.errors import InputError, UnreadableError
from ingest_jobs.readers.text import decode

MAX_FILE_BYTES = 200_000_000

Shape = TypeVar("Shape", bound=BaseModel)


@dataclass(frozen=True)
class Row(Generic[Shape]):
    line: int  # From 1.
    id: str | int  # The row's own, or else its line number.
    value: Shape | None  # None when the row is bad.
    error: str = ""  # Names the line, and what is wrong with it.


def read_rows(path: Path, shape: type[Shape]) -> Iterator[Row[Shape]]:
    """Yields a Row for each line that isn't blank. The path "-" is standard input.

    A file that is one JSON array or object, however it is laid out, is read too. Keys may be in
    any letter case. Raises InputError at once when the file is unreadable or empty.
    """
    text = _read(path)
    try:
        whole = _loads(text)
    except (ValueError, RecursionError):
        # Not splitlines(): a JSON string may hold U+2028 and the like.
        lines = enumerate(text.split("\n"), 1)
        return (_parse(number, line, shape) for number, line in lines if line.strip())
    items = whole if isinstance(whole, list) else [whole]
    return (_validate(number, item, shape) for number, item in enumerate(items, 1))


def _read(path: Path) -> str:
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"{path} is over {MAX_FILE_BYTES // 10**6} MB. Split it.")
        text = decode(data)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnreadableError as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    if not text.strip():
        raise InputError(f"{path} is empty. Write one JSON object on each line.")
    return text


def _loads(text: str) -> Any:
    """An export that cut an emoji in half leaves an unpaired surrogate, which becomes "?"."""
    return json.loads(json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace"))


def _parse(number: int, line: str, shape: type[Shape]) -> Row[Shape]:
    try:
        item = _loads(line.strip().removesuffix(","))
    except (ValueError, RecursionError):
        return Row(number, number, None, f"Line {number} is not JSON. Write one object a line.")
    return _validate(number, item, shape)


def _validate(number: int, item: Any, shape: type[Shape]) -> Row[Shape]:
    if not isinstance(item, dict):
        return Row(number, number, None, f"Line {number} is not a JSON object.")
    fields = {key.strip().lower(): value for key, value in item.items()}
    row_id = fields["id"] if isinstance(fields.get("id"), str | int) else number
    try:
        return Row(number, row_id, shape.model_validate(fields))
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        problem = fault["msg"].removeprefix("Value error, ").removeprefix("Input ").rstrip(".")
        problem = "is missing" if fault["type"] == "missing" else problem
        subject = f'"{key}" ' if key else ""
        return Row(number, row_id, None, f"Line {number}: {subject}{problem}.")
