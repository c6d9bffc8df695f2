"""`python -m benchmarks`, on the real `citewell serve` and a kept run of the rival."""

import json
from pathlib import Path

import pytest

from benchmarks import deployment, tables
from benchmarks.citewell_run import CitewellRun
from benchmarks.command import main
from benchmarks.rival import RivalRun

ROOT = Path(__file__).parents[2]
TINY = ROOT / "benchmarks/sets/warm-up"


def reply(seconds, rung="SELF_RAG", refused=False):
    return {"seconds": seconds, "refused": refused, "explanation": {"strategy": rung}}


def test_prints_the_tables_and_touches_no_real_database(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(deployment, "_CALM_S", 1)
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{tmp_path}/real.db")
    monkeypatch.setenv("CITEWELL_HOME", str(tmp_path / "real-home"))
    monkeypatch.setenv("CITEWELL_THRESHOLD", "0.51")
    folder = tmp_path / "runs/warm-up"
    folder.mkdir(parents=True)
    refusals = [reply(4, None, True) | {"id": id} for id in ("plain", "follow-up", "near-miss")]
    (folder / "haystack-run.json").write_text(json.dumps({"indexing_s": 50, "replies": refusals}))

    main([str(tmp_path), str(TINY), "--limit", "2", "--rival", "last"])

    printed = capsys.readouterr().out
    assert printed.startswith("warm-up: 1 documents (0 unread) and 2 questions")
    assert "| Haystack | 0.0 | none | 0.0 | 0.0 | none |" in printed
    assert "| 3 × Haystack's median of 4.00 s |" in printed
    plain, follow_up = map(json.loads, (folder / "citewell.jsonl").read_text().splitlines())
    assert "200 euros" in plain["answer"]
    assert (follow_up["id"], plain["explanation"]["threshold"]) == ("follow-up", 0.51)
    assert list(tmp_path.glob("real*")) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([ROOT / "core"], "is not a set"), ([TINY, "--rival", "last"], "keeps no run of the rival")],
)
def test_says_what_is_missing_before_it_measures(tmp_path, arguments, message):
    with pytest.raises(SystemExit, match=message):
        main([str(tmp_path), *map(str, arguments)])
    assert list(tmp_path.iterdir()) == []


def test_holds_each_timing_to_its_goal():
    replies = [reply(0.5), reply(1, refused=True), reply(3, "ADAPTIVE_RAG"), reply(3, refused=True)]
    ours = CitewellRun(None, None, 21, 1, 0, replies, replies, peak_memory_mb=1500)
    figures = tables.speed_figures(ours, RivalRun(indexing_s=100, replies=[reply(2)]))
    assert [(figure.measured, figure.is_met) for figure in figures] == [
        ("0.50 s (0.25 ×)", True),
        ("2.00 s (1.00 ×)", True),
        ("3.00 s (1.50 ×)", True),
        ("21 s (0.21 ×)", False),
        ("1,500 MB", True),
    ]
    assert [figure.is_met for figure in tables.speed_figures(ours, None)] == [None] * 4 + [True]


@pytest.mark.parametrize(
    ("settings", "limit_mb"),
    [
        ({"FIRST_RUNG_ONLY": "false"}, 2000),
        ({"FIRST_RUNG_ONLY": "true"}, 1000),
        ({"LLM_MODEL": "small"}, 1000),
        ({"LLM_MODEL": "small", "WRITER": "extractive"}, 2000),
    ],
)
def test_the_memory_goal_follows_the_settings(monkeypatch, settings, limit_mb):
    for name, value in settings.items():
        monkeypatch.setenv(f"CITEWELL_{name}", value)
    assert tables.memory_limit_mb() == limit_mb
