"""The outcomes that are watched for a change in the documents, and how the syncs stand."""

import datetime as dt
import time
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from core.store.database import Database, metadata
from core.store.requests import Kind, Request, from_row, requests
from core.store.tables import changes, sources

watches = sa.Table(
    "watches",
    metadata,
    sa.Column("outcome_id", sa.Text, primary_key=True),
    sa.Column("until", sa.Double, nullable=False),
    sa.Column("change", sa.BigInteger, nullable=False),  # The last that it was checked against.
    sa.Column("seen", sa.LargeBinary, nullable=False),  # Of a refusal: the sentences near it.
)

_PRINT = np.dtype("<u4")


@dataclass(frozen=True)
class SyncState:
    name: str
    run: str | None  # Set while a sync is unfinished.
    started_at: dt.datetime
    succeeded_at: dt.datetime | None
    failures: int
    error: str | None


def sync_states(database: Database, names: Collection[str]) -> list[SyncState]:
    columns = (sources.c[name] for name in SyncState.__annotations__)
    with database.connect() as connection:
        rows = connection.execute(sa.select(*columns).where(sources.c.name.in_(names)))
        return [SyncState(*row) for row in rows]


class Watches:
    def __init__(self, database: Database) -> None:
        self._database = database

    def latest_change(self) -> int:
        """A number that rises whenever any process changes the stored text."""
        with self._database.connect() as connection:
            return connection.scalar(sa.select(sa.func.max(changes.c.number))) or 0

    def start(self, outcome_id: str, days: int, change: int, seen: Collection[int]) -> None:
        until = time.time() + days * 86400
        row = {"outcome_id": outcome_id, "until": until, "change": change, "seen": _pack(seen)}
        with self._database.begin() as connection:
            connection.execute(watches.insert(), row)

    def seen(self, outcome_id: str) -> set[int]:
        query = sa.select(watches.c.seen).where(watches.c.outcome_id == outcome_id)
        with self._database.connect() as connection:
            return set(np.frombuffer(connection.scalar(query) or b"", _PRINT).tolist())

    def advance(self, outcome_id: str, change: int, also_seen: Collection[int] = ()) -> None:
        """Records that the changes so far call for no follow-up."""
        seen = _pack(self.seen(outcome_id).union(also_seen))
        update = watches.update().where(watches.c.outcome_id == outcome_id)
        with self._database.begin() as connection:
            connection.execute(update.values(change=change, seen=seen))

    def end(self, outcome_id: str) -> None:
        with self._database.begin() as connection:
            connection.execute(watches.delete().where(watches.c.outcome_id == outcome_id))

    def drop_expired(self) -> None:
        with self._database.begin() as connection:
            connection.execute(watches.delete().where(watches.c.until < time.time()))

    def behind(self, change: int, sync_started: float) -> list[Request]:
        """The posted replies not yet checked against this change, longest waiting first.

        Leaves out one whose follow-up has gone out, is queued, or was tried in this sync.
        """
        other = requests.alias()
        followed = sa.exists().where(
            other.c.conversation == requests.c.conversation,
            other.c.kind == Kind.REVISIT,
            other.c.text == requests.c.outcome_id,
            other.c.sent | other.c.due_at.is_not(None) | (other.c.received_at >= sync_started),
        )
        query = (
            sa.select(requests)
            .join(watches, watches.c.outcome_id == requests.c.outcome_id)
            .where(watches.c.change < change, watches.c.until > time.time())
            .where(requests.c.reply_ts.is_not(None), ~followed)
            .order_by(watches.c.change, requests.c.id.desc())
        )
        with self._database.connect() as connection:
            return [from_row(row) for row in connection.execute(query)]

    def follow_ups_since(self, moment: float) -> int:
        count = sa.select(sa.func.count()).where(
            requests.c.kind == Kind.REVISIT, requests.c.received_at >= moment
        )
        with self._database.connect() as connection:
            return connection.execute(count).scalar_one()


def _pack(prints: Collection[int]) -> bytes:
    return np.array(sorted(prints), _PRINT).tobytes()
