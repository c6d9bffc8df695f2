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
from core.store.home import DATABASE_FILE, prepare_home

if TYPE_CHECKING:
    import sqlite3

    from sqlalchemy.dialects import postgresql, sqlite

metadata = sa.MetaData()

_MIGRATIONS = Path(__file__).with_name("migrations")
_WRITER_WAIT_S = 30
# Each end notices within half a minute that the other's machine is gone; the server then frees
# that machine's locks.
_CLIENT_OPTIONS = {
    "connect_timeout": "10",
    "keepalives_idle": "15",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
}
_SERVER_KEEPALIVES = (
    "SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
)


def open_database(settings: StorageSettings) -> "Database":
    """The database that DATABASE_URL names, or else SQLite in the home folder."""
    if settings.database_url:
        return Database(settings.database_url.get_secret_value())
    file = prepare_home(settings.home) / DATABASE_FILE
    return Database(sa.URL.create("sqlite", database=str(file)))


class Database:
    """Migrates on open. Safe to share between threads, and to open from many processes."""

    def __init__(self, url: str | sa.URL) -> None:
        self._url = _parse(url)
        self.is_sqlite = self._url.drivername == "sqlite"
        self._engine = _sqlite_engine(self._url) if self.is_sqlite else _postgres_engine(self._url)
        self._migrate()

    @property
    def secret_url(self) -> str:
        """The address with its password, for a child process. Never to be logged."""
        return self._url.render_as_string(hide_password=False)

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        """A connection to read with. It never waits for a writer."""
        try:
            with self._engine.connect() as connection:
                yield connection
        except exc.IntegrityError:
            raise
        except exc.DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            cure = "the file and its disk" if self.is_sqlite else "the server and DATABASE_URL"
            raise OutageError(
                f"The database {self._url.database} is unavailable: {cause}. Check {cure}."
            ) from error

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
        with self.connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            won = bool(connection.scalar(sa.select(sa.func.pg_try_advisory_lock(key))))
            try:
                yield won
            finally:
                if won:
                    connection.execute(sa.select(sa.func.pg_advisory_unlock(key)))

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


def _parse(url: str | sa.URL) -> sa.URL:
    problem = "DATABASE_URL must look like postgres://user:password@host:5432/name."
    try:
        parsed = sa.make_url(url)
    except (exc.ArgumentError, ValueError):
        raise SettingsError(problem) from None  # The cause would show the password.
    if "@" in (parsed.host or ""):
        raise SettingsError(f"{problem} Write an @ in the password as %40.")
    if parsed.get_backend_name() in ("postgres", "postgresql"):
        query = {**_CLIENT_OPTIONS, **parsed.query}
        return parsed.set(drivername="postgresql+psycopg", query=query)
    if parsed.drivername != "sqlite" or parsed.database in (None, "", ":memory:"):
        raise SettingsError(problem)
    return parsed


def _sqlite_engine(url: sa.URL) -> sa.Engine:
    from filelock import FileLock

    file = Path(str(url.database))
    engine = sa.create_engine(
        url,
        connect_args={"timeout": _WRITER_WAIT_S, "isolation_level": None},
        max_overflow=-1,
        hide_parameters=True,
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: "sqlite3.Connection", _: object) -> None:
        # SQLite does not wait its turn when two processes switch a new file to WAL.
        with FileLock(f"{file}-locks/open"):
            connection.execute("PRAGMA journal_mode = WAL")
        connection.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
            "PRAGMA secure_delete = ON;"
            "PRAGMA journal_size_limit = 16000000"
        )

    try:
        Path(f"{file}-locks").mkdir(mode=0o700, exist_ok=True)
        # Not on a file that exists: closing it would drop this process's SQLite locks.
        if not file.exists():
            file.touch(mode=0o600)
    except OSError as error:
        raise SettingsError(f"Cannot create the database {file}: {error.strerror}.") from error
    return engine


def _postgres_engine(url: sa.URL) -> sa.Engine:
    engine = sa.create_engine(url, pool_pre_ping=True, max_overflow=-1, hide_parameters=True)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sa.engine.interfaces.DBAPIConnection, _: object) -> None:
        connection.cursor().execute(_SERVER_KEEPALIVES)
        connection.commit()

    return engine


def _lock_key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:7]) | 1 << 56
