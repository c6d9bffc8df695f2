"""Messages as people really send them: forwarded, with names or pictures, edited and deleted."""

import io
import threading

import pytest
from PIL import Image, ImageDraw, ImageFont

from bot.slack.markup import plain_text
from bot.slack.views import messages
from core.text.english import corrections as phrases
from core.types import REFUSAL
from ingest_jobs.readers import ocr
from tests.bot.slack.outcomes import answer
from tests.bot.slack.webapi import OLD_SCOPES

LISBON = "What is the Lisbon hotel cap?"
OSLO = "What is the Oslo hotel cap?"


@pytest.fixture
def heard(script):
    """The text of each question that reaches the engine."""
    texts = []
    script(lambda ask, question: texts.append(question.text) or answer("Heard."))
    return texts


def forwarded(text):
    return [{"is_share": True, "is_msg_unfurl": True, "author_id": "UHR", "text": text}]


def screenshot(text):
    image, saved = Image.new("L", (800, 100), "white"), io.BytesIO()
    ImageDraw.Draw(image).text((20, 30), text, font=ImageFont.load_default(32))
    image.save(saved, "PNG")
    return saved.getvalue()


@pytest.mark.parametrize("own", ["", "can you answer this?", "any ideas?"])
def test_a_forwarded_message_is_the_question(slack, own):
    assert "140" in slack.ask("UANA", "CGENERAL", own, attachments=forwarded(LISBON)).shown


def test_words_sent_with_a_forwarded_message_follow_it_and_a_web_preview_is_ignored(slack, heard):
    slack.ask("UANA", "DUANA", "Who fixes it?", attachments=forwarded("The lift is stuck."))
    slack.ask("UANA", "DUANA", LISBON, attachments=[{"text": "Ten best hotels"}])
    assert heard == ["The lift is stuck.\nWho fixes it?", LISBON]


def rich(*elements):
    section = {"type": "rich_text_section", "elements": list(elements)}
    return [{"type": "rich_text", "elements": [section]}]


@pytest.mark.parametrize(
    "post",
    [
        {"text": f"New request from <@UHR>\n*What do you need?*\n{LISBON}"},
        {"text": "", "attachments": [{"fields": [{"title": "Question", "value": LISBON}]}]},
        {
            "text": "New request",
            "blocks": rich(
                {"type": "user", "user_id": "UHR"},
                {"type": "text", "text": " sent a request\n"},
                {"type": "text", "text": "What do you need?\n", "style": {"bold": True}},
                {"type": "text", "text": LISBON},
            ),
        },
    ],
)
def test_a_mention_under_a_workflows_post_answers_it(slack, heard, post):
    ts = slack.say(None, "CGENERAL", subtype="bot_message", bot_id="BFLOW", **post)
    slack.say("UBEN", "CGENERAL", "No idea, sorry.", ts)
    slack.ask("UANA", "CGENERAL", "", ts)
    assert heard == [LISBON]


def test_people_groups_and_channels_become_their_names(slack, heard):
    slack.add_user("UTIA", profile={"real_name": "Tia Okafor"})
    slack.ask("UANA", "CGENERAL", "Is <@UTIA> in <!subteam^SBOARD> or <#CHELP>? cc <@UBEN>")
    slack.ask("UHR", "DUHR", "Who owns <#CPEOPLE|>?")
    assert heard == ["Is Tia Okafor in board or #help?", "Who owns #people?"]


@pytest.mark.parametrize("mention", ["<#CPEOPLE>", "<#CGONE>", "<@UGONE>"])
def test_a_name_that_is_hidden_or_unknown_is_neither_guessed_nor_shown(slack, mention):
    shown = slack.ask("UHR", "CGENERAL", f"What is the hotel cap for {mention}?").shown
    assert shown.startswith(f"{REFUSAL}\n{messages.UNKNOWN_NAME}")
    assert "#people" not in slack.run("UHR", "CGENERAL", "/explain").shown


