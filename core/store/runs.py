"""Sync runs: who may write to a source, how each run ended, and how the source stands."""

import datetime as dt
import uuid
from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field, replace

import sqlalchemy as sa

from core.access.states import DocumentState
from core.errors import OutageError, SourceError
from core.store.changes import changing
from core.store.database import Database
from core.store.tables import documents, sources, sync_runs
from core.store.terms import EVERY_CHUNK, count_holders

_HISTORY = dt.timedelta(days=90)
_INTERRUPTED = "The last sync was stopped before it finished. The next one resumes it."


@dataclass(frozen=True)
class Unread:
    path: str
    cause: str  # With its cure.
    kept: bool  # Whether an earlier version still answers.
    partly: bool = False  # The rest of the file was read, and answers.


@dataclass(frozen=True)
class SyncReport:
    source: str
    finished_at: dt.datetime
    seconds: float
    added: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()  # Their text differs; a new date or link does not count.
    removed: tuple[str, ...] = ()
    embedded: int = 0
    error: str | None = None
    documents: int = 0  # Those that are searched.
    not_searched: dict[str, int] = field(default_factory=dict)  # The rest, counted by state.
    unread: tuple[Unread, ...] = ()  # All of the source's, not only this run's.
    failures: int = 0  # Runs that have failed in a row, this one included.
    failures_before: int = 0


@dataclass(frozen=True)
class SourceStatus:
    source: str
    kind: str | None  # None for a stored source that the settings do not name.
    running: bool
    last_success: dt.datetime | None
    next_run: dt.datetime | None  # By the schedule, which only `serve` follows.
    documents: int
    not_searched: dict[str, int]
    passages: int
    unread: tuple[Unread, ...]
    masked: tuple[str, ...]  # The documents that held a credential.
    error: str | None  # Of the last run.
    failures: int


def source_lock(database: Database, source: str) -> AbstractContextManager[bool]:
    return database.lock(f"sync {source}")


class Run:
    """One sync of a source. Start it while holding the source's lock."""

    def __init__(self, database: Database, source: str) -> None:
        self.source = source
        self._database = database
        token = uuid.uuid4().hex
        self._mine = sources.update().where(sources.c.name == source, sources.c.run == token)
        started = {"run": token, "started_at": dt.datetime.now(dt.UTC)}
        first = {"name": source, "failures": 0, "moved_at": started["started_at"]}
        insert = database.insert(sources).values(first | started)
        with changing(database) as connection:
            connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_=started))

    def claim(self, place: str, serving: bool, confirmed: bool) -> None:
        """A command with other settings must not swap the documents that the bot answers from."""
        with self._database.begin() as connection:
            query = sa.select(sources.c.served_from).where(sources.c.name == self.source)
            served = connection.scalar(query)
            if served not in (None, place) and not (serving or confirmed):
                raise SourceError(
                    f"The bot answers from {served} under this name, so {place} was not synced. "
                    "Use another CITEWELL_HOME to try it, or let `citewell serve` sync it."
                )
            if served != place:
                connection.execute(self._mine.values(served_from=place if serving else None))

    def record_roots(self, roots: Collection[str]) -> None:
        """A source has moved if it keeps none of its roots."""
        with self._database.begin() as connection:
            query = sa.select(sources.c.roots).where(sources.c.name == self.source)
            before = set(connection.scalar(query) or ())
            has_moved = before and before.isdisjoint(roots)
            moved_at = dt.datetime.now(dt.UTC) if has_moved else sources.c.moved_at
            connection.execute(self._mine.values(roots=sorted(roots), moved_at=moved_at))

    def confirm(self, connection: sa.Connection, needs_embedding: bool = False) -> int:
        """Raise if another sync took over, as when a network fault cost this one its lock.

        Returns the failures in a row so far.
        """
        model = None if needs_embedding else sources.c.embedded_with
        update = self._mine.values(embedded_with=model).returning(sources.c.failures)
        failures = connection.scalar(update)
        if failures is None:
            raise OutageError("This sync lost its lock, and another process has taken over.")
        return int(failures)

    def mark_embedded(self, model: str) -> None:
        with self._database.begin() as connection:
            connection.execute(self._mine.values(embedded_with=model))

    def finish(self, report: SyncReport) -> SyncReport:
        """Record the run's end, and return the report with the source's totals filled in."""
        with self._database.connect() as connection:
            count, not_searched = _counts(connection, self.source)
            unread = _unread(connection, self.source)
        with self._database.begin() as connection:
            before = self.confirm(connection)
            failures = before + 1 if report.error else 0
            report = replace(report, documents=count, not_searched=not_searched)
            report = replace(report, failures=failures, failures_before=before)
            success = {} if report.error else {"succeeded_at": report.finished_at}
            connection.execute(
                self._mine.values(run=None, error=report.error, failures=failures, **success)
            )
            if report.added or report.changed or report.removed or report.error:
                _remember(connection, report)
        return replace(report, unread=unread)

    def forget_source(self) -> None:
        with self._database.begin() as connection:
            connection.execute(sources.delete().where(sources.c.name == self.source))
            connection.execute(sync_runs.delete().where(sync_runs.c.source == self.source))


