"""Opens the composition root for a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bot.root import Citewell


@contextmanager
def open_citewell() -> Iterator["Citewell"]:
    from bot.config import load_settings
    from bot.root import Citewell

    with Citewell(load_settings()) as app:
        yield app
