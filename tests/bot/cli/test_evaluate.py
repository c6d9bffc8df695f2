import json

import pytest
import sqlalchemy as sa
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.evaluation.matching import holds
from bot.evaluation.summary import Tally, suggest

FISCAL = "When does the fiscal year start?"
LEAVE = "What is our parental leave policy?"


@pytest.mark.parametrize(
    ("reply", "expected", "verdict"),
    [
        ("The cap is $1,500.00 a month.", "1500", True),
        ("It runs every four hours.", "Every 4 hours", True),
        ("The MÁLAGA office.", "malaga", True),
        ("Tags aren't retroactive.", "are not retroactive", True),
        ("The target is 8 percent.", "8%", True),
        ("The cap is $150.", "15", False),
        ("The gap is 0.5%.", "5%", False),
        ("It takes 8 days.", "8%", False),
        ("See TAG-1024.", "TAG-1042", False),
        ("It is unsupported.", "supported", False),
        ("Anything.", "…", False),
        ("Our fiscal year starts on 1 May each year.", "Each fiscal year starts on May 1", True),
        ("Our fiscal year starts on 2 May each year.", "Each fiscal year starts on May 1", False),
        ("Teams may buy their own plans.", "Teams may not buy their own plans", False),
    ],
)
def test_matching(reply, expected, verdict):
    assert holds(reply, expected) is verdict


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(["the", "Café", "1,200", "0.5%", "not", "KX-4107"]), min_size=1))
def test_a_reply_holds_itself(words):
    assert holds(" ".join(words).upper(), " ".join(words))


@pytest.mark.parametrize(
    ("counts", "may_lower", "expected"),
    [
        ([(12, 4), (10, 3), (9, 0)], True, 0.6),
        ([(15, 1), (10, 0), (9, 0)], True, 0.4),
        ([(15, 1), (10, 0), (9, 0)], False, 0.5),
        ([(11, 0), (10, 0), (9, 0)], True, 0.5),
    ],
)
def test_the_suggestion_weighs_a_wrong_answer_double_and_ignores_chance(
    counts, may_lower, expected
):
    table = {t: Tally(*pair) for t, pair in zip((0.4, 0.5, 0.6), counts, strict=True)}
    assert suggest(table, 0.5, may_lower) == expected


def test_eval_judges_each_question_and_stores_none(run, sample):
    def stored():
        with sample.database.connect() as connection:
            return connection.scalar(sa.text("SELECT count(*) FROM answers"))

    rows = [
        {"question": FISCAL, "answers": "1 February"},
        {"question": FISCAL, "answers": ["1 March"], "id": "other date"},
        {"question": FISCAL, "answers": [], "id": "should refuse"},
        {"question": LEAVE, "answers": [16], "id": "leave"},
        {"question": LEAVE, "answers": []},
        {"question": LEAVE},
        {"question": LEAVE, "answers": [], "answerable": True},
    ]
    lines, before = "\n".join(map(json.dumps, rows)), stored()
    result = run("eval", "-", "--json", stdin=lines)
    (summary,) = result.rows
    assert summary["totals"] == {"right": 1, "wrong": 2, "refused": 1, "missed": 1}
    assert summary["by_threshold"]["0.5"] == summary["totals"]
    assert summary["by_rung"] == {"SELF_RAG": {"right": 1, "wrong": 2, "refused": 0, "missed": 0}}
    assert [miss["id"] for miss in summary["misses"]] == ["other date", "should refuse", "leave"]
    assert result.code == 1
    assert 'Line 6: "answers" is missing' in result.err and "Line 7" in result.err
    shown = run("eval", "-", stdin=lines).words
    assert 'Expected "1 March"' in shown and "33% 1 of 3 answerable" in shown
    assert stored() == before
