"""Works through the queue, several requests at a time, and keeps their leases alive."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from bot.slack.api import cause
from bot.slack.delivery.queue import LEASE_S, RequestQueue
from bot.slack.delivery.requests import Request
from core.errors import OutageError

log = logging.getLogger(__name__)

_WORKERS = 8
_POLL_S = 1.0  # For what no listener here announces: retries, and another replica's leftovers.
_GIVE_UP_S = 24 * 3600


class Workers:
    def __init__(self, queue: RequestQueue, respond: Callable[[Request], None]) -> None:
        self._queue = queue
        self._respond = respond
        self._held: dict[int, Request] = {}
        self._wake = threading.Event()
        self._stopping = False
        self._renewed_at = 0.0
        self._dispatcher = threading.Thread(target=self._dispatch, name="dispatcher", daemon=True)

    def start(self) -> None:
        self._dispatcher.start()

    def submit(self, request: Request) -> None:
        self._queue.add(request)
        self._wake.set()

    def stop(self, grace_s: float) -> None:
        """Starts nothing more, and waits for what is under way. The rest stays queued."""
        self._stopping = True
        self._wake.set()
        self._dispatcher.join(grace_s)

    def _dispatch(self) -> None:
        while self._held or not self._stopping:
            try:
                self._renew_leases()
                self._start_what_is_due()
            except OutageError as error:
                log.error("Cannot read the queue: %s", error)
                time.sleep(_POLL_S)
            self._wake.wait(_POLL_S)
            self._wake.clear()

    def _renew_leases(self) -> None:
        held = list(self._held.values())
        if held and time.monotonic() > self._renewed_at + LEASE_S / 5:
            self._queue.renew(held)
            self._renewed_at = time.monotonic()

    def _start_what_is_due(self) -> None:
        for _ in range(_WORKERS - len(self._held)):
            if self._stopping or not (request := self._queue.claim(list(self._held))):
                return
            self._held[request.id] = request
            threading.Thread(target=self._work, args=(request,), daemon=True).start()

    def _work(self, request: Request) -> None:
        try:
            self._respond(request)
        except Exception as error:
            with suppress(OutageError):  # Then its lease expires, to the same effect.
                self._put_back(request, error)
        finally:
            del self._held[request.id]
            self._wake.set()

    def _put_back(self, request: Request, error: Exception) -> None:
        age_s = time.time() - request.received_at
        if age_s > _GIVE_UP_S:
            log.error("Gave up on request %d after a day (%s).", request.id, cause(error))
            self._queue.finish(request)
            return
        delay_s = min(max(age_s / 4, 3), 300)
        log.warning("Request %d goes again in %.0f s (%s).", request.id, delay_s, cause(error))
        self._queue.retry(request, delay_s)
