import datetime as dt
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console

from bot.cli import render
from bot.report import answer_text, as_json
from core import types as t


def answer(*statements, words="text"):
    """An answer in which every free text is `words`."""
    page = {"source": words, "document": words, "title": words, "section": words, "url": words}
    why = t.Explanation(
        strategy=t.Strategy.ADAPTIVE_RAG,
        type=t.QuestionType.FACTUAL,
        complexity=t.Complexity.SIMPLE,
        writer="llm",
        rewrites=(words,),
        passages=(t.RankedPage(**page, score=0.9, excerpt=words),),
        support=t.Support(0.9, 0.8, 0.7, 1.0, 0.5),
        threshold=0.5,
        reason=words,
        attempts=(
            t.Attempt(t.Strategy.SELF_RAG, (words,), 0.499, words, f"rejected {words}"),
            t.Attempt(t.Strategy.ADAPTIVE_RAG, (words,), 0.7, words, words),
        ),
        claims=(t.Claim(words, 0.8, True, words),),
        notes=(words,),
        calls=(t.ModelCall(words, 1000, 200, None),),
    )
    return t.Answer(
        id="abc",
        question=t.Question(words, frozenset()),
        standalone=words * 2,
        asked_at=dt.datetime(2026, 1, 1, tzinfo=dt.UTC),
        seconds=0.2,
        explanation=why,
        notices=(words,),
        statements=statements or (t.Statement(words, (1,), words, (0, 1)),),
        citations=(t.Citation(**page, quote=words),),
    )


def shown(*renderables):
    """What a terminal receives, without the colours that Citewell itself adds."""
    console = Console(file=io.StringIO(), width=100, force_terminal=True, no_color=False)
    console.print(*renderables)
    return re.sub(r"\x1b\[[\d;]*m", "", console.file.getvalue())


@pytest.mark.parametrize(
    ("text", "emphasis", "expected"),
    [
        ("It is 20 days.", (6, 13), "It is **20 days**. [1][2]"),
        ("It is 20 days.", (5, 9), "It is **20** days. [1][2]"),
        ("Set `log_level` now.", (5, 8), "Set **`log_level`** now. [1][2]"),
        ("one\ntwo", (0, 7), "**one**\n**two** [1][2]"),
        ("```\nls -l\n```", (4, 6), "```\nls -l\n```\n[1][2]"),
    ],
)
def test_bold_and_marks_leave_code_intact(text, emphasis, expected):
    assert answer_text(answer(t.Statement(text, (1, 2), emphasis=emphasis))) == expected


def test_a_heading_stands_once_above_its_statements():
    old, new = t.Statement("Use vpn1.", (1,), "Deprecated"), t.Statement("Use vpn2.", (1,), "Now")
    assert answer_text(answer(old, old, new)) == (
        "Deprecated\nUse vpn1. [1]\n\nUse vpn1. [1]\n\nNow\nUse vpn2. [1]"
    )


def test_code_loses_its_backticks_and_nothing_else():
    text = "Run `a[b]`:\n```sh\nls  -l\n  pwd\n```"
    lines = shown(render.reply(answer(t.Statement(text, (1,))))).splitlines()
    assert [line.rstrip() for line in lines[:4]] == ["Run a[b]:", "ls  -l", "  pwd", "[1]"]


def test_markup_in_a_document_stays_text():
    words = "[/bold] [link=x]y[/link] :smile:"
    outcome = answer(words=words)
    output = shown(render.reply(outcome), render.trace(outcome))
    assert output.count("[/bold]") == output.count(":smile:") > 15


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text("a`\n 1.[]\x1b\x07\x08\r\x9b\u202e\ud800", min_size=1))
def test_no_text_reaches_the_terminal_as_a_control_character(words):
    outcome = answer(words=words)
    output = shown(render.reply(outcome), render.trace(outcome))
    assert output.replace("\n", "").isprintable()


def test_the_trace_never_rounds_a_failure_up_or_an_unknown_price_down():
    output = shown(render.trace(answer()))
    assert "Support 0.49" in output
    assert "1,200 tokens, price unknown" in output


def test_a_rejected_draft_is_in_the_json_only_on_request():
    assert "rejected" not in str(as_json(answer()))
    assert "rejected" in str(as_json(answer(), with_drafts=True))
