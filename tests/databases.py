"""Fixtures that run a test once on SQLite and once on a real Postgres.

Load them with `pytest_plugins = ["tests.databases"]`.
"""

import os
import uuid

import pytest
import sqlalchemy as sa

from core.store.database import Database

POSTGRES = "TEST_POSTGRES_URL"
_SERVER = os.environ.get(POSTGRES)


@pytest.fixture
def postgres_url():
    """The address of a new, empty Postgres database, dropped after the test."""
    if not _SERVER:
        pytest.skip(f"needs Postgres: set {POSTGRES}")
    server = sa.make_url(_SERVER)
    name = f"citewell_{uuid.uuid4().hex}"
    admin = sa.create_engine(
        server.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT"
    )
    with admin.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        yield server.set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    admin.dispose()


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("postgres_url")
    return f"sqlite:///{tmp_path / 'citewell.db'}"


@pytest.fixture
def database(database_url):
    opened = Database(database_url)
    yield opened
    opened.close()
