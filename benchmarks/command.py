"""Measures Citewell beside Haystack on a set, and prints the quality and speed tables."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks import tables
from benchmarks.citewell_run import CitewellRun, run_citewell, warm_models
from benchmarks.extras import EXTRAS
from benchmarks.handbook import build_handbook
from benchmarks.processes import announce
from benchmarks.question_set import QuestionSet
from benchmarks.rival import RivalRun, last_rival_run, prepare_environment, run_rival
from benchmarks.scoring import score
from bot.config_faults import PREFIX
from core.errors import CitewellError
from core.models.network import core_count

_WARM_UP_SET = Path(__file__).parent / "sets/warm-up"


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    try:
        ours, rival = _measure(options)
        print(_report(ours, rival, is_one_run=options.rival != "last"), flush=True)
        for name, measure in EXTRAS.items():
            if name in options.also:
                announce(f"Measuring {name}")
                print(f"\n{tables.goal_table(measure(ours))}", flush=True)
    except (CitewellError, OSError) as error:
        sys.exit(str(error))


def _measure(options: argparse.Namespace) -> tuple[CitewellRun, RivalRun | None]:
    """Both sides answer a tiny set first, so that a fault shows before the long wait."""
    work = options.work.resolve()
    asked = QuestionSet.read(options.set or build_handbook(work / "handbook"), options.limit)
    folder = work / "runs" / asked.name
    rival = last_rival_run(asked, folder) if options.rival == "last" else None
    tiny, scratch = QuestionSet.read(_WARM_UP_SET), work / "warm-up"
    announce("Preparing the models")
    warm_models(tiny, scratch)
    if options.rival == "run":
        python = prepare_environment(options.rival_env or work / "rival-env")
        run_rival(python, tiny, scratch)
        announce("Measuring Haystack")
        rival = run_rival(python, asked, folder)
    announce("Measuring Citewell")
    return run_citewell(asked, folder), rival


def _report(ours: CitewellRun, rival: RivalRun | None, is_one_run: bool) -> str:
    questions = ours.asked.questions
    scores = {"Citewell": score(questions, ours.scored_replies)}
    if rival:
        scores["Haystack"] = score(questions, rival.replies)
    settings = sorted(name for name in os.environ if name.startswith(PREFIX))
    summary = (
        f"{ours.asked.name}: {ours.documents:,} documents ({ours.unread:,} unread) and "
        f"{len(questions):,} questions, on {core_count()} cores. "
        f"Settings given: {', '.join(settings) or 'none'}."
    )
    if not is_one_run:
        summary += " Haystack's figures are from an earlier run."
    parts = [
        summary,
        tables.quality_table(scores),
        tables.rung_table(scores["Citewell"]),
        tables.goal_table(tables.speed_figures(ours, rival)),
    ]
    return "\n\n".join(parts)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("work", type=Path, metavar="WORK", help="a folder for what is fetched, synced and replied")
    add(
        "set",
        type=Path,
        nargs="?",
        metavar="SET_FOLDER",
        help="holds docs/ and questions.jsonl (default: fetch the handbook set)",
    )
    add("--limit", type=_positive, metavar="N", help="ask only the first N questions")
    add(
        "--rival",
        choices=("run", "last", "none"),
        default="run",
        help="run Haystack (the default), reuse its last run on this set, or leave it out",
    )
    add(
        "--rival-env",
        type=Path,
        metavar="FOLDER",
        help="Haystack's environment, created if it is missing (default: WORK/rival-env)",
    )
    add("--also", nargs="+", choices=EXTRAS, default=(), help="further measurements of Citewell")
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number, from 1")
    return int(text)
