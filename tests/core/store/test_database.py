import datetime as dt
import importlib
import pkgutil
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import core.store
from core import types
from core.errors import OutageError, SettingsError
from core.settings import Settings
from core.store.answers import AnswerLog
from core.store.database import Database, metadata, open_database
from core.store.tables import sources

NOON = dt.datetime(2027, 1, 2, 12, tzinfo=dt.UTC)


def outcome(kind, id, text="How much leave?", asked_at=NOON, costs=(), **parts):
    explanation = types.Explanation(
        strategy=types.Strategy.SELF_RAG,
        type=types.QuestionType.FACTUAL,
        complexity=types.Complexity.SIMPLE,
        writer="extractive",
        rewrites=(text,),
        passages=(types.RankedPage("docs", "leave.md", "Leave", score=0.9, excerpt="25 days"),),
        support=types.NO_SUPPORT,
        threshold=0.5,
        reason="Because.",
        attempts=(types.Attempt(types.Strategy.SELF_RAG, (text,), None, "Nothing new."),),
        calls=tuple(types.ModelCall("model", 10, 5, cost) for cost in costs),
        stage_seconds={"retrieve": 0.01},
    )
    question = types.Question(text, frozenset({"docs"}), (types.Turn("user", "Hi"),))
    shared = {"standalone": text, "asked_at": asked_at, "seconds": 0.1, "explanation": explanation}
    return kind(id=id, question=question, **shared, **parts)


def test_the_migrations_build_what_the_table_modules_describe(database):
    for module in pkgutil.iter_modules(core.store.__path__, "core.store."):
        importlib.import_module(module.name)
    importlib.import_module("bot.slack.service")  # It imports every table of the Slack bot.
    with database.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_schema_from_a_newer_release_is_refused(database, database_url):
    with database.begin() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SettingsError, match="newer Citewell"):
        Database(database_url)


def test_a_failed_transaction_leaves_nothing(database):
    row = {"name": "docs", "failures": 0}
    with pytest.raises(sa.exc.IntegrityError), database.begin() as connection:
        connection.execute(sources.insert(), row)
        connection.execute(sources.insert(), row)
    with database.connect() as connection:
        assert connection.execute(sources.select()).all() == []


def test_a_reader_does_not_wait_for_a_writer(database):
    with database.begin() as writer, database.connect() as reader:
        writer.execute(sources.insert(), {"name": "docs", "failures": 0})
        assert reader.execute(sources.select()).all() == []


def test_serial_transactions_lose_no_update(database):
    with database.begin() as connection:
        connection.execute(sources.insert(), {"name": "docs", "failures": 0})

    def add_one(_):
        with database.begin(serial="count") as connection:
            before = connection.scalar(sa.select(sources.c.failures))
            connection.execute(sources.update().values(failures=before + 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(40)))
    with database.connect() as connection:
        assert connection.scalar(sa.select(sources.c.failures)) == 40


def test_a_lock_has_one_holder_at_a_time(database):
    with database.lock("a") as first, database.lock("a") as second, database.lock("b") as other:
        assert (first, second, other) == (True, False, True)
    with database.lock("a") as again:
        assert again


def test_when_postgres_drops_its_connections_locks_are_freed_and_work_goes_on(postgres_url):
    holder, other = Database(postgres_url), Database(postgres_url)
    drop = (
        "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity "
        "WHERE datname = current_database() AND pid <> pg_backend_pid()"
    )
    with pytest.raises(OutageError), holder.lock("sync"), other.connect() as connection:
        connection.execute(sa.text(drop))
        with other.lock("sync") as won:
            assert won
    assert AnswerLog(holder).get("x") is None
    holder.close()
    other.close()


def test_a_lock_takes_no_working_connection_and_outlives_no_transaction(postgres_url):
    """A pooler in transaction mode gives the session to another client after each transaction."""
    holders = sa.text(
        "SELECT state, backend_xmin FROM pg_locks JOIN pg_stat_activity USING (pid) "
        "WHERE locktype = 'advisory' AND datname = current_database()"
    )
    with closing(Database(postgres_url, connections=1)) as database:
        with database.lock("a"), database.lock("b"), database.connect() as connection:
            assert connection.execute(holders).all() == [("idle in transaction", None)] * 2
        with database.connect() as connection:
            assert not connection.execute(holders).all()


