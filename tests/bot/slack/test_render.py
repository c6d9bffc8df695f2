import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.slack.views import blocks, replies
from bot.slack.views.explanation import trace
from core.settings.slack import Commands
from core.types import REFUSAL, Attempt, Claim, Statement, Strategy, Support
from tests.bot.slack import limits
from tests.bot.slack.outcomes import PAGE, answer, refusal, with_quotes
from tests.bot.slack.webapi import Post


def render(outcome):
    return replies.render(outcome, Commands())


def post(reply, version=0):
    return Post("C1", {"text": reply[version].text, "blocks": list(reply[version].blocks)})


def styled(post, style):
    return [node["text"] for node in limits.nodes(post.payload) if style in node.get("style", {})]


def test_a_reply_is_the_answer_then_its_sources_then_a_collapsed_explanation():
    statement = Statement("The cap is 140 euros.", (1,), "Deprecated", (11, 20))
    reply = post(render(answer(statement, page=replace(PAGE, url="https://x.org/a b|c"))))
    assert reply.shown.splitlines()[:5] == [
        "Deprecated",
        "The cap is 140 euros. [1]",
        "Sources",
        "[1] Travel › Hotels › Caps · 2 Mar 2026",
        "▸ Why this answer",
    ]
    assert styled(reply, "bold")[0] == "140 euros"
    assert reply.find("link")[0]["url"] == "https://x.org/a%20b%7Cc"
    assert reply.payload["blocks"][-1]["default_collapsed"]


def test_a_refusal_says_what_was_tried_and_never_rounds_up_to_the_threshold():
    shown = post(render(refusal(support=Support(0.9, 1, 0.498, 1, 1)))).shown
    assert shown.startswith(REFUSAL)
    assert "Closest pages (not an answer)\n• Travel" in shown
    assert "Support of my best try: 0.49" in shown
    assert "What I tried" in shown


def test_a_refusal_shows_the_closest_text_only_collapsed_and_as_no_answer():
    *in_view, why = post(render(refusal("Hotels are booked by Ana."))).payload["blocks"]
    assert "booked by Ana" not in limits.shown(in_view)
    assert "not an answer.\n\nTravel › Caps\n“Hotels are booked by Ana.”" in limits.shown(why)


def test_the_explanation_opens_in_words_and_scores_claims_only_where_there_are_any():
    [why] = post(render(answer("A.", judge="some-model"))).find("container")
    words, figures = limits.shown(why).split("Support: 0.86")
    assert not re.search(r"\d|SELF_RAG", words)
    assert all(each in figures for each in ("some-model", "SELF_RAG", "tokens", "no cost"))
    assert "claim" not in figures
    assert "1.00 claim support" in post(render(answer("A.", writer="llm"))).shown


STEPS = [f"{n}. Turn dial {n}." for n in range(1, 13)]


@pytest.mark.parametrize(
    "statements",
    [["\n".join(STEPS) + "\n\nNever skip one."], [*STEPS, "Never skip one."]],
)
def test_a_long_procedure_folds_its_later_steps_and_not_the_warning_after_them(statements):
    first, folded, after, *_ = map(
        limits.shown, post(render(answer(*statements))).payload["blocks"]
    )
    assert re.findall(r"dial (\d+)", first) == [str(n) for n in range(1, 6)]
    assert re.findall(r"dial (\d+)", folded) == [str(n) for n in range(6, 13)]
    assert folded.startswith("▸ Steps 6 to 12")
    assert after.startswith("Never skip one.")


def test_a_short_procedure_numbered_code_and_a_step_in_bold_are_not_folded():
    text = "\n".join(STEPS)
    late = Statement(text, (1,), "", (text.index("dial 11"), text.index("dial 11") + 7))
    for statement in ("\n".join(STEPS[:8]), f"```\n{text}\n```", late):
        assert len(post(render(answer(statement))).find("container")) == 1


def test_code_stays_code():
    reply = post(render(answer("Run `tag --all` like so:\n```sh\ntag  *a*\n```")))
    assert styled(reply, "code") == ["tag --all"]
    assert limits.shown(reply.find("rich_text_preformatted")) == "tag  *a*"


def test_only_a_quoted_web_address_becomes_a_link():
    text = "See https://x.org/form."
    assert [n["url"] for n in post(render(answer(text))).find("link")] == ["https://x.org/form"]
    page = replace(PAGE, url="javascript:alert(1)")
    assert not post(render(answer(text, page=page, writer="llm"))).find("link")


def test_a_cut_is_marked_and_keeps_the_bold_words_the_caveat_and_the_sources():
    text = "".join(f"{n}. Check item number {n} with care.\n" for n in range(1, 600))
    at = text.index("number 500")
    reply = post(render(answer(Statement(text, (1,), "", (at, at + 10)), "Not for contractors.")))
    assert styled(reply, "bold")[0] == "number 500"
    for kept in ("cut to fit", "Not for contractors. [2]", "[2] Travel"):
        assert kept in reply.shown
    assert reply.payload["text"].endswith("[2] Travel")


def test_nothing_of_a_rejected_draft_is_shown():
    attempts = (
        Attempt(Strategy.SELF_RAG, ("cap",), 0.1, "A claim was not backed.", "QUOKKA is the cap"),
        Attempt(Strategy.CORRECTIVE_RAG, ("QUOKKA is the cap",), 0.2, "No better.", "QUOKKA"),
    )
    why = {"writer": "llm", "attempts": attempts, "rewrites": ("cap", "QUOKKA is the cap")}
    rejected = Claim("QUOKKA is the cap", 0.1, False, "The cap is 140.")
    backed = Claim("QUOKKA hotels exist", 0.9, True, "Hotels exist.")
    for outcome in (
        refusal(claims=(rejected, backed), **why),
        answer("A.", claims=(rejected,), **why),
    ):
        assert "QUOKKA" not in repr((render(outcome), trace(outcome)))


PIECES = ["<!channel>", "<@U1>", "&", "*", "`", "```\n", "\n", " ", "é", "https://x.org/a", "word "]
PIECES += ["".join(f"\n{n}. Step" for n in range(1, 11))]
texts = st.builds(
    lambda pieces, times: "x" + "".join(pieces) * times,
    st.lists(st.sampled_from(PIECES), max_size=12),
    st.sampled_from([1, 5, 80, 400]),
)


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.lists(texts, min_size=1, max_size=10), texts, st.integers(0, 9000), st.booleans())
def test_any_outcome_fits_slack_and_notifies_nobody(parts, other, bold_at, is_answer):
    page = replace(PAGE, title=other, section=other, document=other, url=f"https://x.org/{other}")
    statements = [
        Statement(text, (n,), other, (bold_at % len(text), len(text)))
        for n, text in enumerate(parts, 1)
    ]
    attempts = (Attempt(Strategy.SELF_RAG, (other,) * 3, 0.1, other),) * 3
    why = {"reason": other, "passages": with_quotes(other, 15), "attempts": attempts}
    outcome = answer(*statements, page=page, **why) if is_answer else refusal(other, 3, **why)
    outcome = replace(outcome, standalone=other, notices=(other,))
    for reply in (render(outcome), trace(outcome)):
        for version in range(len(reply)):
            payload = post(reply, version).payload
            flat = payload | {"blocks": list(blocks.flatten(payload["blocks"]))}
            assert limits.fault(payload) is None
            assert limits.fault(flat, 10_200, {"container", "rich_text"}) is None
            assert limits.pings(payload) == limits.pings(flat) == []
