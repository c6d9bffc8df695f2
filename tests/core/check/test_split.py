import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.check.claims.split import split
from core.text.facts import links, quantities


def claims(answer, passages=()):
    return [
        (piece.claim, piece.cites) for piece in split(answer, passages) if piece.role == "claim"
    ]


@pytest.mark.parametrize(
    ("written", "cites"),
    [
        ("Leave is 25 days [1].", (1,)),
        ("Leave is 25 days.[1]", (1,)),
        ("Leave is 25 days[2][1].", (2, 1)),
        ("Leave is 25 days [1, 2].", (1, 2)),
        ("Leave is 25 days [1-3].", (1, 2, 3)),
        ("Leave is 25 days (source 1).", (1,)),
        ("Leave is 25 days (see Passages 1 and 2).", (1, 2)),
        ("Leave is 25 days【1】.", (1,)),
        ("Leave is 25 days【2†leave.md】.", (2,)),
        ("Leave is 25 days [^1].", (1,)),
        ("Leave is 25 days [1](https://example.org/made-up).", (1,)),
        ("[2] Leave is 25 days.", (2,)),
        ("According to the passages, leave is **25 days** [1].", (1,)),
        ("Leave is 25 days.\n\nSources: [1]", (1,)),
        ("Leave is 25 days.", None),
    ],
)
def test_reads_a_citation_however_it_is_spelled(written, cites):
    assert claims(written) == [("Leave is 25 days.", cites)]


@pytest.mark.parametrize("code", ["rows[1]", "`rows[1]`", "`cells[3]`", "ports [1, 2]"])
def test_brackets_in_code_are_no_citation(code):
    passage = "The header is in rows[1] of the sheet. Open ports [1, 2] first."
    assert claims(f"Look at {code} first [2].", [passage]) == [(f"Look at {code} first.", (2,))]


def test_a_mark_covers_what_came_before_it_but_nothing_after():
    found = claims("Leave is paid. It is 25 days [1]. Pets are welcome. [2] Parking is free.")
    assert [cites for _, cites in found] == [(1,), (1,), (2,), ()]


def test_lead_ins_markers_and_manners_are_not_claims():
    answer = (
        "Sure! Here are the steps [2]:\n\n1. Open Vault.\n2. Run:\n```\nkx login\n```\nGood luck!"
    )
    assert claims(answer) == [("Open Vault.", (2,)), ("Run: ```\nkx login\n```", (2,))]


def test_a_lead_in_that_says_something_is_checked_with_each_item():
    answer = "Contractors may not expense:\n- monitors\n- chairs\nStaff may."
    assert [text for text, _ in claims(answer)] == [
        "Contractors may not expense: monitors",
        "Contractors may not expense: chairs",
        "Staff may.",
    ]


def test_a_lead_in_with_nothing_under_it_is_a_claim():
    assert claims("Everyone gets 99 days:") == [("Everyone gets 99 days:", None)]


@pytest.mark.parametrize(
    "answer",
    [
        "NO ANSWER",
        "unanswerable",
        "The context doesn’t say.",
        "The provided documents do not mention jury leave.",
        "I don't know.",
        "There is no information about jury leave in the passages.",
        "That is not specified in the context.",
    ],
)
def test_recognises_a_model_saying_that_it_has_no_answer(answer):
    assert [piece.role for piece in split(answer, [])] == ["no answer"]


def test_a_claim_cannot_hide_behind_a_disclaimer():
    assert claims("The passages don't say, but staff get 99 days.") == [
        ("staff get 99 days.", None)
    ]


def test_a_document_may_itself_speak_of_missing_information():
    sentence = "The cause cannot be determined from the logs."
    assert claims(sentence, [sentence]) == [(sentence, None)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1,000 GB", "1000 gigabytes"),
        ("twenty-five days", "25 working days"),
        ("€2.50", "2.5 euros"),
        ("$3 million", "USD 3,000,000"),
        ("72%", "72 percent"),
        ("8 p.m.", "8:00 pm"),
    ],
)
def test_spellings_of_one_quantity_agree(one, other):
    [first], [second] = quantities(one), quantities(other)
    assert (first.value, first.unit) == (second.value, second.unit)
    assert first.unit


def test_finds_links_that_slack_would_make_live():
    text = (
        "See https://www.example.org/a/, example.net or <http://x.example/b|this>; ops@example.org."
    )
    assert links(text) == {"example.org/a", "example.net", "x.example/b", "ops@example.org"}


PARTS = ["Yes, ", "Leave is 25 days", "[1]", " (source 2)", ". ", ":\n", "\n", "- ", "1. ", "```"]
PARTS += ["`", "**", "# ", "the context doesn't say", "; ", ", but ", " | ", "Step 2: ", "\r", "é"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PARTS), max_size=14).map("".join))
def test_no_figure_is_lost_in_splitting(answer):
    pieces = split(answer, [])
    assert sum(piece.text.count("25 days") for piece in pieces) == answer.count("25 days")
