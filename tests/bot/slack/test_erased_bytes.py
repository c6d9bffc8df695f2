"""What is left in the SQLite file after `erase`, while the database stays open."""

import sqlite3
from contextlib import closing

import pytest

from bot.slack.delivery.queue import RequestQueue
from bot.slack.delivery.requests import Kind, Request
from bot.slack.trail import Trail
from core.errors import OutageError
from core.store.database import Database


@pytest.fixture
def file(tmp_path):
    return tmp_path / "citewell.db"


def test_no_byte_of_an_erased_person_is_left_in_the_file_or_its_log(file):
    with closing(Database(f"sqlite:///{file}")) as database:
        with database.connect() as connection:  # As a database that is older than this release.
            connection.exec_driver_sql("PRAGMA secure_delete = OFF")
        queue = RequestQueue(database, per_minute=100)
        for number, (user, word) in enumerate([("ULEAVER", "axolotl "), ("UANA", "ficus ")] * 20):
            key = str(number)
            place = {"channel": "C1", "conversation": key}
            queue.add(Request(key=key, kind=Kind.ASK, user_id=user, text=word * 900, **place))
        assert Trail(database).erase("ULEAVER")["requests"] == 20
        stored = file.read_bytes() + file.with_name("citewell.db-wal").read_bytes()
    assert [word in stored for word in (b"ULEAVER", b"axolotl", b"ficus")] == [False, False, True]


def test_a_reader_that_keeps_the_bytes_alive_is_reported(file, monkeypatch):
    monkeypatch.setattr("core.store.engines._WRITER_WAIT_S", 0)
    with (
        closing(Database(f"sqlite:///{file}")) as database,
        closing(sqlite3.connect(file)) as other,
    ):
        other.execute("BEGIN")
        other.execute("SELECT * FROM requests").fetchall()
        with pytest.raises(OutageError, match="another program is reading"):
            Trail(database).erase("ULEAVER")
