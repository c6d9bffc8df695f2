"""`citewell pages`."""

from dataclasses import asdict
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.console import out, print_json, warn
from bot.cli.context import open_citewell
from bot.cli.sync import counted, say, state_name

if TYPE_CHECKING:
    from core.settings.sources import SourceConfig
    from core.store.inventory import InventoryItem


def register(app: typer.Typer) -> None:
    app.command()(pages)


def pages(
    pattern: Annotated[
        str, typer.Argument(help="Part of a path, or a pattern such as 'hr/*.pdf'.")
    ] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List every file and page that the last sync saw, and why any is not searched."""
    from core.store.inventory import inventory

    with open_citewell() as app:
        listed = [
            (source, item)
            for source in app.sources
            for item in inventory(app.database, app.policy, source.name)
            if _matches(pattern, item)
        ]
    if as_json:
        print_json([asdict(item) | {"audience": _audience(source)} for source, item in listed])
        return
    for source, item in listed:
        _show(source, item)
    if not listed:
        matching = f" that matches {pattern}" if pattern else ""
        warn(f"No sync has seen a page{matching}. If it is new, run `citewell sync`.")


def _matches(pattern: str, item: "InventoryItem") -> bool:
    """A folder that is left out whole also stands for the files in it."""
    from core.access.selection import fold

    wanted, path = fold(pattern).replace("\\", "/").removeprefix("./"), fold(item.path)
    is_around = path.endswith("/") and wanted.startswith(path)
    return is_around or wanted in path or any(fnmatchcase(path, p + wanted) for p in ("", "*/"))


def _audience(source: "SourceConfig") -> list[str]:
    return [*source.channels, *source.groups] or ["open"]


def _show(source: "SourceConfig", item: "InventoryItem") -> None:
    facts = state_name(item.state)
    if item.passages:
        audience = "open" if source.is_open else f"for {', '.join(_audience(source))}"
        facts += f", {counted(item.passages, 'passage')}, {item.date or 'undated'}, {audience}"
    line = f"{item.source}: {item.path}: {facts}. {item.reason}"
    say(out, line.rstrip(), "yellow" if item.reason else None)
    for left_out in item.left_out:
        say(out, f"  Left out: {left_out}")
