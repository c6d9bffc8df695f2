"""The real `citewell serve` process: set-up, stopping, and being killed."""

import json
import random
import threading
from collections import Counter
from contextlib import ExitStack, closing
from urllib.parse import parse_qs, urlsplit

import pytest

from bot.slack.api import sign_in
from bot.slack.delivery.requests import requests
from bot.slack.delivery.workers import _WORKERS
from bot.slack.inbound.listeners import build_app
from bot.slack.inbound.transport import socket_mode
from core.errors import OutageError, SettingsError
from core.settings import Settings
from core.store.database import Database
from tests.bot.slack.harness import Serve, eventually, settle, write_files
from tests.bot.slack.standin import MENTION, Slack
from tests.bot.slack.webapi import APP_TOKEN, BOT_TOKEN, SCOPES

SHED = "Where is the bike shed?"


@pytest.fixture
def folder(tmp_path):
    write_files(tmp_path, {"docs/bikes.md": "# Bikes\n\nThe bike shed is behind dock 6.\n"})
    (tmp_path / "citewell.toml").write_text('docs = "docs"\nquestions_per_minute = 5\n')
    return tmp_path


@pytest.mark.parametrize("transport", ["socket", "http"])
def test_it_syncs_answers_limits_a_flood_and_finishes_a_reply_on_sigterm(folder, transport):
    with Slack(transport) as slack, Serve(slack, folder) as serve:
        slack.add_channel("C1", [slack.add_user("UANA"), slack.add_user("UBEN")])
        assert "dock 6" in slack.ask("UANA", "C1", SHED).shown
        answered = slack.deliveries[-1]
        for _ in range(6):
            slack.say("UANA", "C1", f"{MENTION} {SHED}")
        slack.wait(lambda: len(slack.posts) == 7)
        told = [post.only_for for post in slack.posts if "5 questions a minute" in post.shown]
        assert told == ["UANA"] * 2

        slack.fail("chat.postMessage", 1)
        ts = slack.say("UBEN", "C1", f"{MENTION} {SHED}")
        slack.wait(lambda: slack.throttled)
        assert serve.terminate() == 0
        assert len(slack.replies(ts)) == 1
        assert not any(text in serve.log for text in ("Traceback", BOT_TOKEN, "bike shed"))

        serve.start()
        slack.redeliver(answered)
        slack.wait_acknowledged()
        slack.ask("UBEN", "C1", SHED)
        assert len(slack.posts) == 9


@pytest.mark.timeout(400)
def test_200_questions_survive_redeliveries_429s_a_dropped_socket_and_two_kills(folder):
    dice, died = random.Random(5), threading.Event()
    with Slack(paced=True) as slack, Serve(slack, folder) as serve:
        people = [slack.add_user(f"U{number}") for number in range(50)]
        # Three starts look each channel up, and past 50 lookups Slack makes the bot wait a minute.
        channels = [slack.add_channel(f"C{number}", people) for number in range(16)]

        def ask_everyone_twice():
            for user in people * 2:
                threads.append(slack.say(user, dice.choice(channels), f"{MENTION} {SHED}"))
                if dice.random() < 0.3:
                    slack.redeliver(dice.choice(slack.deliveries))
            slack.wait_acknowledged()

        def die_before_hearing_back(post):
            if len(slack.posts) >= 30 and not died.is_set():
                serve.process.kill()
                died.set()

        threads = []
        slack.fail("chat.postMessage", 1, 2, "internal_error")
        slack.fail("conversations.info", 1, 2)
        ask_everyone_twice()
        slack.after_post = die_before_hearing_back
        assert died.wait(120)
        serve.kill()
        serve.start()
        dropped = slack.sockets[-1]
        slack.drop()
        slack.wait(lambda: slack.sockets and dropped not in slack.sockets)
        ask_everyone_twice()
        serve.kill()
        assert len(slack.posts) < 200
        serve.start()
        slack.wait(lambda: len(slack.posts) >= 200, timeout_s=240)
        with closing(Database(f"sqlite:///{folder}/.citewell/citewell.db")) as database:
            settle(slack, database)

    assert Counter(post.thread for post in slack.posts) == Counter(threads)
    assert all("dock 6" in post.shown for post in slack.posts)
    print(f"Slowest acknowledgement: {max(d.ack_seconds for d in slack.deliveries):.2f} s")


