"""The `citewell` command. Its modules import the heavy parts only once a command runs."""

import importlib.util
import io
import sys

import typer

from bot.cli.console import warn
from core.errors import CitewellError


def build_app() -> typer.Typer:
    app = typer.Typer(
        name="citewell",
        help="Answers from your team's documents, with evidence, or refuses.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in ("serve", "chat", "ask", "sync", "read", "check", "evaluate"):
        if importlib.util.find_spec(f"bot.cli.{name}"):
            importlib.import_module(f"bot.cli.{name}").register(app)
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A quote may not fit the terminal's encoding.
    try:
        build_app()()
    except CitewellError as error:
        warn(str(error), style="red")
        sys.exit(1)
