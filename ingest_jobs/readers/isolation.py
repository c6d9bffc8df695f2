"""Runs a parser in a worker process, so that a hang or a crash costs one file alone."""

import atexit
import faulthandler
import logging
import os
import queue
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

from core.errors import UnreadableError
from ingest_jobs.readers import limits

T = TypeVar("T")

_IDLE_S = 30  # After this long a worker exits, and gives its memory back.
# Each caller takes a pool of one worker for itself: a worker's death fails its whole pool.
_idle_pools: queue.LifoQueue[Any] = queue.LifoQueue()
_deadline_s: float | None = None  # Set only inside a worker.


def run(parse: Callable[..., T], *arguments: object) -> T:
    """Raises UnreadableError if the worker hangs or dies. Safe to call from several threads."""
    from loky import BrokenProcessPool

    for _ in range(2):  # Once more, since a worker can be killed through no fault of the file.
        started = time.monotonic()
        try:
            return _run_once(parse, arguments)
        except BrokenProcessPool as error:
            if time.monotonic() - started >= limits.MAX_SECONDS:
                raise UnreadableError(
                    f"Reading it took longer than the limit of {limits.MAX_SECONDS} seconds. "
                    "Save it again from the program that made it, or split it."
                ) from error
    raise UnreadableError("It crashed the reader. Save it again from the program that made it.")


def restart_clock(extra_s: float = 0) -> None:
    """Give the running parser its full time again, after a slow but bounded step such as OCR."""
    if _deadline_s is not None:
        # The watchdog is a C thread of the worker, so it also ends a loop inside a C library,
        # and a worker whose parent was killed.
        faulthandler.dump_traceback_later(_deadline_s + extra_s, exit=True, file=2)


def _run_once(parse: Callable[..., T], arguments: tuple[object, ...]) -> T:
    pool = _take_pool()
    try:
        result: T = pool.submit(_watched, limits.MAX_SECONDS, parse, arguments).result()
    except UnreadableError:
        _idle_pools.put(pool)
        raise
    except BaseException:
        atexit.unregister(pool.shutdown)
        pool.shutdown(kill_workers=True)
        raise
    _idle_pools.put(pool)
    return result


def _take_pool() -> Any:
    from loky import ProcessPoolExecutor

    try:
        return _idle_pools.get_nowait()
    except queue.Empty:
        one_thread = {"OPENBLAS_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1"}
        pool = ProcessPoolExecutor(1, timeout=_IDLE_S, initializer=_prepare, env=one_thread)
        atexit.register(pool.shutdown)
        return pool


def _prepare() -> None:
    """Cap the worker's memory, and keep parsers' complaints out of the operator's terminal."""
    if sys.platform == "linux":
        import resource

        _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        if ceiling == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (limits.MAX_MEMORY_BYTES, ceiling))
    warnings.simplefilter("ignore")
    logging.disable()
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)


def _watched(deadline_s: float, parse: Callable[..., T], arguments: tuple[object, ...]) -> T:
    global _deadline_s
    _deadline_s = deadline_s
    restart_clock()
    try:
        return parse(*arguments)
    finally:
        faulthandler.cancel_dump_traceback_later()