def test_threads_share_no_more_connections_than_allowed(postgres_url):
    def backend(_):
        with database.connect() as connection:
            return connection.scalar(sa.text("SELECT pg_backend_pid() FROM pg_sleep(0.02)"))

    with closing(Database(postgres_url, connections=2)) as database, ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(backend, range(16)))) <= 2


def test_a_home_that_cannot_be_written_is_explained(tmp_path, monkeypatch):
    open_database(Settings(home=tmp_path)).close()
    monkeypatch.setattr("os.access", lambda *_: False)  # File modes would not stop root.
    with pytest.raises(SettingsError, match="CITEWELL_HOME"):
        open_database(Settings(home=tmp_path))


def test_an_unreachable_server_is_an_outage_that_hides_the_password():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(OutageError, match="DATABASE_URL") as raised:
            Database(f"postgres://me:hunter2@127.0.0.1:{unused.getsockname()[1]}/kb")
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "url", ["hunter2", "mysql://me:hunter2@127.0.0.1/kb", "postgres://me:hunter2@127.0.0.1:x/kb"]
)
def test_a_bad_address_is_named_and_not_repeated(url):
    with pytest.raises(SettingsError, match="DATABASE_URL must look like") as raised:
        Database(url)
    assert "hunter2" not in str(raised.value)


def test_a_damaged_file_is_an_outage_and_is_left_alone(tmp_path):
    (tmp_path / "citewell.db").write_text("not a database" * 100)
    with pytest.raises(OutageError, match="not a database"):
        open_database(Settings(home=tmp_path))
    assert (tmp_path / "citewell.db").read_text() == "not a database" * 100


@pytest.mark.parametrize("made_by_the_user", [False, True])
def test_the_home_folder_is_for_its_owner_alone(tmp_path, made_by_the_user):
    home = tmp_path / "a home? 100% #1"
    if made_by_the_user:
        home.mkdir(mode=0o755)
    open_database(Settings(home=home)).close()
    assert stat.S_IMODE(home.stat().st_mode) == 0o700
    assert (home / "citewell.db").stat().st_size > 0


def test_in_a_shared_folder_each_thing_stored_is_private(make_site, tmp_path):
    (tmp_path / "notes.txt").touch()
    tmp_path.chmod(0o755)
    site = make_site(home=tmp_path)
    site.sync({"leave.md": "Leave is 25 days."})
    assert site.find("leave") == ["leave.md"]
    stored = [path for path in tmp_path.iterdir() if path.name not in ("notes.txt", "docs")]
    assert {path.stat().st_mode & 0o077 for path in stored} == {0}
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o755


def test_a_home_that_is_a_file_is_explained(tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(SettingsError, match="CITEWELL_HOME"):
        open_database(Settings(home=tmp_path / "home"))


@pytest.mark.parametrize("text", ["How much leave?", "nul \0 half \ud83d 休暇"])
def test_outcomes_come_back_as_they_were_recorded(database, text):
    citation = types.Citation("docs", "leave.md", "Leave", date=NOON.date(), quote="25 days")
    statement = types.Statement("25 days", (1,), emphasis=(0, 2))
    answer = outcome(types.Answer, "a", text, statements=(statement,), citations=(citation,))
    refusal = outcome(types.Refusal, "r", text, closest=(types.ClosePage("docs", "a.md", "A"),))
    log = AnswerLog(database)
    log.record(answer)
    log.record(refusal)
    assert (log.get("a"), log.get("r"), log.get(text)) == (answer, refusal, None)


def test_spending_counts_known_prices_since_a_moment_in_any_zone(database):
    log = AnswerLog(database)
    assert log.spent_usd(NOON) == 0
    earlier = NOON - dt.timedelta(minutes=1)
    log.record(outcome(types.Refusal, "old", asked_at=earlier, costs=[5.0], closest=()))
    log.record(outcome(types.Refusal, "new", costs=[0.25, None, 0.5], closest=()))
    assert log.spent_usd(NOON.astimezone(dt.timezone(dt.timedelta(hours=9)))) == 0.75
