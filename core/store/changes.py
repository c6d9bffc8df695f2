"""The log of changed chunks, from which an index catches up.

A mark names one entry by its number and a random token. A mark that the log lacks, because it
is very old or the database was replaced or restored, means that the index must start again.
"""

import secrets
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from core.store.database import Database
from core.store.tables import changes, chunks

_KEPT = 2000
_ID = np.dtype("<i8")
_LATEST = sa.select(changes.c.number, changes.c.token).order_by(changes.c.number.desc()).limit(1)


@dataclass(frozen=True)
class Backlog:
    chunk_ids: list[int]  # Each was added, changed, embedded or removed.
    mark: str  # Where the index stands once it has them all.
    from_scratch: bool


def changing(database: Database) -> AbstractContextManager[sa.Connection]:
    """A transaction that may log a change. They take turns, so numbers commit in order."""
    return database.begin(serial="changes")


def log_change(connection: sa.Connection, chunk_ids: Sequence[int]) -> None:
    if chunk_ids:
        number = _number(latest_mark(connection)) + 1
        packed = np.array(chunk_ids, _ID).tobytes()
        entry = {"number": number, "token": secrets.token_hex(8), "chunk_ids": packed}
        connection.execute(changes.insert(), entry)
        connection.execute(changes.delete().where(changes.c.number <= number - _KEPT))


def latest_mark(connection: sa.Connection) -> str:
    number, token = connection.execute(_LATEST).first() or (0, "")
    return f"{number}:{token}"


def backlog_since(connection: sa.Connection, mark: str | None) -> Backlog:
    if mark:
        since = changes.select().where(changes.c.number >= _number(mark))
        entries = connection.execute(since.order_by(changes.c.number)).all()
        marks = [f"{entry.number}:{entry.token}" for entry in entries]
        if marks[:1] == [mark]:
            ids = np.frombuffer(b"".join(entry.chunk_ids for entry in entries[1:]), _ID)
            return Backlog(sorted(set(ids.tolist())), marks[-1], from_scratch=False)
    latest = latest_mark(connection)  # First, so that a change made meanwhile is applied again.
    return Backlog(sorted(connection.scalars(sa.select(chunks.c.id))), latest, from_scratch=True)


def _number(mark: str) -> int:
    return int(mark.partition(":")[0])