def stored_sources(database: Database) -> list[str]:
    with database.connect() as connection:
        return sorted(connection.scalars(sa.select(sources.c.name)))


def last_finished_run(database: Database, source: str) -> dt.datetime | None:
    """When the latest run started, or None unless it has finished."""
    query = sa.select(sources.c.started_at).where(sources.c.name == source, sources.c.run.is_(None))
    with database.connect() as connection:
        started: dt.datetime | None = connection.scalar(query)
    return started


def all_embedded(database: Database, names: Collection[str], model: str) -> bool:
    ready = sa.select(sa.func.count()).where(
        sources.c.name.in_(names), sources.c.embedded_with == model
    )
    with database.connect() as connection:
        return connection.scalar(ready) == len(names)


def source_status(
    database: Database, source: str, kind: str | None, next_run: dt.datetime | None
) -> SourceStatus:
    # Read under the lock if it is free, so that a run which is just ending is not taken for dead.
    with source_lock(database, source) as free, database.connect() as connection:
        state = connection.execute(sources.select().where(sources.c.name == source)).first()
    with database.connect() as connection:
        count, not_searched = _counts(connection, source)
        unread = _unread(connection, source)
        passages = count_holders(connection, (), [source])[EVERY_CHUNK]
        holders = sa.select(documents.c.path).where(
            documents.c.source == source, documents.c.masked
        )
        masked = tuple(sorted(connection.scalars(holders)))
    unfinished = bool(state and state.run)
    return SourceStatus(
        source=source,
        kind=kind,
        running=unfinished and not free,
        last_success=state.succeeded_at if state else None,
        next_run=next_run,
        documents=count,
        not_searched=not_searched,
        passages=passages,
        unread=unread,
        masked=masked,
        error=_INTERRUPTED if unfinished and free else state.error if state else None,
        failures=state.failures if state else 0,
    )


def _counts(connection: sa.Connection, source: str) -> tuple[int, dict[str, int]]:
    """How many documents are searched, and how many are in each other state."""
    query = sa.select(documents.c.state, sa.func.count()).where(documents.c.source == source)
    counts = dict(connection.execute(query.group_by(documents.c.state)).all())
    searched = counts.pop(DocumentState.SEARCHABLE, 0)
    return searched, {state.value: counts[state] for state in DocumentState if state in counts}


def _unread(connection: sa.Connection, source: str) -> tuple[Unread, ...]:
    """The documents that could not be read, in whole or part."""
    theirs = documents.c.source == source
    troubled = sa.func.coalesce(documents.c.problem, documents.c.warning).is_not(None)
    unread = [
        Unread(row.path, row.problem, kept=row.state == DocumentState.SEARCHABLE)
        if row.problem
        else Unread(row.path, row.warning, kept=False, partly=True)
        for row in connection.execute(documents.select().where(theirs, troubled))
    ]
    return tuple(sorted(unread, key=lambda file: file.path))


def _remember(connection: sa.Connection, report: SyncReport) -> None:
    stored = {**asdict(report), "finished_at": report.finished_at.isoformat()}
    row = {"source": report.source, "finished_at": report.finished_at, "report": stored}
    connection.execute(sync_runs.insert(), row)
    expired = sync_runs.c.finished_at < report.finished_at - _HISTORY
    connection.execute(sync_runs.delete().where(expired))
