"""One reply to each question, whatever Slack does, over both transports."""

import re
import threading
from dataclasses import replace

import pytest

from bot.slack.api import sign_in
from bot.slack.delivery.courier import Courier, Edit
from bot.slack.delivery.queue import RequestQueue
from bot.slack.delivery.requests import Kind, Request, RequestLog
from bot.slack.views import messages
from bot.slack.views.replies import render
from core.errors import OutageError
from core.settings import Settings
from core.settings.slack import Commands
from core.types import REFUSAL, Statement
from tests.bot.slack import limits
from tests.bot.slack.outcomes import answer
from tests.bot.slack.standin import MENTION
from tests.bot.slack.webapi import BOT, BOT_ID

LISBON = "What is the hotel cap in Lisbon?"


def test_a_mention_gets_a_cited_answer_in_its_thread(slack, workspace):
    ts = slack.say("UANA", "CGENERAL", f"{MENTION} {LISBON}")
    slack.settle()
    [reply] = slack.posts
    assert reply.thread == ts
    assert "140 euros a night. [1]" in reply.shown
    assert reply.find("link")[0]["url"].startswith("https://wiki.example.org/travel")
    assert reply.find("container")[0]["title"]["text"] == "Why this answer"
    assert reply.payload["unfurl_links"] is reply.payload["unfurl_media"] is False
    assert (ts, messages.WORKING) in slack.statuses
    [stored] = RequestLog(workspace.app.database).replies_at("CGENERAL", reply.ts)
    assert (stored.user_id, stored.thread_ts, stored.channel_kind) == ("UANA", ts, "public")
    assert workspace.app.answers.get(stored.outcome_id).question.text == LISBON


def test_what_the_documents_lack_is_refused(slack):
    reply = slack.ask("UANA", "CGENERAL", "What is the boiling point of ethanol?")
    assert reply.shown.startswith(REFUSAL)
    assert "Why no answer" in reply.shown


def test_redeliveries_are_acknowledged_during_slow_work_and_get_no_second_reply(slack, script):
    release = threading.Event()
    script(lambda ask, question: release.wait(60) and ask(question))
    slack.say("UANA", "CGENERAL", f"{MENTION} {LISBON}")
    twins = slack.deliveries[-2:]
    for delivery in twins * 2:
        slack.redeliver(delivery)
    slack.wait_acknowledged()
    assert not slack.posts
    release.set()
    slack.settle()
    slack.redeliver(twins[1])
    slack.settle()
    assert len(slack.posts) == 1


def test_bots_edits_and_its_own_posts_get_no_reply(slack):
    first = slack.ask("UANA", "CGENERAL", LISBON)
    text = f"{MENTION} {LISBON}"
    slack.say("UOTHERBOT", "CGENERAL", text, first.thread, bot_id="B2")
    slack.say("UOTHERBOT", "DUANA", text, subtype="bot_message")
    slack.say("USLACK", "DUANA", text)
    slack.say(BOT, "CGENERAL", text, first.thread, bot_id=BOT_ID)
    slack.say("UANA", "CGENERAL", text, edited={"user": "UANA", "ts": slack.new_ts()})
    changed = {"type": "message", "subtype": "message_changed", "channel": "DUANA"}
    slack.emit(changed | {"ts": slack.new_ts(), "message": {"user": "UANA", "text": text}})
    slack.settle()
    assert slack.posts == [first]


def test_a_long_checklist_arrives_whole_with_its_source(slack, script):
    checklist = "\n".join(f"{n}. Check that item {n} is tagged." for n in range(1, 110))
    assert len(checklist) > 3400
    script(lambda ask, question: answer(checklist))
    for refused in (set(), {"container", "rich_text"}):
        slack.refused_types = refused
        shown = slack.ask("UANA", "CGENERAL", LISBON).shown
        assert (
            re.findall(r"\d+\.\s+Check that item \d+ is tagged.", " ".join(shown.split()))
            == checklist.splitlines()
        )
        assert "[1] Travel" in shown
        assert "Why this answer" in shown


def test_a_message_that_slack_finds_too_long_is_sent_again_shorter(slack, script):
    def long_quotes(ask, question):
        outcome = ask(question)
        passages = (replace(outcome.explanation.passages[0], excerpt="word " * 500),) * 6
        return replace(outcome, explanation=replace(outcome.explanation, passages=passages))

    script(long_quotes)
    slack.ask("UANA", "CGENERAL", LISBON)
    full = slack.run("UANA", "CGENERAL", "/explain")
    slack.total_chars = 3000
    short = slack.run("UANA", "CGENERAL", "/explain")
    assert len(short.find("rich_text_quote")) == 6
    assert len(short.shown) < 3000 < len(full.shown)


def test_when_every_block_is_rejected_the_text_still_arrives(slack):
    slack.refused_types = {"rich_text", "section"}
    reply = slack.ask("UANA", "CGENERAL", LISBON)
    assert "140 euros" in reply.payload["text"]
    assert "[1] Travel policy" in reply.payload["text"]


def test_quoted_text_survives_and_notifies_nobody(slack, script):
    url = "https://example.org/a_b"
    text = f"4. Mail ops@example.org\n5. Open {url}\n6. Set a_b*c if x < y & tell <!channel> @here"
    bold = (text.index(url), text.index(url) + len(url))
    script(lambda ask, question: answer(Statement(text, (1,), "<@UBEN>", bold)))
    reply = slack.ask("UANA", "CGENERAL", LISBON)
    assert text in reply.shown
    assert reply.find("link")[0] == {
        "type": "link",
        "url": url,
        "text": url,
        "style": {"bold": True},
    }
    assert limits.pings(reply.payload) == []


