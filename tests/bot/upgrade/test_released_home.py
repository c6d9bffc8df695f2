"""A database that the last release wrote opens whole: its answers, votes and queued question."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from bot.root import Citewell
from bot.slack.trail import Trail
from core.insight.freshness import Freshness
from core.settings import Settings
from core.store.answers import _adapter
from core.types import Answer, Refusal
from tests.bot.slack.harness import serving, settle, write_files
from tests.bot.slack.standin import Slack

FILES = {
    "bikes.md": "# Bikes\n\nThe bike shed is behind dock 6.\n",
    "hours.md": "# Hours\n\nThe Málaga office opens at 08:30.\n",
}
RECORDS = ("answers", "votes", "requests", "speakers", "watches")

pytestmark = pytest.mark.filterwarnings("ignore:assistant.threads.setStatus")


def connect(url):
    if url.startswith("sqlite"):
        return closing(sqlite3.connect(url.removeprefix("sqlite:///")))
    return psycopg.connect(url)


def rows(url):
    def of(table):
        cursor = connection.execute(f"SELECT * FROM {table} ORDER BY 1, 2")
        return [dict(zip((c[0] for c in cursor.description), row, strict=True)) for row in cursor]

    with connect(url) as connection:
        return {table: of(table) for table in RECORDS}


def as_far_as(old, new):
    """`new` without the columns and fields that later releases have added."""
    if isinstance(old, dict):
        return {key: as_far_as(value, new[key]) for key, value in old.items()}
    if isinstance(old, list):
        return [as_far_as(*pair) for pair in zip(old, new, strict=True)]
    return new


@pytest.fixture
def released(database_url, tmp_path):
    """The settings of a deployment whose database is restored from that release's dump."""
    kind = "sqlite" if database_url.startswith("sqlite") else "postgres"
    dump = Path(__file__).with_name(f"0.1.0-{kind}.sql").read_text(encoding="utf-8")
    write_files(tmp_path / "docs", FILES)
    with connect(database_url) as connection:
        run = connection.executescript if kind == "sqlite" else connection.execute
        run(dump.replace("/srv/handbook", str(tmp_path / "docs")))
    return {"home": tmp_path / "home", "docs": tmp_path / "docs", "database_url": database_url}


def test_every_answer_vote_and_request_is_whole(released):
    before = rows(released["database_url"])
    with Citewell(Settings(**released)) as app:
        answered, refused = Trail(app.database).records()
        for row in before["answers"]:
            old = json.loads(row["outcome"]) if isinstance(row["outcome"], str) else row["outcome"]
            loaded = _adapter().dump_python(app.answers.get(row["id"]), mode="json")
            assert as_far_as(old, loaded) == old
    assert as_far_as(before, rows(released["database_url"])) == before
    assert (type(answered.outcome), type(refused.outcome)) == (Answer, Refusal)
    assert answered.outcome.citations[0].quote == "The Málaga office opens at 08:30."
    assert [(vote.user_id, vote.helpful, vote.reason) for vote in answered.votes] == [
        ("UANA", True, ""),
        ("UBO", False, "It's 09:00 on Fridays."),
    ]


def test_the_queued_question_is_answered_and_no_reply_is_withdrawn(released, models):
    with Slack() as slack:
        slack.add_channel("CGENERAL", [slack.add_user("UANA"), slack.add_user("UBO")])
        with serving(slack, models, **released) as app:
            settle(slack, app.database)
            answered, *_ = Trail(app.database).records()
            assert Freshness(app.library, app.models).stands(answered.outcome)
    [reply] = slack.posts
    assert "dock 6" in reply.shown
