"""Slack, the terminal and JSON show a statement's links, and no label passes for an address."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from bot.cli import render
from bot.report import as_json
from bot.slack.views import blocks, replies
from core.documents import Link
from core.settings.slack import Commands
from core.types import Statement
from tests.bot.slack.outcomes import answer
from tests.bot.slack.webapi import Post

FORM = "https://forms.test/claim"


def linked(before, label, after=".", address=FORM, emphasis=None):
    link = Link(len(before), len(before + label), address)
    return answer(Statement(before + label + after, (1,), "", emphasis, (link,)))


def in_slack(outcome):
    message = replies.render(outcome, Commands())[0]
    assert blocks.length(message.blocks) <= blocks.BLOCKS_CHARS
    post = Post("C1", {"text": message.text, "blocks": list(message.blocks)})
    return [(link["text"], link["url"]) for link in post.find("link")], post.shown


def in_terminal(outcome):
    console = Console(file=io.StringIO(), width=100)
    console.print(render.reply(outcome))
    return console.file.getvalue().splitlines()[0]


def test_each_interface_shows_the_link():
    outcome = linked("Claim on ", "the form", emphasis=(13, 17))
    assert in_slack(outcome)[0] == [("the form", FORM)]
    assert in_terminal(outcome) == f"Claim on the form ({FORM}). [1]"
    assert as_json(outcome)["answer"] == f"Claim on **[the form]({FORM})**. [1]"
    assert as_json(outcome)["links"] == [{"label": "the form", "url": FORM}]


@pytest.mark.parametrize(
    ("before", "label"),
    [
        *(("", label) for label in ("bank.test", "hr@bank.test", "forms.tes", "10.0.0.1")),
        *(("", label) for label in ("bank\u200b.\u200btest", "bank．test", "forms.test/other")),
        ("bank.", "test"),
    ],
)
def test_a_label_that_reads_as_another_address_is_not_the_link(before, label):
    outcome = linked(before, label)
    assert in_slack(outcome)[0] == [(FORM, FORM)]
    assert as_json(outcome)["answer"] == f"{before}{label} ([{FORM}]({FORM})). [1]"


def test_a_label_that_is_its_own_address_is_shown_once():
    outcome = linked("Mail ", "hr@site.test", address="mailto:hr@site.test")
    assert in_slack(outcome)[0] == [("hr@site.test", "mailto:hr@site.test")]
    assert in_terminal(outcome) == "Mail hr@site.test. [1]"


WORDS = st.lists(st.sampled_from([*"[]()! a", "](https://b.test)"]), max_size=6).map("".join)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(WORDS, WORDS, WORDS)
def test_no_text_makes_or_breaks_a_link_in_markdown(before, label, after):
    markdown = as_json(linked(f"a {before}", f"a{label}a", after))["answer"]
    tokens = MarkdownIt().parseInline(markdown)[0].children
    assert [token.attrs["href"] for token in tokens if token.type == "link_open"] == [FORM]


@pytest.mark.parametrize("padding", [0, 1500])
def test_a_long_procedure_keeps_each_link_on_its_own_step(padding):
    text, links = "", []
    for n in range(1, 13):
        text += f"{n}. Open page{n}"
        links.append(Link(len(text) - len(f"page{n}"), len(text), f"{FORM}/{n}?{'a' * padding}"))
        text += ".\n"
    shown, words = in_slack(answer(Statement(text.strip(), (1,), links=tuple(links))))
    assert shown and all(url.startswith(f"{FORM}/{label[4:]}?") for label, url in shown)
    assert padding or f"page12 ({FORM}/12?)" in words
