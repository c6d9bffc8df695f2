"""Votes, gaps, the App Home, and what the operator can export and erase."""

import csv
import datetime as dt
import io
import json
from functools import partial
from types import SimpleNamespace

import pytest
import sqlalchemy as sa
from typer.testing import CliRunner

from bot.cli.main import build_app
from bot.slack.handlers.asking import freshness
from bot.slack.trail import Trail
from bot.slack.views import messages
from core.insight.gaps import Cause, group, unmet
from core.store.database import metadata
from core.types import Question
from tests.bot.slack.conftest import FILES, populate
from tests.bot.slack.harness import serving, settle, write_files
from tests.bot.slack.standin import Slack

LISBON = "What is the Lisbon hotel cap?"
FORMULA = '=HYPERLINK("x") who insures the café vans;=1+1?'


@pytest.fixture(scope="module")
def used(models, tmp_path_factory):
    """A bot that people have asked and voted on."""
    root = tmp_path_factory.mktemp("insight")
    write_files(root, FILES)
    sources = [
        {"name": "open", "kind": "folder", "path": root / "open"},
        {"name": "people", "kind": "folder", "path": root / "people", "channels": ["CPEOPLE"]},
    ]
    with Slack() as slack:
        populate(slack)
        with serving(slack, models, home=root / "home", sources=sources) as app:
            for user, channel, text in [
                ("UANA", "CGENERAL", "How much parental leave do we get?"),
                ("UBEN", "CHELP", "How much parental leave do we get?"),
                ("UBEN", "CGENERAL", "How long is parental leave?"),
                ("UBEN", "DUBEN", "How do I report a sprained ankle?"),
                ("UHR", "CPEOPLE", "When are redundancies announced?"),
                ("UADMIN", "DUADMIN", FORMULA),
            ]:
                slack.ask(user, channel, text)
            answer = slack.ask("UANA", "CGENERAL", LISBON)
            slack.vote("UBEN", answer, helpful=True)
            slack.vote("UBEN", answer, helpful=False, reason="It rose in June <!here>")
            slack.vote("UBEN", answer, helpful=False)
            slack.vote("UANA", slack.ask("UANA", "CGENERAL", "Where is the bike shed?"), True)
            settle(slack, app.database)
            yield SimpleNamespace(slack=slack, app=app)


@pytest.fixture
def citewell(used, monkeypatch, models):
    monkeypatch.setattr("bot.config.load_settings", lambda: used.app.settings)
    monkeypatch.setattr("bot.root.Citewell.models", models)

    def run(*arguments, stdin=None):
        return CliRunner().invoke(build_app(), arguments, stdin, catch_exceptions=False).stdout

    return run


def test_gaps_group_by_meaning_with_the_most_asked_first(citewell):
    first, *rest = json.loads(citewell("gaps", "--json"))["gaps"]
    assert (first["refused"], len(first["questions"]), first["nearest"]) == (3, 2, None)
    [disliked] = [gap for gap in rest if gap["down_voted"]]
    assert disliked["nearest"] == {"source": "open", "document": "travel.md"}
    assert (first["cause"], disliked["cause"]) == ("no_document", "voted_down")
    assert disliked["reasons"] == ["It rose in June <!here>"]
    assert len(rest) == 4
    assert "1. How much parental leave do we get?" in citewell("gaps")


def test_a_refusal_with_a_document_near_is_not_blamed_on_the_documents(used):
    records = [r for r in unmet(Trail(used.app.database).records()) if not r.votes]
    gap = group([("any", records[0])], used.app.models)[0]
    near = partial(freshness(used.app).nearest, sources=used.app.source_names)
    assert gap.cause(near(LISBON)) is Cause.NOT_FOUND
    assert gap.cause(near("What is the salary of a senior engineer?")) is Cause.NOT_SHARED


def test_gaps_in_slack_are_for_admins_and_leave_out_others_private_questions(used):
    assert used.slack.run("UANA", "CGENERAL", "/citewell gaps").shown == messages.ADMINS_ONLY
    shown = used.slack.run("UADMIN", "CGENERAL", "/citewell gaps").shown
    assert all(words in shown for words in ("3 refused", "travel.md", "vans", "Not shown: 2 more"))
    assert not any(word in shown for word in ("ankle", "redundancies", "June"))


