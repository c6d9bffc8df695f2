"""Says once when the disk is nearly full, and once when it has room again."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bot.root import Citewell
from core.store.disk import DiskFullError, require_room

log = logging.getLogger(__name__)

_POLL_S = 2.0
_RECOVERED_BYTES = 4 * 2**20  # Beyond the reserve, so that a disk at the edge is announced once.
_NEARLY_FULL = (
    "Citewell's disk is nearly full, so it has stopped syncing. It stops answering if the disk "
    "fills. Free some space; `citewell doctor` says where."
)
_RECOVERED = "Citewell's disk has room again."


def require_disk(app: Citewell, needed_bytes: int = 0) -> None:
    """Raises DiskFullError if the disk of SQLite or of the embedded index is nearly full."""
    app.database.require_room(needed_bytes)
    if not app.settings.qdrant_url:
        require_room(app.settings.home.expanduser().absolute(), needed_bytes)


@contextmanager
def watching_disk(app: Citewell, alert: Callable[[str], None]) -> Iterator[None]:
    """`alert` must not need the database, which may be on that disk."""
    stop = threading.Event()

    def watch() -> None:
        was_full = False
        while not stop.wait(_POLL_S):
            try:
                require_disk(app, _RECOVERED_BYTES if was_full else 0)
            except DiskFullError as error:
                if not was_full:
                    log.error("%s", error)
                    alert(_NEARLY_FULL)
                was_full = True
            else:
                if was_full:
                    log.info(_RECOVERED)
                    alert(_RECOVERED)
                was_full = False

    threading.Thread(target=watch, name="disk", daemon=True).start()
    try:
        yield
    finally:
        stop.set()
