"""When the bot speaks, what it remembers, and its commands."""

import re

import pytest

from bot.slack.views import messages
from core.settings.slack import Commands
from core.types import REFUSAL
from tests.bot.slack.harness import eventually
from tests.bot.slack.standin import MENTION

LISBON = "What is the Lisbon hotel cap?"


def worded(message):
    return message.format(commands=Commands())


@pytest.mark.parametrize(
    ("channel", "mention", "in_thread"),
    [
        ("CGENERAL", True, True),
        ("CGENERAL", False, True),
        ("DUBEN", False, True),
        ("DUBEN", False, False),
    ],
)
def test_a_follow_up_builds_on_the_question_before(slack, channel, mention, in_thread):
    first = slack.ask("UBEN", channel, LISBON)
    second = slack.ask("UBEN", channel, "And Oslo?", first.thread if in_thread else None, mention)
    assert "210 euros" in second.payload["text"]
    assert "140 euros" not in second.payload["text"]


def test_a_follow_up_sent_before_the_first_answer_waits_for_it(slack):
    ts = slack.say("UANA", "CGENERAL", f"{MENTION} {LISBON}")
    slack.wait_acknowledged()
    slack.say("UANA", "CGENERAL", "And Oslo?", ts)
    slack.settle()
    assert [re.search(r"\d+ euros", post.shown)[0] for post in slack.posts] == [
        "140 euros",
        "210 euros",
    ]


def test_every_turn_keeps_its_channels_sources(slack):
    salary, pager = "What is the salary of a {} engineer?", "Who carries the pager for the {}?"
    turns = [
        (salary.format("senior"), "91,000", pager.format("database"), "Heron"),
        (salary.format("junior"), "52,000", pager.format("network"), "Otter"),
        ("Where is the bike shed?", REFUSAL, salary.format("senior"), REFUSAL),
    ]
    people = oncall = None
    for hr_question, hr_answer, pager_question, pager_answer in turns:
        hr = slack.ask("UHR", "CPEOPLE", hr_question, people, mention=not people)
        runbook = slack.ask("UANA", "CONCALL", pager_question, oncall, mention=not oncall)
        people, oncall = hr.thread, runbook.thread
        assert hr_answer in hr.payload["text"]
        assert pager_answer in runbook.payload["text"]


@pytest.mark.parametrize(
    "talk",
    [
        [("UANA", "Thanks, that helps")],
        [("UANA", "Ben, did you book the train yet?")],
        [("UBEN", "Is the offsite still in March?")],
        [("UANA", "<@UBEN> what is the Oslo hotel cap?"), ("UANA", "What is the Oslo hotel cap?")],
        [("UBEN", "I stayed there last year."), ("UANA", "What is the Oslo hotel cap?")],
    ],
)
def test_it_stays_out_of_peoples_talk_until_mentioned_again(slack, talk):
    first = slack.ask("UANA", "CGENERAL", LISBON)
    for user, text in talk:
        slack.say(user, "CGENERAL", text, first.thread)
        slack.settle()
    assert slack.posts == [first]
    assert "dock 6" in slack.ask("UBEN", "CGENERAL", "Where is the bike shed?", first.thread).shown


def test_it_ignores_questions_that_are_not_put_to_it(slack):
    ts = slack.say("UANA", "CGENERAL", LISBON)
    slack.say("UBEN", "CGENERAL", "Where is the bike shed?", ts)
    slack.settle()
    assert not slack.posts


@pytest.mark.parametrize("nudge", ["", "^", "can you answer this?"])
def test_a_bare_mention_answers_the_question_above_it(slack, nudge):
    ts = slack.say("UANA", "CGENERAL", LISBON)
    slack.say("UHR", "CGENERAL", "No idea, sorry.", ts)
    assert "140 euros" in slack.ask("UBEN", "CGENERAL", nudge, ts).shown


def test_a_mention_in_peoples_thread_builds_on_their_question(slack):
    ts = slack.say("UANA", "CGENERAL", LISBON)
    assert "210 euros" in slack.ask("UBEN", "CGENERAL", "And Oslo?", ts).shown


def test_unprompted_it_posts_answers_and_nothing_else(slack):
    for text in ("What is the boiling point of ethanol?", "Lunch is here", "How are you?"):
        slack.say("UANA", "CHELP", text)
    ts = slack.say("UANA", "CHELP", "Where is the bike shed?")
    slack.settle()
    assert [(post.thread, "dock 6" in post.shown) for post in slack.posts] == [(ts, True)]


def test_help_and_small_talk_get_a_plain_reply(slack):
    assert slack.ask("UANA", "CGENERAL", "").shown == worded(messages.HELP)
    assert "blocks" not in slack.ask("UANA", "CGENERAL", "thanks!").payload
    asked = [slack.command("UANA", "CGENERAL", line) for line in ("/citewell help", "/ask")]
    slack.settle()
    assert [each.response["text"] for each in asked] == [
        worded(messages.HELP),
        worded(messages.ASK_USAGE),
    ]


def test_ask_is_private_until_shared_and_is_shared_once(slack):
    private = slack.run("UHR", "CGENERAL", f"/ask {LISBON}")
    assert (private.only_for, "140 euros" in private.shown) == ("UHR", True)
    slack.click("UHR", private)
    slack.click("UHR", private)
    slack.settle()
    [shared] = [post for post in slack.posts if not post.only_for]
    assert LISBON in shared.shown
    assert "140 euros" in shared.shown
    assert slack.posts[-1].shown == messages.ALREADY_SHARED
    assert "210 euros" in slack.ask("UHR", "CGENERAL", "And Oslo?", shared.ts, mention=False).shown


def test_explain_shows_the_callers_last_answer_an_id_or_a_chosen_reply(slack):
    mine = slack.ask("UANA", "CGENERAL", LISBON)
    theirs = slack.ask("UBEN", "CGENERAL", "Where is the bike shed?")
    assert LISBON in slack.run("UANA", "CGENERAL", "/explain").shown
    assert (
        "bike shed"
        in slack.run("UANA", "CGENERAL", re.search("/explain .*", theirs.shown)[0]).shown
    )
    assert slack.run("UANA", "CGENERAL", "/explain nonsense").shown == messages.NOT_EXPLAINABLE
    assert slack.run("UADMIN", "CGENERAL", "/explain").shown == worded(messages.NOTHING_TO_EXPLAIN)
    slack.shortcut("UBEN", mine, "explain_reply")
    slack.settle()
    assert (slack.posts[-1].only_for, slack.posts[-1].thread) == ("UBEN", mine.thread)
    assert "Passages read" in slack.posts[-1].shown


def test_the_main_command_asks_and_explains_and_keeps_the_text_as_typed(slack):
    typed = "Is the Lisbon hotel cap <5k or >10k &amp; why?"
    assert typed in slack.run("UBEN", "CHELP", f"/citewell Ask {typed}").shown
    assert typed in slack.run("UBEN", "CHELP", "/citewell explain").shown


def test_only_an_admin_may_sync(slack, workspace):
    (workspace.root / "open/wifi.md").write_text("# Wifi\n\nThe guest wifi is called Larkspur.\n")
    assert slack.run("UANA", "CGENERAL", "/citewell sync").shown == messages.ADMINS_ONLY
    for admin in ("UADMIN", "ULISTED"):
        assert slack.run(admin, "CGENERAL", "/citewell sync").shown == worded(messages.SYNC_STARTED)
    eventually(lambda: "3 documents" in slack.run("UANA", "CGENERAL", "/citewell status").shown)
    assert "Larkspur" in slack.ask("UANA", "CGENERAL", "What is the guest wifi called?").shown
