"""How SQLAlchemy connects to SQLite and to Postgres."""

import os
import sqlite3
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy import exc

from core.errors import SettingsError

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


def parse_url(url: str | sa.URL) -> sa.URL:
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


def sqlite_engine(url: sa.URL) -> sa.Engine:
    from filelock import FileLock

    file = Path(str(url.database))
    engine = sa.create_engine(
        url,
        connect_args={"timeout": _WRITER_WAIT_S, "isolation_level": None},
        max_overflow=-1,
        hide_parameters=True,
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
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
    for path in (file.parent, file, Path(f"{file}-locks")):
        if not os.access(path, os.W_OK):
            raise SettingsError(
                f"Cannot write to {path}, where every question is recorded. Check its owner, "
                "or set CITEWELL_HOME to a folder that you can write to."
            )
    return engine


def postgres_engine(url: sa.URL, pool_size: int, max_overflow: int) -> sa.Engine:
    engine = sa.create_engine(
        url,
        connect_args={"prepare_threshold": None},  # A pooler may switch connections between uses.
        pool_size=pool_size,
        max_overflow=max_overflow,
        pool_pre_ping=True,
        hide_parameters=True,
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sa.engine.interfaces.DBAPIConnection, _: object) -> None:
        connection.cursor().execute(_SERVER_KEEPALIVES)
        connection.commit()

    return engine
