"""The `llm` writer inside the whole cascade."""

from contextlib import closing

import pytest

from core.types import Answer, Question, Refusal
from tests.core.write.provider import Provider, fails, says

FILES = {"leave.md": "# Leave\n\nStaff get 25 days of annual leave. Unused days expire in March."}
QUESTION = "How many days of annual leave do staff get?"
GOOD = says("Staff get 25 days of annual leave [1].")


@pytest.fixture
def provider():
    with closing(Provider(GOOD)) as provider:
        yield provider


@pytest.fixture
def ask(make_citewell, provider):
    settings = {"llm_model": "gpt-6-luna", "openai_base_url": provider.url}
    app = make_citewell(FILES, llm_daily_cap_usd=0.0001, **settings)
    return lambda text: app.engine.ask(Question(text, app.source_names))


def test_an_easy_question_costs_one_call_and_counts_toward_the_cap(ask, provider):
    first, second = ask(QUESTION), ask(QUESTION)
    assert [outcome.explanation.writer for outcome in (first, second)] == ["llm", "extractive"]
    assert first.citations[0].quote in FILES["leave.md"]
    assert (first.explanation.tokens, len(provider.requests)) == (1100, 1)
    assert "daily cap" in second.explanation.notes[0]


def test_a_changed_figure_ends_in_a_refusal(ask, provider):
    provider.replies = [says("Staff get 28 days of annual leave [1].")]
    outcome = ask(QUESTION)
    assert isinstance(outcome, Refusal)
    assert [claim.supported for claim in outcome.explanation.claims] == [False]


def test_an_outage_at_the_provider_still_gives_an_answer(ask, provider):
    provider.replies = [fails(401)]
    outcome = ask(QUESTION)
    assert isinstance(outcome, Answer)
    assert "The extractive writer took over." in outcome.explanation.notes


def test_an_unrelated_question_costs_nothing(ask, provider):
    assert isinstance(ask("What is the boiling point of ethanol?"), Refusal)
    assert not provider.requests
