"""Refits the shipped calibration from a fresh start, and scores each set held out from the fit.

    python -m benchmarks.fit WORK SET_FOLDER...

The built-in sets always take part. Sets that share their documents are held out together.
WORK keeps a synced home for each set, and its held-out replies as NAME.jsonl.
"""

import argparse
import json
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

from benchmarks.records import SetQuestion, read_records
from benchmarks.scoring import score
from bot.evaluation.fitting.answers import Sets, fit_reading, fit_search
from bot.evaluation.fitting.calibrate import (
    built_in_sets,
    fit_built_in_claims,
    open_set,
    read_sets,
)
from bot.report import as_json
from core.calibration import SHIPPED, Calibration
from core.models.local import Models
from core.settings import Settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    folders, models = [*options.sets, *built_in_sets()], Models(Settings())
    with ExitStack() as opened:
        labelled = {
            f.name: opened.enter_context(open_set(f, options.work, models)) for f in folders
        }
        sets, _ = read_sets(labelled, models, _untracked)
        start = models.calibration.model_copy(
            update={"claims": fit_built_in_claims(models, _untracked)}
        )
        _fitted(sets, start).write(SHIPPED)
        held_out = {}
        for folder in folders:
            others = {f.name: sets[f.name] for f in folders if not _share_documents(f, folder)}
            held_out[folder] = _fitted(others, start)
    for folder, calibration in held_out.items():
        _score(folder, options.work, models.recalibrated(calibration))


def _fitted(sets: Sets, start: Calibration) -> Calibration:
    searched = start.model_copy(update={"search": fit_search(sets)})
    return fit_reading(sets, searched, with_probes=True)


def _score(folder: Path, work: Path, models: Models) -> None:
    records = read_records(folder / "questions.jsonl", SetQuestion)
    with open_set(folder, work, models) as (app, questions):
        outcomes = [app.engine.ask(q.asked_of(app.source_names), record=False) for q in questions]
    replies = [as_json(o) | {"id": r["id"]} for o, r in zip(outcomes, records, strict=True)]
    lines = (json.dumps(reply, default=str) + "\n" for reply in replies)
    (work / f"{folder.name}.jsonl").write_text("".join(lines), "utf-8")
    print(folder.name, json.dumps(asdict(score(records, replies))), flush=True)


def _share_documents(one: Path, other: Path) -> bool:
    return (one / "docs").samefile(other / "docs")


def _untracked(items: Sequence[Any], _: str) -> Iterable[Any]:
    return items


if __name__ == "__main__":
    main()
