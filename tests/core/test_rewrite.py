"""Routing and rewriting, by rule."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.question.parts import split_sides
from core.question.query import Query, mentions
from core.question.route import route, small_talk
from core.question.thread import resolve
from core.question.tidy import focus, tidy
from core.types import Complexity, Turn


@pytest.mark.parametrize(
    ("question", "kind", "passages"),
    [
        ("Who owns the budget?", "factual", 3),
        ("Which API returns the invoice?", "technical", 2),
        ("How do I request a refund?", "procedural", 3),
        ("What is the difference between showback and chargeback?", "comparative", 4),
        ("The export fails with a timeout", "troubleshooting", 3),
        ("Which setting turns alerts off?", "configuration", 3),
    ],
)
def test_routes_by_type(question, kind, passages):
    assert (route(question).type, route(question).passages) == (kind, passages)


def test_complexity_grows_with_the_question():
    nested = (
        "If the team that owns the billing export, which failed because quota ran out, asks for "
        "more capacity when the freeze starts, who approves it?"
    )
    assert route("Who owns the budget?").complexity is Complexity.SIMPLE
    assert route(nested).complexity is Complexity.COMPLEX


@pytest.mark.parametrize("text", ["hi", "Good morning team!", "ok thanks :pray:", "👍", "help"])
def test_small_talk(text):
    assert small_talk(text)


@pytest.mark.parametrize("text", ["hi, who owns the budget?", "help desk hours", "Thanksgiving"])
def test_a_greeting_does_not_hide_a_question(text):
    assert small_talk(text) is None


def test_bare_question_marks_get_help():
    assert small_talk("???") == small_talk("help")


def test_tidy_and_focus_leave_the_question():
    message = "Hey all :wave: quick q: the build is red, what's the retry limit? thanks!"
    assert tidy(message) == "the build is red, what's the retry limit?"
    assert focus(tidy(message)) == "What is the retry limit?"


@pytest.mark.parametrize(
    ("earlier", "message", "standalone"),
    [
        ("What is the Lisbon hotel cap?", "And Oslo?", "What is the Oslo hotel cap?"),
        ("What is the Lisbon hotel cap?", "Oslo?", "What is the Oslo hotel cap?"),
        ("What is the Lisbon hotel cap?", "and the meal cap?", "What is the Lisbon meal cap?"),
        ("What was the budget in 2024?", "and in 2025?", "What was the budget in 2025?"),
        ("What is showback?", "Who receives it?", "Who receives it? (showback)"),
        ("What is the Lisbon hotel cap?", "Who insures our vans?", "Who insures our vans?"),
        ("What is the Lisbon hotel cap?", "Who runs IT this year?", "Who runs IT this year?"),
        ("What is the Lisbon hotel cap?", "Parental leave?", "Parental leave?"),
    ],
)
def test_follow_ups(models, earlier, message, standalone):
    history = [Turn("user", earlier), Turn("assistant", "Something."), Turn("user", "thanks")]
    assert resolve(message, history, models.embedder.embed).standalone == standalone


@pytest.mark.parametrize(
    ("question", "sides"),
    [
        ("What is the difference between v1.2 and v1.3?", ["What is v1.2?", "What is v1.3?"]),
        (
            "Is the cap in Oslo vs Lisbon daily?",
            ["Is the cap in Oslo daily?", "Is the cap in Lisbon daily?"],
        ),
        ("Basic vs Pro price?", ["What is Basic price?", "What is Pro price?"]),
        (
            "How does leave differ between Peru and Chile?",
            ["What is leave for Peru?", "What is leave for Chile?"],
        ),
        (
            "Compare the caps for Oslo and Rome.",
            ["What is the caps for Oslo?", "What is the caps for Rome?"],
        ),
        ("Who owns the budget?", []),
    ],
)
def test_sides(question, sides):
    assert [side.question for side in split_sides(question)] == sides


def test_an_identifier_matches_only_whole():
    assert mentions("See kx 4107.", "KX-4107")
    assert not any(mentions(text, "KX-4107") for text in ("KX-41070", "AKX-4107", "KX-4107.2"))


WORDS = "and or vs the it what about which , ? . : ( ) A B New York ß 日本 \\ * between difference"


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(
        st.lists(st.sampled_from(WORDS.split()), min_size=1).map(" ".join), min_size=1, max_size=3
    )
)
def test_any_message_leaves_a_question_to_search_for(models, messages):
    history = [Turn("user", text) for text in messages[:-1]]
    resolved = resolve(messages[-1], history, models.embedder.embed)
    query = Query(resolved.standalone, resolved.topic, lambda words: dict.fromkeys(words, 0.5))
    assert query.own.strip()
    assert query.focus.endswith("?")
    assert query.coverage(resolved.own) == 1
    assert len(split_sides(query.own)) in (0, 2)