def test_of_three_replicas_one_is_killed_under_load_and_no_question_is_lost_or_doubled(
    folder, postgres_url
):
    """Each has a disk of its own. The leases of the dead one expire in real time."""
    died, threads = threading.Event(), []
    with Slack() as slack, ExitStack() as stack:
        replicas = []
        for name in ("doomed", "second", "third"):
            (folder / name).mkdir()
            shared = {"DATABASE_URL": postgres_url, "CITEWELL_DOCS": str(folder / "docs")}
            replicas.append(stack.enter_context(Serve(slack, folder / name, **shared)))
        stack.callback(died.set)
        people = [slack.add_user(f"U{number}") for number in range(60)]
        eventually(lambda: all("Ready to answer" in replica.log for replica in replicas))

        def ask_everyone():
            start = len(slack.deliveries)
            threads.extend(slack.say(user, f"D{user}", SHED) for user in people)
            for delivery in slack.deliveries[start::2]:
                slack.redeliver(delivery)

        # Slack withholds its receipts until more are owed than two replicas have workers, so the
        # doomed one dies with a reply that is posted but not recorded.
        slack.after_post = lambda post: died.wait(120)
        ask_everyone()
        slack.wait(lambda: len(slack.posts) > 2 * _WORKERS)
        ask_everyone()
        replicas[0].kill()
        died.set()
        ask_everyone()
        with closing(Database(postgres_url)) as database:
            settle(slack, database)
            with database.connect() as connection:
                taken_over = connection.execute(requests.select().where(requests.c.crashes > 0))
                assert taken_over.first()
    assert Counter(post.thread for post in slack.posts) == Counter(threads)
    assert all("dock 6" in post.shown for post in slack.posts)
    assert all("Handled request" in replica.log for replica in replicas[1:])
    assert sum("Synced docs" in replica.log for replica in replicas) == 1


@pytest.mark.parametrize(
    ("variables", "cure"),
    [
        ({"SLACK_BOT_TOKEN": None}, "SLACK_BOT_TOKEN is not set. Run `citewell manifest`"),
        ({"SLACK_APP_TOKEN": None}, "SLACK_APP_TOKEN is not set.*SLACK_SIGNING_SECRET"),
        ({"SLACK_BOT_TOKEN": "xapp-swapped"}, "SLACK_BOT_TOKEN holds the wrong kind"),
        ({"SLACK_BOT_TOKEN": "xoxb-stale"}, r"rejected SLACK_BOT_TOKEN \(invalid_auth\). Copy"),
        ({"SLACK_APP_TOKEN": "xapp-stale"}, "rejected SLACK_APP_TOKEN.*connections:write"),
    ],
)
def test_a_wrong_token_names_its_cure(variables, cure):
    with Slack() as slack, pytest.raises(SettingsError, match=cure):
        settings = Settings(**slack.environment | variables)
        app = build_app(sign_in(settings), None)
        with socket_mode(app, settings.slack_app_token.get_secret_value()):
            pass


def test_a_socket_that_goes_silent_is_replaced(monkeypatch):
    monkeypatch.setattr("bot.slack.inbound.transport._PING_S", 0.2)
    with Slack() as slack:
        app = build_app(sign_in(Settings(**slack.environment)), None)
        with socket_mode(app, APP_TOKEN):
            silent = slack.wait(lambda: slack.sockets)[0]
            with silent.protocol_mutex:  # So that it answers no ping.
                slack.wait(lambda: slack.sockets[-1] is not silent)


def test_an_unreachable_slack_is_an_outage():
    with Slack() as slack:
        settings = Settings(**slack.environment)
    with pytest.raises(OutageError, match="Cannot reach Slack"):
        sign_in(settings)


def test_a_missing_scope_is_one_line_and_the_manifest_has_them_all(folder):
    with Slack() as slack:
        slack.scopes = SCOPES.replace(",users:read", "")
        failed = Serve(slack, folder).run("serve")
        printed = Serve(slack, folder).run("manifest", "--url", "https://bot.example.org/")
    [line] = failed.stderr.splitlines()
    assert (failed.returncode, line.startswith("The Slack app lacks users:read.")) == (1, True)
    manifest = json.loads(printed.stdout)
    link = next(line for line in printed.stderr.splitlines() if line.startswith("https://"))
    assert json.loads(parse_qs(urlsplit(link).query)["manifest_json"][0]) == manifest
    assert manifest["oauth_config"]["scopes"]["bot"] == SCOPES.split(",")
    assert (
        manifest["features"]["slash_commands"][0]["url"] == "https://bot.example.org/slack/events"
    )
