"""`citewell check`: does a context back an answer?"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.console import print_json
from bot.cli.context import open_citewell


def register(app: typer.Typer) -> None:
    app.command()(check)


def check(
    file: Annotated[
        Path,
        typer.Argument(help='JSON lines of {"id", "question", "context", "answer"}; - for stdin.'),
    ],
) -> None:
    """Check each claim of an answer against its context."""
    from bot.jsonl import read_rows
    from core.check.claims.checker import least_support
    from core.check.claims.pairs import Pair

    failed = False
    with open_citewell() as app:
        for row in read_rows(file, Pair):
            if row.value is None:
                failed = True
                print_json({"id": row.id, "error": row.error})
                continue
            findings = app.checker.check(*row.value.parts(), app.settings.threshold)
            claims = [asdict(each.claim) | {"fault": each.fault} for each in findings]
            print_json({"id": row.id, "support": least_support(findings), "claims": claims})
    raise typer.Exit(int(failed))
