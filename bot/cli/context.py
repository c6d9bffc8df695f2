"""Opens the composition root for a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from bot.cli.console import warn
from core.errors import OutageError

if TYPE_CHECKING:
    from bot.root import Citewell


@contextmanager
def open_citewell() -> Iterator["Citewell"]:
    from bot.config import load_settings
    from bot.root import Citewell

    try:
        with Citewell(load_settings()) as app:
            yield app
    except OSError as error:
        if not error.filename:
            raise
        raise OutageError(
            f"Cannot use {error.filename}: {error.strerror}. Check its owner and its disk."
        ) from error


def warn_if_unsynced(app: "Citewell") -> None:
    """Without this, a forgotten sync would look like documents that hold no answer."""
    if app.library.syncing(app.source_names):
        for status in app.syncer().status():
            if not (status.last_success or status.running):
                warn(f"The source {status.source} has never been synced. Run `citewell sync`.")
