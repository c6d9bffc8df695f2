"""Reads how each source's sync stands, whichever process runs it."""

import datetime as dt
from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from core.store.database import Database
from core.store.tables import sources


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
