"""Guards the results of the sample's question file, with the real models and default settings."""

from pathlib import Path

import pytest

from bot.config import sample_folder
from bot.evaluation.matching import holds
from bot.evaluation.scoring import LabelledQuestion, score_question
from bot.evaluation.summary import THRESHOLDS, summarize
from bot.jsonl import read_rows

QUESTIONS = Path(__file__).parents[2] / "docs" / "sample-questions.jsonl"


@pytest.fixture(scope="module")
def cases():
    return {row.id: row.value for row in read_rows(QUESTIONS, LabelledQuestion)}


def test_each_expected_answer_is_in_its_documents(cases):
    for case in cases.values():
        text = "\n".join((sample_folder() / name).read_text() for name in case.gold_docs)
        for group in case.expected:
            assert any(holds(text, phrase) for phrase in group), case.question


def test_the_sample_questions_keep_their_results(sample, cases):
    trials = [
        score_question(sample.engine, sample.source_names, *row, [0.5]) for row in cases.items()
    ]
    summary = summarize(trials, 0.5)
    misses = "\n".join(f"{miss.verdict}: {miss.question}" for miss in summary.misses)
    assert (summary.answerable, summary.unanswerable) == (40, 20)
    # A question or two of slack, since int8 arithmetic differs a little between processors.
    assert summary.totals.right >= 34, misses
    assert summary.totals.wrong <= 2, misses


def test_the_threshold_table_is_what_asking_at_each_threshold_gives(sample, cases):
    for case_id, case in list(cases.items())[1::10]:
        question = case.asked_of(sample.source_names)
        asked = {
            threshold: case.judge(sample.engine.ask(question, record=False, threshold=threshold))
            for threshold in THRESHOLDS[::2]
        }
        assert (
            score_question(sample.engine, question.sources, case_id, case, asked).verdicts == asked
        )
