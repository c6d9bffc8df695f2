"""`citewell calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.console import show, tracked
from bot.cli.context import open_citewell, warn_if_unsynced


def register(app: typer.Typer) -> None:
    app.command()(calibrate)


def calibrate(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="Your own questions, as for `citewell eval`."),
    ] = None,
) -> None:
    """Refit the scores for the models in use, so that 0.50 is still the place to cut.

    Uses the built-in questions, and yours against what is synced. It takes several minutes on
    two cores. Delete the file that it writes to go back to the shipped calibration.
    """
    from bot.cli.render import text
    from bot.evaluation.fitting import calibrate as fitting
    from bot.evaluation.scoring import LabelledQuestion
    from core.store.home import prepare_home

    questions = fitting.read_all(file, LabelledQuestion) if file else []
    with open_citewell() as app:
        prepare_home(app.settings.home)
        if questions:
            warn_if_unsynced(app)
        fitting.calibrate(app, questions, tracked).write(app.calibration_file)
    show(text(f"Wrote {app.calibration_file}. A running bot takes it up when it is restarted."))
