"""Edits of citewell.toml under a running bot."""

import os
import re
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest

from bot.config import load_settings
from bot.reload import following_settings
from bot.root import Citewell
from bot.slack.service import running
from bot.slack.views import messages
from tests.bot.slack.conftest import FILES, populate
from tests.bot.slack.harness import eventually, settle, write_files
from tests.bot.slack.standin import Slack

SALARY = "What is the salary of a senior engineer?"
BOOK = """
admin_channel = "CHELP"
sync_schedule = "0 0 1 1 *"
[[sources]]
name = "book"
path = "book"
"""
PEOPLE = """
[[sources]]
name = "people"
path = "book/people"
channels = ["CPEOPLE"]
"""


@pytest.fixture
def team(models, tmp_path, monkeypatch, eager_watcher):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bot.reload._POLL_S", 0.02)
    write_files(tmp_path / "book", FILES)
    Path("citewell.toml").write_text(BOOK)
    with (
        Slack("http") as slack,
        mock.patch.dict(os.environ, slack.environment, CITEWELL_HOME=str(tmp_path / "home")),
        Citewell(load_settings()) as app,
    ):
        populate(slack)
        app.models = models
        app.syncer().run()

        def save(text):
            before = app.settings, app.settings_fault
            Path("saving").write_text(text)
            Path("saving").replace("citewell.toml")
            eventually(lambda: (app.settings, app.settings_fault) != before)

        with following_settings(app), running(app):
            yield SimpleNamespace(slack=slack, app=app, save=save)


def test_a_newly_restricted_folder_leaves_replies_and_explanations(team):
    slack = team.slack
    public = slack.ask("UANA", "CGENERAL", SALARY)
    explain = re.search("/explain .*", public.shown)[0]
    assert "91,000" in slack.run("UANA", "CGENERAL", explain).shown

    team.save(BOOK + PEOPLE + '[[channels]]\nid = "CGENERAL"\nunprompted = true\n')
    assert slack.run("UANA", "CGENERAL", explain).shown == messages.NOT_EXPLAINABLE
    [withdrawn] = eventually(lambda: slack.edits)  # By the sync that follows.
    assert (withdrawn.ts, withdrawn.shown) == (public.ts, messages.OUTDATED_AND_HIDDEN)
    eventually(lambda: not team.app.library.syncing(team.app.source_names))
    assert "91,000" in slack.ask("UHR", "CPEOPLE", SALARY).shown
    assert "dock 6" in slack.ask("UANA", "CGENERAL", "Where is the bike shed?", mention=False).shown


def test_a_reply_that_a_save_overtakes_is_made_again(team):
    ask = team.app.engine.ask

    def slow_ask(question, **options):
        outcome = ask(question, **options)
        team.save(BOOK + 'channels = ["CPEOPLE"]')
        return outcome

    team.app.engine = SimpleNamespace(ask=slow_ask)
    assert team.slack.ask("UANA", "CGENERAL", SALARY).shown == messages.NO_SOURCES


def test_an_invalid_file_keeps_the_last_good_settings_and_is_reported(team, caplog):
    good = team.app.settings
    faults = {"oops": "not valid TOML", '[[channels]]\nid = "C1"\nsources = ["bok"]': "“bok”"}
    for text, cause in faults.items():
        team.save(BOOK + text)
        eventually(lambda cause=cause: any(cause in post.shown for post in team.slack.posts))
        assert cause in caplog.text
    settle(team.slack, team.app.database)
    assert [post.channel for post in team.slack.posts] == ["CHELP", "CHELP"]
    assert team.app.settings is good
    to_member, to_admin = (
        team.slack.run(user, "CGENERAL", "/citewell status").shown for user in ("UANA", "UADMIN")
    )
    assert to_member.startswith(messages.INVALID_SETTINGS.format(cause=""))
    assert "“bok”" in to_admin
    team.save("threshold = 0.9" + BOOK)
    assert (team.app.settings_fault, team.app.settings) == (None, good)
    eventually(lambda: "Restart `citewell serve` to apply: threshold." in caplog.text)
