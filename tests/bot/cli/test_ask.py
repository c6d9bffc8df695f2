import json
import os
import subprocess
import sys

import pytest

from bot.config import sample_folder
from core.types import REFUSAL

TRENDS = "what is Historical Trend Modeling"
LEAVE = "What is our parental leave policy?"
FISCAL = "When does the fiscal year start?"


def test_an_answer_shows_its_quote_its_source_and_that_it_is_a_sample(run):
    result = run("ask", TRENDS)
    assert result.code == 0
    assert "projects future cloud spend from the patterns in past spend" in result.out
    assert "methods/historical-trend-modeling.md · 2026-06-22" in result.words
    assert "sample handbook" in result.words


def test_a_refusal_is_the_exact_sentence_and_no_failure(run):
    result = run("ask", *LEAVE.split())
    assert (result.code, result.out.splitlines()[0].rstrip()) == (0, REFUSAL)


def test_asking_before_a_sync_says_so(run):
    os.environ["CITEWELL_HOME"] = "new"
    assert "sample has never been synced" in run("ask", TRENDS).err


def test_json_holds_the_public_keys(run):
    (reply,) = run("ask", FISCAL, "--json").rows
    assert reply["refused"] is False
    assert "**1 February**" in reply["answer"] and "[1]" in reply["answer"]
    assert reply["support"] >= 0.5 and reply["seconds"] > 0 and reply["closest"] == []
    citation = reply["citations"][0]
    assert (citation["document"], citation["page"]) == ("policies/budgets.md", None)
    assert citation["quote"] in (sample_folder() / citation["document"]).read_text()
    assert {"section", "url"} <= citation.keys()
    why = reply["explanation"]
    assert (why["strategy"], why["complexity"], why["cost_usd"]) == ("SELF_RAG", "SIMPLE", 0.0)
    assert {"semantic_support", "grounding", "coverage", "tokens"} <= why.keys()


def test_explain_shows_what_was_stored(run):
    (asked,) = run("ask", FISCAL, "--json").rows
    (stored,) = run("explain", asked["id"], "--json").rows
    assert all(attempt.pop("draft") for attempt in stored["explanation"]["attempts"])
    assert stored == asked
    shown = run("explain", asked["id"]).words
    assert all(part in shown for part in (FISCAL, "SELF_RAG", "relevance", "coverage"))


def test_a_bad_line_in_a_batch_loses_nothing_else(run):
    lines = [
        json.dumps({"id": "a", "question": FISCAL, "type": "ignored"}),
        '{"id": "b", "question": ',
        json.dumps({"id": "c", "question": " "}),
        "",
        json.dumps({"id": "d"}),
        json.dumps({"id": 7, "question": LEAVE + " \ud83d"}),
        json.dumps({"question": "thanks!"}),
    ]
    result = run("ask", "--batch", "-", stdin="\n".join(lines))
    assert result.code == 1
    assert [(row["id"], row.get("refused", "error")) for row in result.rows] == [
        ("a", False),
        (2, "error"),
        ("c", "error"),
        ("d", "error"),
        (7, True),
        (7, False),
    ]
    assert result.rows[4]["answer"] == REFUSAL
    assert 'Line 5: "question" is missing.' in result.err


def test_a_crash_on_one_line_of_a_batch_loses_nothing_else(run, monkeypatch):
    monkeypatch.setattr("core.engine.small_talk", {"hi": "Hello."}.__getitem__)
    result = run("ask", "--batch", "-", stdin='{"question": "crash"}\n{"question": "hi"}')
    assert result.rows[0] == {"id": 1, "error": "Line 1 failed with KeyError."}
    assert (result.rows[1]["answer"], result.code) == ("Hello.", 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ask"], "Give a question"),
        (["ask", "--batch", "absent.jsonl"], "Cannot read absent.jsonl"),
        (["explain", "nothing"], "No answer has the id nothing"),
    ],
)
def test_a_failure_is_one_line_on_stderr(run, arguments, message):
    result = run(*arguments)
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
    assert message in result.err


def test_chat_syncs_follows_up_and_survives_a_bad_question(run, workdir):
    (workdir / "docs").mkdir()
    (workdir / "docs" / "hotels.md").write_text(
        "# Hotels\n\n## Lisbon\n\nThe Lisbon hotel cap is 140 euros a night.\n\n"
        "## Oslo\n\nThe Oslo hotel cap is 210 euros a night.\n"
    )
    os.environ.update(CITEWELL_HOME="home", CITEWELL_DOCS="docs")
    said = ["/explain", "x " * 50_000, "What is the Lisbon hotel cap?", "And Oslo?", "/explain"]
    result = run("chat", stdin="\n".join(said))
    assert result.code == 0
    assert "nothing to explain yet" in result.err
    assert result.words.index("140 euros") < result.words.index("210 euros")
    assert "Read as" in result.words


def test_help_imports_no_heavy_library():
    code = "import sys; from bot.cli.main import build_app; build_app(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"torch", "numpy", "onnxruntime", "sqlalchemy", "slack_bolt", "openai", "core.settings"}
    assert "bot.cli.ask" in loaded
    assert heavy.isdisjoint(loaded)