def test_a_channel_that_became_private_leaves_the_gaps(used):
    slack = used.slack
    slack.channels["CHELP"]["is_private"] = True
    slack.emit({"type": "member_left_channel", "channel": "CHELP"})
    slack.wait_acknowledged()
    assert "2 refused" in slack.run("UADMIN", "CGENERAL", "/citewell gaps").shown
    slack.channels["CHELP"]["is_private"] = False
    slack.emit({"type": "member_left_channel", "channel": "CHELP"})
    slack.wait_acknowledged()


def test_the_home_shows_a_viewers_sources_and_admins_the_figures(used, monkeypatch):
    slack = used.slack
    member, admin = slack.open_home("UHR"), slack.open_home("UADMIN")
    assert ("• people" in member.shown, "Votes" in member.shown) == (True, False)
    assert messages.NO_SOURCES in slack.open_home("UGUEST").shown
    assert "• people" not in admin.shown
    assert all(words in admin.shown for words in ("2 of 8", "1 up, 1 down", "SELF_RAG", "$0.00"))
    assert "1. How much parental leave do we get? (3 asked, 3 refused)" in admin.shown
    assert "bike shed? (1 asked)" in admin.shown
    assert not any(word in admin.shown for word in ("ankle", "redundancies"))
    assert "parental" not in member.shown
    series = admin.find("data_visualization")[0]["chart"]["series"]
    assert [sum(point["value"] for point in each["data"]) for each in series] == [2, 6]
    monkeypatch.setattr(slack, "refused_types", {"data_visualization"})
    assert "█░" in slack.open_home("UADMIN").shown


def test_export_keeps_text_as_text(citewell):
    lines = [json.loads(line) for line in citewell("export").splitlines()]
    text = citewell("export", "--csv")
    rows = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
    assert text.startswith("\ufeff")
    assert [row["id"] for row in rows] == [line["id"] for line in lines]
    assert (lines[5]["question"], lines[5]["user"]) == (FORMULA, "UADMIN")
    assert rows[5]["question"] == "'=HYPERLINK(\"x\") who insures the café vans;'=1+1?"
    assert (rows[6]["documents"], rows[6]["down_votes"]) == ("open/travel.md", "1")


def test_eval_draws_on_votes_when_asked(citewell):
    line = json.dumps({"question": LISBON, "answers": ["140"]})
    voted = json.loads(citewell("eval", "-", "--json", "--votes", stdin=line))["votes_by_threshold"]
    assert voted["0.5"] == {"right": 1, "wrong": 1, "refused": 0, "missed": 0}
    assert "Voted answers" not in citewell("eval", "-", stdin=line)


def stored(app):
    with app.database.connect() as connection:
        return repr([connection.execute(t.select()).all() for t in metadata.tables.values()])


def test_erasing_a_person_leaves_neither_their_id_nor_their_words(used, citewell, monkeypatch):
    slack, app = used.slack, used.app
    slack.add_user("ULEAVER")
    slack.channels["CGENERAL"]["members"].append("ULEAVER")
    thread = slack.say("ULEAVER", "CGENERAL", "Who feeds the axolotl?")
    slack.vote("ULEAVER", slack.ask("UANA", "CGENERAL", "", thread), False, "axolotl")
    slack.ask("UANA", "CGENERAL", "And on Sundays?", thread)
    with monkeypatch.context() as patch:  # Its outcome is stored, but never reaches a reply.
        patch.setattr("bot.slack.handlers.answering.render", None)
        assert slack.ask("ULEAVER", "DULEAVER", "Is an axolotl a pet?").shown == messages.FAILED
    settle(slack, app.database)
    assert "outcomes: 3" in citewell("erase", "uleaver")
    assert not any(word in stored(app) for word in ("ULEAVER", "axolotl"))
    assert len(citewell("export").splitlines()) == 8


def test_retention_deletes_only_what_is_past_it(used):
    app = used.app
    old = app.engine.ask(Question("Who waters the ficus?", app.source_names))
    answers = metadata.tables["answers"]
    with app.database.begin() as connection:
        then = old.asked_at - dt.timedelta(days=31)
        connection.execute(sa.update(answers).where(answers.c.id == old.id).values(asked_at=then))
    Trail(app.database).expire(None)
    assert "ficus" in stored(app)
    Trail(app.database).expire(30)
    assert ("ficus" in stored(app), LISBON in stored(app)) == (False, True)