def test_a_429_is_waited_out_by_every_worker(slack):
    slack.fail("chat.postMessage", 1)
    threads = [
        slack.say(user, "CGENERAL", f"{MENTION} {LISBON}") for user in ("UANA", "UBEN", "UHR")
    ]
    slack.settle()
    assert sorted(post.thread for post in slack.posts) == threads
    assert slack.early_calls == []


def test_a_post_whose_response_was_lost_is_not_repeated(slack):
    def hang_up(post):
        raise ConnectionError

    slack.after_post = hang_up
    slack.say("UANA", "CGENERAL", f"{MENTION} {LISBON}")
    slack.settle()
    assert len(slack.posts) == 1


@pytest.mark.parametrize("error", [OutageError("index at /secret/path"), ZeroDivisionError()])
def test_a_failure_tells_the_asker_and_is_no_refusal(slack, script, error):
    def fail(ask, question):
        raise error

    script(fail)
    assert slack.ask("UANA", "CGENERAL", LISBON).shown == messages.FAILED
    assert slack.run("UANA", "CGENERAL", f"/ask {LISBON}").shown == messages.FAILED


def test_an_event_that_could_not_be_stored_is_not_acknowledged(slack, monkeypatch):
    add, failures = RequestQueue.add, [OutageError("The database is down.")]

    def add_after_outage(queue, request):
        if failures:
            raise failures.pop()
        add(queue, request)

    monkeypatch.setattr(RequestQueue, "add", add_after_outage)
    assert "140" in slack.ask("UANA", "DUANA", LISBON, mention=False).shown
    assert slack.deliveries[-1].attempts >= 2


def test_while_the_database_stays_down_the_asker_is_told_on_slacks_last_try(slack, monkeypatch):
    def fail(queue, request):
        raise OutageError("The database is down.")

    slack.ask("UANA", "DUANA", LISBON, mention=False)
    monkeypatch.setattr(RequestQueue, "add", fail)
    slack.redeliver(slack.deliveries[-1], retry=3)
    command = slack.command("UANA", "DUANA", f"/ask {LISBON}")
    slack.settle()
    assert slack.posts[-1].shown == command.response["text"] == messages.FAILED


def test_a_question_that_keeps_killing_the_process_is_not_tried_for_ever(slack, workspace):
    place = {"channel": "DUANA", "conversation": "DUANA", "thread_ts": slack.new_ts()}
    deadly = Request(key="k", kind=Kind.QUESTION, user_id="UANA", text=LISBON, crashes=4, **place)
    RequestQueue(workspace.app.database, 10_000).add(deadly)
    slack.settle()
    assert [post.shown for post in slack.posts] == [messages.FAILED]


def test_a_reply_that_cannot_be_posted_is_reported_in_a_direct_message(slack):
    slack.fail("chat.postMessage", "restricted_action")
    slack.say("UANA", "CGENERAL", f"{MENTION} {LISBON}")
    slack.settle()
    assert [(post.channel, "<#CGENERAL>" in post.shown) for post in slack.posts] == [
        ("DUANA", True)
    ]


def test_a_reply_outlasts_a_workspace_that_is_migrating(slack):
    slack.fail("chat.postMessage", "team_added_to_org")
    assert "140" in slack.ask("UANA", "CGENERAL", LISBON).shown


def test_a_response_url_that_names_no_cause_is_sent_plainer_blocks(slack, monkeypatch):
    monkeypatch.setattr(slack, "hides_causes", True)
    slack.refused_types = {"container"}
    assert "140" in slack.run("UADMIN", "CELSEWHERE", f"/ask {LISBON}").shown


def test_an_edit_fits_slacks_limit_in_bytes(slack):
    posted = slack.ask("UANA", "CGENERAL", LISBON)
    courier = Courier(sign_in(Settings(**slack.environment)))
    reply = render(answer("Лимит на отель. " * 400), Commands())
    assert courier.edit("CGENERAL", posted.ts, reply) is Edit.DONE
    assert slack.edits[-1].payload["blocks"] == list(reply[0].blocks)


def test_an_overlong_question_is_told_the_limit(slack):
    assert "characters" in slack.ask("UANA", "CGENERAL", "why " * 9000).shown


def test_it_comes_back_after_a_dropped_or_refreshed_socket(slack):
    if slack.transport != "socket":
        pytest.skip("HTTP mode holds no connection")
    for interrupt in (slack.drop, slack.refresh):
        old = slack.sockets[-1]
        interrupt()
        slack.wait(lambda old=old: slack.sockets and slack.sockets[-1] is not old)
        assert "140" in slack.ask("UANA", "CGENERAL", LISBON).shown


def test_only_a_fresh_request_with_the_right_signature_is_heard(slack):
    if slack.transport != "http":
        pytest.skip("Socket Mode has no signatures")
    challenge = '{"type": "url_verification", "challenge": "abc"}'
    assert slack.post_http(challenge) == (200, '{"challenge": "abc"}')
    assert slack.post_http(challenge, secret="another")[0] == 401
    assert slack.post_http(challenge, age_s=600)[0] == 401
