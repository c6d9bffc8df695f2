"""`citewell eval`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.ask import Json
from bot.cli.console import print_json, show, tracked, warn
from bot.cli.context import open_citewell, warn_if_unsynced
from core.errors import InputError

if TYPE_CHECKING:
    from bot.evaluation.scoring import LabelledQuestion, ScoredQuestion
    from bot.jsonl import Row
    from bot.root import Citewell


def register(app: typer.Typer) -> None:
    app.command("eval")(evaluate)


def evaluate(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help='JSON lines, each with "question" and "answers".'),
    ],
    json: Json = False,
    votes: Annotated[
        bool, typer.Option("--votes", help="Let the votes in Slack weigh in the suggestion.")
    ] = False,
) -> None:
    """Score your own questions against what is synced.

    Shows the misses, each route and rung, and what other thresholds would give. The questions
    stay out of the audit trail. A bad line is named and skipped, and the exit status is then 1.
    """
    from bot.cli.evaluation_report import report
    from bot.evaluation.scoring import LabelledQuestion
    from bot.evaluation.summary import summarize
    from bot.jsonl import read_rows
    from bot.slack.trail import Trail

    rows = list(read_rows(file, LabelledQuestion))
    for row in rows:
        if row.error:
            warn(row.error)
    with open_citewell() as app:
        warn_if_unsynced(app)
        results = list(_score_rows(app, rows))
        voted = (
            [record for record in Trail(app.database).records() if record.votes] if votes else []
        )
    if not results:
        raise InputError(f"{file} holds no question that could be scored. See docs/eval.md.")
    summary = summarize(results, app.settings.threshold, voted)
    if votes and not summary.votes_by_threshold:
        warn("No answer has been voted on yet, so the suggestion rests on the file alone.")
    if json:
        print_json(asdict(summary))
    else:
        show(report(summary))
    if len(results) < len(rows):
        warn(f"Skipped {len(rows) - len(results)} of {len(rows)} lines, named above.")
        raise typer.Exit(1)


def _score_rows(
    app: "Citewell", rows: Sequence["Row[LabelledQuestion]"]
) -> Iterator["ScoredQuestion"]:
    from bot.evaluation.scoring import score_question
    from bot.evaluation.summary import THRESHOLDS

    thresholds = sorted({*THRESHOLDS, app.settings.threshold})
    for row in tracked(rows, "Asking"):
        try:
            if row.value:
                yield score_question(app.engine, app.source_names, row.id, row.value, thresholds)
        except InputError as error:
            warn(f"Line {row.line}: {error}")
