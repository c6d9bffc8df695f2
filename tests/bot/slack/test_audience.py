"""A reply draws only on sources that everyone who can read it may see."""

import json
import re

import pytest

from bot.root import Citewell
from bot.slack.access.audience import Audience
from bot.slack.access.directory import Directory
from bot.slack.api import sign_in
from bot.slack.delivery.requests import Kind, Request
from bot.slack.views import messages
from core.errors import SettingsError
from core.settings import Settings
from core.settings.sources import FolderConfig
from core.types import REFUSAL
from tests.bot.slack.standin import Slack

SALARY = "What is the salary of a senior engineer?"
SHED = "Where is the bike shed?"


def leaks(posts):
    return re.findall("Zebrawood|pay-bands|91,000", json.dumps([post.payload for post in posts]))


def test_a_restricted_document_shows_nowhere_else(slack):
    inside = slack.ask("UHR", "CPEOPLE", SALARY)
    assert "91,000" in inside.shown
    assert "91,000" in slack.ask("UHR", "DUHR", SALARY).shown
    slack.posts.clear()
    for user, channel in [("UHR", "CGENERAL"), ("UANA", "DUANA"), ("UANA", "CSHARED")]:
        assert slack.ask(user, channel, SALARY).shown.startswith(REFUSAL)
        assert "Passages read" in slack.run(user, channel, "/explain").shown
    for user in ("UANA", "UADMIN"):
        refused = slack.run(user, "CGENERAL", re.search("/explain .*", inside.shown)[0])
        assert refused.shown == messages.NOT_EXPLAINABLE
        assert "people" not in slack.run(user, "CGENERAL", "/citewell status").shown
    assert leaks(slack.posts) == []


@pytest.mark.parametrize(("channel", "stranger"), [("CGUESTS", "UGUEST"), ("CSHARED", "UOUT")])
def test_beside_guests_or_outsiders_a_member_is_answered_privately(slack, channel, stranger):
    private = slack.ask("UANA", channel, SHED)
    assert (private.only_for, "dock 6" in private.shown) == ("UANA", True)
    assert slack.ask(stranger, channel, SHED).shown == messages.NO_SOURCES
    assert "dock 6" not in slack.ask(stranger, f"D{stranger}", SHED).shown


def test_a_guest_gets_what_names_their_channel_and_a_member_what_names_their_group(slack):
    assert "Heron" in slack.ask("UGUEST", "DUGUEST", "Who carries the database pager?").shown
    assert "14 May" in slack.run("UHR", "CGENERAL", "/ask When does the merger close?").shown
    assert "14 May" not in slack.ask("UHR", "CGENERAL", "When does the merger close?").shown


@pytest.mark.parametrize(("channel", "question"), [("CGENERAL", SALARY), ("CGUESTS", SHED)])
def test_sharing_is_checked_against_the_channel(slack, channel, question):
    private = slack.run("UHR", channel, f"/ask {question}")
    assert slack.response_to(slack.click("UHR", private)).shown == messages.NOT_SHAREABLE
    assert all(post.only_for for post in slack.posts)


def test_a_guest_who_joins_counts_at_once(slack):
    channel = slack.add_channel("CGROWING", ["UANA"])
    first = slack.ask("UANA", channel, SHED)
    assert first.only_for is None
    slack.channels[channel]["members"].append("UGUEST")
    slack.emit({"type": "member_joined_channel", "user": "UGUEST", "channel": channel})
    slack.settle()
    assert slack.ask("UANA", channel, SHED, first.thread).only_for == "UANA"
    assert slack.ask("UGUEST", channel, SHED, first.thread).shown == messages.NO_SOURCES


def test_history_holds_no_answer_from_a_source_that_was_lost(slack, script):
    slack.add_user("ULEAVER")
    members, asked = slack.channels["CPEOPLE"]["members"], []
    script(lambda ask, question: asked.append(question) or ask(question))
    for change, event in ((members.append, "joined"), (members.remove, "left")):
        change("ULEAVER")
        slack.emit({"type": f"member_{event}_channel", "user": "ULEAVER", "channel": "CPEOPLE"})
        slack.settle()
        slack.ask("ULEAVER", "DULEAVER", SALARY if event == "joined" else "And a junior?")
    assert [bool(leaks([post])) for post in slack.posts] == [True, False]
    assert [turn.text for turn in asked[-1].history] == [SALARY]


def test_when_slack_cannot_say_who_is_listening_nothing_is_searched(slack):
    channel = slack.add_channel("CFOGGY", ["UANA"])
    slack.fail("conversations.members", "internal_error")
    assert slack.ask("UANA", channel, SHED).shown == messages.AUDIENCE_UNKNOWN


def audience_of(slack, clock=lambda: 0, channels=(), **audience):
    sources = [FolderConfig(name="docs", path=".", **audience)]
    settings = Settings(**slack.environment, channels=channels, sources=sources)
    return Audience(Directory(sign_in(settings), clock), Citewell(settings))


def test_lost_membership_takes_effect_within_five_minutes():
    with Slack() as slack:
        slack.groups["SBOARD"] = [slack.add_user("UBEN"), slack.add_user("UCAL")]
        now = [0]
        audience = audience_of(slack, lambda: now[0], groups=["SBOARD"])
        assert audience.of_person("UBEN") == audience.of_person("UCAL") == {"docs"}
        slack.groups["SBOARD"].remove("UBEN")
        slack.users["UCAL"]["is_restricted"] = True
        now[0] = 299
        assert audience.of_person("UBEN") == audience.of_person("UCAL") == set()


def test_one_guest_among_a_thousand_is_found_within_the_rate_limits():
    with Slack(paced=True) as slack:
        staff = [slack.add_user(f"U{number}") for number in range(1000)]
        slack.add_channel("CSTAFF", staff)
        slack.add_channel("CALL", [*staff, slack.add_user("UGUEST", is_ultra_restricted=True)])
        audience = audience_of(slack)
        asked = {"key": "k", "kind": Kind.QUESTION, "user_id": "U1", "conversation": "c"}
        assert not audience.scope(Request(channel="CSTAFF", **asked)).ephemeral
        assert audience.scope(Request(channel="CALL", **asked)).ephemeral
        assert slack.throttled == 0


def test_hundreds_from_another_grid_workspace_cost_no_lookup_each_and_the_reply_is_private():
    with Slack(paced=True) as slack:
        others = [slack.add_user(f"W{number}", team_id="T2") for number in range(400)]
        slack.add_channel("CGRID", [slack.add_user("U1"), *others])
        asked = {"key": "k", "kind": Kind.QUESTION, "user_id": "U1", "conversation": "c"}
        scope = audience_of(slack).scope(Request(channel="CGRID", **asked))
        assert (scope.sources, scope.ephemeral) == ({"docs"}, True)
        assert slack.calls.count("users.info") == 1


def test_a_group_that_does_not_exist_admits_nobody_and_a_wrong_source_is_named():
    with Slack() as slack:
        assert audience_of(slack, groups=["SGONE"]).of_person(slack.add_user("UANA")) == set()
        with pytest.raises(SettingsError, match=r"dosc.*The sources are: docs"):
            audience_of(slack, channels=[{"id": "C1", "sources": ["dosc"]}])
