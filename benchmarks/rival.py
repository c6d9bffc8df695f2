"""Runs Haystack in an environment of its own, so that its libraries never meet Citewell's."""

import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.processes import BenchmarkError, announce, run_program
from benchmarks.question_set import QuestionSet
from benchmarks.records import Record, write_records

_REQUIREMENTS = Path(__file__).with_name("rival-requirements.txt")
_PIPELINE = Path(__file__).with_name("rival_pipeline.py")
_RESULT = "haystack-run.json"


@dataclass(frozen=True)
class RivalRun:
    indexing_s: float
    replies: list[Record]


def prepare_environment(folder: Path) -> Path:
    """Returns the environment's Python. A folder that exists is used as it is."""
    python = folder / "bin/python"
    if folder.exists():
        return python
    announce(f"Installing Haystack into {folder}")
    try:
        run_program(sys.executable, "-m", "venv", folder)
        run_program(python, "-I", "-m", "pip", "install", "--no-compile", "-r", _REQUIREMENTS)
    except BaseException:  # Ctrl-C too, or the next run would take half an environment for whole.
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return python


def run_rival(python: Path, asked: QuestionSet, folder: Path) -> RivalRun:
    """Indexes the set's documents, asks its questions, and keeps the result in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    write_records(questions := folder / "asked.jsonl", asked.questions)
    private = os.environ | {"HAYSTACK_TELEMETRY_ENABLED": "False"}
    printed = run_program(python, "-I", _PIPELINE, asked.docs, questions, environment=private)
    (folder / _RESULT).write_text(printed)
    run = last_rival_run(asked, folder)
    write_records(folder / "haystack.jsonl", run.replies)
    return run


def last_rival_run(asked: QuestionSet, folder: Path) -> RivalRun:
    """Returns the result that `folder` keeps, cut down to the questions of `asked`."""
    try:
        result = json.loads((folder / _RESULT).read_text())
        replies = {reply["id"]: reply for reply in result["replies"]}
        return RivalRun(result["indexing_s"], [replies[each["id"]] for each in asked.questions])
    except (FileNotFoundError, KeyError) as error:
        raise BenchmarkError(
            f"{folder} keeps no run of the rival on all of these questions. Use --rival run."
        ) from error