def test_markup_becomes_what_was_typed_and_a_code_block_stays_whole():
    typed = "<@UBOT|citewell>: is x &lt; 5 &amp;lt; in <#C1|ops> at <http://a.io|a.io>?"
    assert plain_text(typed, "UBOT") == "is x < 5 &lt; in #ops at a.io?"
    log = "why?\n```\n  12:00 *ERROR* in &lt;module&gt;\n\n  retry\n```"
    assert plain_text(log, "UBOT") == log.replace("&lt;", "<").replace("&gt;", ">")


@pytest.mark.skipif(not ocr.available(), reason="Tesseract is not installed")
def test_a_screenshot_is_read_with_its_question_or_under_a_mention(slack, heard):
    files = [slack.upload(screenshot("Error 4417: paper jam"))]
    reply = slack.ask("UANA", "CGENERAL", "How do I fix this?", files=files, subtype="file_share")
    assert messages.PICTURE_READ in reply.shown
    ts = slack.say("UBEN", "CGENERAL", "", files=files, subtype="file_share")
    slack.ask("UANA", "CGENERAL", "How do I fix this?", ts)
    assert heard == ["How do I fix this?\n```\nError 4417: paper jam\n```"] * 2


@pytest.mark.parametrize("cause", ["old manifest", "no tesseract", "other host", "other kind"])
def test_a_file_that_is_not_read_is_said_so_and_nothing_is_guessed(slack, monkeypatch, cause):
    file = slack.upload(screenshot("Oslo"))
    if cause == "old manifest":
        monkeypatch.setattr(slack, "scopes", OLD_SCOPES)
    elif cause == "no tesseract":
        monkeypatch.setattr(ocr, "available", lambda: False)
    elif cause == "other host":  # The stand-in itself, by another name.
        file["url_private"] = file["url_private"].replace("127.0.0.1", "localhost")
    else:
        file["mimetype"] = "application/zip"
    vague = slack.ask("UANA", "CGENERAL", "What is the cap for this hotel?", files=[file]).shown
    assert vague.startswith(f"{REFUSAL}\n{messages.NEEDS_UNREAD}")
    assert "euros" not in vague
    clear = slack.ask("UANA", "CGENERAL", LISBON, files=[file]).shown
    assert "140" in clear and messages.UNREAD in clear


@pytest.mark.parametrize("text", ["That's wrong, I meant Oslo", f"No, I meant: {OSLO}"])
def test_a_correction_in_the_thread_is_a_corrected_question(slack, text):
    first = slack.ask("UANA", "CGENERAL", LISBON)
    assert "210" in slack.ask("UANA", "CGENERAL", text, first.thread, mention=False).payload["text"]


def test_a_bare_objection_is_asked_what_was_meant(slack):
    assert slack.ask("UANA", "CGENERAL", "That’s wrong!").shown == messages.WHAT_WAS_MEANT


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("that's not what I asked. I was asking about Oslo", "Oslo"),
        ("Sorry I meant to say contractors", "contractors"),
        ("wrong I mean the 2025 cap", "the 2025 cap"),
        ("I mean, that is cheap", None),
        ("I meant to book it yesterday", None),
        ("Wrong password on the VPN", None),
    ],
)
def test_only_a_correction_is_taken_for_one(text, meant):
    assert phrases.what_was_meant(text) == meant
    assert not phrases.only_objects(text)


def test_questions_deleted_or_edited_before_their_reply_count_as_they_now_stand(slack, script):
    begun, release = threading.Event(), threading.Event()
    script(lambda ask, question: begun.set() or (release.wait(60) and ask(question)))
    under_way = slack.say("UANA", "DUANA", LISBON)
    assert begun.wait(60)
    deleted, parent, edited = (slack.say("UANA", "DUANA", LISBON) for _ in range(3))
    slack.wait_acknowledged()
    slack.delete("DUANA", deleted)
    slack.edit("DUANA", parent, subtype="tombstone", text="This message was deleted.")
    slack.edit("DUANA", under_way, text="Where is the bike shed?")
    slack.edit("DUANA", edited, text=OSLO)
    slack.wait_acknowledged()
    release.set()
    slack.settle()
    assert [post.thread for post in slack.posts] == [under_way, edited]
    assert "dock 6" in slack.posts[0].shown and "210" in slack.posts[1].shown
    slack.edit("DUANA", edited, text=LISBON)
    slack.settle()
    assert len(slack.posts) == 2
