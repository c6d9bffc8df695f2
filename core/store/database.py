"""The SQL database: connections, transactions, locks and migrations, on SQLite or Postgres."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa
from sqlalchemy import exc

from core.errors import OutageError, SettingsError
from core.settings.storage import StorageSettings
from core.store.disk import require_room
from core.store.engines import parse_url, postgres_engine, sqlite_engine
from core.store.home import DATABASE_FILE, prepare_home

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql, sqlite

metadata = sa.MetaData()

_MIGRATIONS = Path(__file__).with_name("migrations")


def open_database(settings: StorageSettings) -> "Database":
    """The database that DATABASE_URL names, or else SQLite in the home folder."""
    if settings.database_url:
        return Database(settings.database_url.get_secret_value(), settings.database_connections)
    file = prepare_home(settings.home) / DATABASE_FILE
    return Database(sa.URL.create("sqlite", database=str(file)))


class Database:
    """Migrates on open. Safe to share between threads, and to open from many processes."""

    def __init__(self, url: str | sa.URL, connections: int = 8) -> None:
        self._url = parse_url(url)
        self.is_sqlite = self._url.drivername == "sqlite"
        if self.is_sqlite:
            self._engine = self._lock_engine = sqlite_engine(self._url)
        else:
            self._engine = postgres_engine(self._url, pool_size=connections, max_overflow=0)
            # A lock's holder needs a second connection, so locks must not use up the first pool.
            self._lock_engine = postgres_engine(self._url, pool_size=1, max_overflow=-1)
        self._migrate()

    @property
    def secret_url(self) -> str:
        """The address with its password, for a child process. Never to be logged."""
        return self._url.render_as_string(hide_password=False)

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        """A connection to read with. It never waits for a writer."""
        with self._outages(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def begin(self, serial: str | None = None) -> Iterator[sa.Connection]:
        """A write transaction. Those that share a `serial` name run one after another."""
        with self.connect() as connection, connection.begin():
            if self.is_sqlite:
                # A transaction that starts as a reader fails at once if it later meets a writer.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif serial:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_lock_key(serial))))
            yield connection

    @contextmanager
    def lock(self, name: str) -> Iterator[bool]:
        """Try for a lock that spans processes and dies with its holder; yield whether it is won."""
        with (self._file_lock if self.is_sqlite else self._advisory_lock)(_lock_key(name)) as won:
            yield won

    def insert(self, table: sa.Table) -> "sqlite.Insert | postgresql.Insert":
        """An INSERT that offers `on_conflict_do_nothing` and `on_conflict_do_update`."""
        if self.is_sqlite:
            from sqlalchemy.dialects import sqlite

            return sqlite.insert(table)
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table)

    def require_room(self, needed_bytes: int) -> None:
        """Raise DiskFullError if a SQLite file has no room to grow by this much."""
        if self.is_sqlite:
            require_room(Path(str(self._url.database)).parent, needed_bytes)

    def scrub(self) -> None:
        """Rewrite a SQLite file and empty its log, so that neither holds deleted rows' bytes."""
        if not self.is_sqlite:
            return
        with self.connect() as connection:
            connection.exec_driver_sql("VACUUM")
            is_busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        if is_busy:
            raise OutageError(
                f"The records are deleted, but another program is reading {self._url.database}, "
                "so their bytes remain in it. Close that program and run this again."
            )

    def close(self) -> None:
        self._engine.dispose()
        self._lock_engine.dispose()

    @contextmanager
    def _outages(self) -> Iterator[None]:
        try:
            yield
        except exc.IntegrityError:
            raise
        except (exc.DBAPIError, exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", "every connection is busy")).partition("\n")[0]
            cure = "the file and its disk" if self.is_sqlite else "the server and DATABASE_URL"
            raise OutageError(
                f"The database {self._url.database} is unavailable: {cause}. Check {cure}."
            ) from error

    @contextmanager
    def _file_lock(self, key: int) -> Iterator[bool]:
        from core.store.filelocks import try_lock

        lock = try_lock(Path(f"{self._url.database}-locks", f"{key:x}"))
        try:
            yield lock is not None
        finally:
            if lock:
                lock.release()

    @contextmanager
    def _advisory_lock(self, key: int) -> Iterator[bool]:
        """Held by an open transaction, which a pooler in any mode keeps on one connection."""
        with self._outages(), self._lock_engine.begin() as connection:
            won = bool(connection.scalar(sa.select(sa.func.pg_try_advisory_xact_lock(key))))
            # This also drops the query's snapshot, which would hold back VACUUM.
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield won

    def _migrate(self) -> None:
        known = sorted(file.name[:4] for file in _MIGRATIONS.glob("versions/[0-9]*.py"))
        current = self._revision()
        if current == known[-1]:
            return  # Without importing Alembic, which takes a tenth of a second.
        if current and current not in known:
            raise SettingsError(
                f"The database {self._url.database} has schema {current}, from a newer Citewell "
                "or another program. Upgrade Citewell, or give it a database of its own."
            )
        from alembic import command, config

        with self.begin(serial="migrate") as connection:
            options = config.Config(attributes={"connection": connection})
            options.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
            command.upgrade(options, "head")

    def _revision(self) -> str | None:
        with self.connect() as connection:
            if not sa.inspect(connection).has_table("alembic_version"):
                return None
            return str(connection.scalar(sa.text("SELECT version_num FROM alembic_version")))


def _lock_key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:7]) | 1 << 56
