"""`citewell doctor`."""

import logging
from dataclasses import asdict
from functools import partial
from typing import Annotated

import typer
from rich.text import Text

from bot.cli.console import out, print_json
from bot.cli.context import open_citewell
from bot.printable import printable

_STYLES = {"ok": "green", "warning": "yellow", "failed": "red", "skipped": "dim"}


def register(app: typer.Typer) -> None:
    app.command()(doctor)


def doctor(
    post: Annotated[
        str | None,
        typer.Option(metavar="CHANNEL", help="Also post a real reply there, to see how it looks."),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print a JSON line for each check.")] = False,
) -> None:
    """Check every part, and name the cure for each fault.

    Tries the database, the models, the index, the sources, the LLM, and Slack's tokens and
    scopes. Exits 1 if a check failed.
    """
    from bot.operations.doctor import examine
    from bot.operations.logs import start_logging
    from bot.slack.doctor import examine_slack

    failed = False
    with open_citewell() as app:
        start_logging(app.settings)
        logging.disable(logging.WARNING)  # The findings say the same, with the cure.
        for finding in examine(app, partial(examine_slack, app, post)):
            failed |= finding.state == "failed"
            if json:
                print_json(asdict(finding))
                continue
            state = (f"{finding.state:8}", _STYLES[finding.state])
            detail = printable(f"{finding.check}: {finding.detail}")
            out.print(Text.assemble(state, detail), soft_wrap=True)
    if failed:
        raise typer.Exit(1)
