"""The terminal's two streams. Text printed here never acts as markup or as an escape sequence."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from rich.console import Console, Group, RenderableType
from rich.text import Text

from bot.printable import printable

_T = TypeVar("_T")

_WIDEST = 110  # Longer lines are hard to read.
_UNWRAPPED = 100_000

out = Console(markup=False, emoji=False, highlight=False)  # Results.
err = Console(markup=False, emoji=False, highlight=False, stderr=True)  # Progress and errors.


def show(*parts: RenderableType) -> None:
    """Wraps for a terminal. A pipe or a file gets whole lines, so that grep finds a sentence."""
    width = min(out.width, _WIDEST) if out.is_terminal else _UNWRAPPED
    for segments in out.render_lines(Group(*parts), out.options.update_width(width), pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        out.print(line, soft_wrap=True)


def warn(message: str, style: str = "yellow") -> None:
    """Prints one unwrapped line to stderr."""
    err.print(printable(message), style=style, soft_wrap=True)


def tracked(items: Sequence[_T], label: str) -> Iterable[_T]:
    """Yields the items, and shows their progress if stderr is a terminal."""
    from rich.progress import track

    return track(items, label, console=err, transient=True, disable=not err.is_terminal)


def print_json(value: Any) -> None:
    """Prints one line of ASCII JSON and flushes it, so that a pipe sees each result at once."""
    print(json.dumps(value, default=str), flush=True)
