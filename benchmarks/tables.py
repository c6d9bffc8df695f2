"""Sets the measured figures beside the rival's and beside their goals, as Markdown tables."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np
from pydantic import TypeAdapter

from benchmarks.citewell_run import CitewellRun
from benchmarks.records import Record
from benchmarks.rival import RivalRun
from benchmarks.scoring import Score, rung_of
from core.types import Strategy

_MET = {True: "yes", False: "**no**", None: ""}


@dataclass(frozen=True)
class Figure:
    what: str
    measured: str
    goal: str = ""
    is_met: bool | None = None


def at_most(what: str, value: float, limit: float, unit: str = "s") -> Figure:
    return Figure(what, quantity(value, unit), f"{limit:,g} {unit}", value <= limit)


def against(
    what: str, value: float, factor: float, name: str, baseline: float | None, unit: str = "s"
) -> Figure:
    """The goal is `factor` times the baseline, which is None when it was not measured."""
    goal = f"{factor:g} × {name}"
    if baseline is None:
        return Figure(what, quantity(value, unit), goal)
    measured = f"{quantity(value, unit)} ({value / baseline:.2f} ×)"
    goal += f" of {quantity(baseline, unit)}"
    return Figure(what, measured, goal, value <= factor * baseline)


def quantity(value: float, unit: str) -> str:
    return f"{value:,.{2 if value < 10 else 0}f} {unit}"


def median_s(replies: Iterable[Record]) -> float:
    return float(median(reply["seconds"] for reply in replies))


def memory_limit_mb() -> int:
    """The large local judge is not loaded on the first rung alone, or beside a language model."""
    first_rung_only = os.environ.get("CITEWELL_FIRST_RUNG_ONLY") or False
    writer = os.environ.get("CITEWELL_WRITER") or "llm"
    has_model = writer == "llm" and bool(os.environ.get("CITEWELL_LLM_MODEL"))
    return 1000 if has_model or TypeAdapter(bool).validate_python(first_rung_only) else 2000


def speed_figures(ours: CitewellRun, rival: RivalRun | None) -> list[Figure]:
    def answer_time(what: str, seconds: float, factor: float) -> Figure:
        baseline = median_s(rival.replies) if rival else None
        return against(what, seconds, factor, "Haystack's median", baseline)

    replies = ours.timed_replies
    first_rung = [r for r in replies if not r["refused"] and rung_of(r) == Strategy.SELF_RAG]
    what = f"Median answer from the first rung ({len(first_rung):,} answers)"
    slow_s = float(np.percentile([reply["seconds"] for reply in replies], 95))
    indexing_s = rival.indexing_s if rival else None
    return [
        answer_time(what, median_s(first_rung), 1 / 4) if first_rung else Figure(what, "none"),
        answer_time("Median of all questions", median_s(replies), 1),
        answer_time("95th percentile", slow_s, 3),
        against("First sync", ours.sync_s, 1 / 5, "Haystack's indexing", indexing_s),
        at_most("Peak memory of `serve`", ours.peak_memory_mb, memory_limit_mb(), "MB"),
    ]


def quality_table(scores: dict[str, Score]) -> str:
    rows = [
        [name, *map(_share, (s.right, s.refused, s.wrong, s.reached, s.bold_on_gold))]
        for name, s in scores.items()
    ]
    return _table(["Percent", "Right", "Refused", "Wrong", "Reached", "Bold on the answer"], rows)


def rung_table(score: Score) -> str:
    rows = [[name, str(rung.answers), str(rung.right)] for name, rung in score.rungs.items()]
    return _table(["Rung", "Answers", "Right"], rows)


def goal_table(figures: Iterable[Figure]) -> str:
    rows = [[each.what, each.measured, each.goal, _MET[each.is_met]] for each in figures]
    return _table(["What", "Measured", "Goal", "Met"], rows)


def _share(percent: float | None) -> str:
    return "none" if percent is None else f"{percent:.1f}"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
