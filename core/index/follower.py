"""Keeps an index level with SQL, without making a search wait long for it."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import sqlalchemy as sa

from core.errors import OutageError
from core.index.base import Index, Point, Sparse
from core.store.batches import batches
from core.store.changes import backlog_since, latest_mark
from core.store.database import Database
from core.store.disk import DiskFullError
from core.store.tables import chunks, documents, vectors
from core.store.vectors import unpack_vector
from core.text.keywords import unpack_keywords

log = logging.getLogger(__name__)

QUIET_S = 15.0  # With no change for this long, the index may do its heavier upkeep.
_POLL_S = 1.0
_BATCH = 250  # Edge holds the GIL while it writes these: milliseconds.
_SHORT_BACKLOG = 2000  # A search waits for this many chunks, a fraction of a second, but no more.
_LONGEST_WAIT_S = 3.0


def catch_up(
    database: Database, index: Index, model: str, going_on: Callable[[int], bool] = lambda _: True
) -> str | None:
    """Apply what the index lacks and return its new mark, or None if that was not finished.

    `going_on` is told how many chunks are left before each batch, and may call a halt.
    """
    with database.connect() as connection:
        latest = latest_mark(connection)
    if index.mark() == latest:
        return latest
    with index.writing() as won:
        if not won:
            return None
        with database.connect() as connection:
            backlog = backlog_since(connection, index.mark())
        if backlog.from_scratch:
            index.clear()
        for number, ids in enumerate(batches(backlog.chunk_ids, _BATCH)):
            if not going_on(len(backlog.chunk_ids) - number * _BATCH):
                return None
            points = _load_points(database, ids, model)
            index.write(points, removed=list(set(ids) - {point.id for point in points}))
        index.set_mark(backlog.mark)
        return backlog.mark


def _load_points(database: Database, ids: Sequence[int], model: str) -> list[Point]:
    embedded = sa.and_(vectors.c.digest == chunks.c.digest, vectors.c.model == model)
    query = (
        sa.select(chunks.c.id, documents.c.source, chunks.c.keywords, vectors.c.vector)
        .select_from(chunks.join(documents).outerjoin(vectors, embedded))
        .where(chunks.c.id.in_(ids))
    )
    with database.connect() as connection:
        rows = connection.execute(query).all()
    points = []
    for id, source, keywords, vector in rows:
        pairs = unpack_keywords(keywords)
        sparse = Sparse(pairs["term"].tolist(), pairs["weight"].tolist())
        points.append(Point(id, source, sparse, vector and unpack_vector(vector)))
    return points


class Follower:
    """Catches the index up before it returns, and from then on in a thread of its own."""

    def __init__(self, database: Database, index: Index, model: str) -> None:
        self._database = database
        self._index = index
        self._model = model
        while (mark := catch_up(database, index, model)) is None:
            time.sleep(0.2)  # Another replica is writing to the shared index.
        self._mark = mark
        self._changed_at = time.monotonic()
        self._progress = threading.Condition()
        self._rounds_begun = self._rounds_done = 0
        self._wake = threading.Event()
        self._stopping = False
        self._failure: OutageError | None = None
        self._far_behind = False
        self._thread = threading.Thread(target=self._follow, name="index", daemon=True)
        self._thread.start()

    def wait_until_level(self) -> bool:
        """Wait for the changes made so far, unless they are many. Return whether they are in.

        Raises OutageError if they cannot be written, since a search would then miss them.
        """
        with self._database.connect() as connection:
            if latest_mark(connection) == self._mark and not self._far_behind:
                return True
        with self._progress:
            wanted = self._rounds_begun + 1
            self._wake.set()
            self._progress.wait_for(
                lambda: self._rounds_done >= wanted or self._far_behind, _LONGEST_WAIT_S
            )
            if self._failure:
                raise OutageError(str(self._failure))
            return self._rounds_done >= wanted and not self._far_behind

    def stop(self) -> None:
        self._stopping = True
        self._wake.set()
        self._thread.join()

    def _follow(self) -> None:
        while not self._stopping:
            self._wake.wait(_POLL_S)
            with self._progress:
                self._wake.clear()
                self._rounds_begun += 1
            failure = self._attempt(self._round)
            with self._progress:
                self._failure = failure
                self._rounds_done += 1
                self._progress.notify_all()
            if not (failure or self._stopping):
                self._attempt(self._tend)

    def _tend(self) -> None:
        with suppress(DiskFullError):
            self._index.tend(quiet=time.monotonic() - self._changed_at > QUIET_S)

    def _round(self) -> None:
        try:
            mark = catch_up(self._database, self._index, self._model, self._going_on)
        except DiskFullError:
            mark = None  # Searches go on with what the index holds, and replies say so.
        self._far_behind = mark is None
        if mark and mark != self._mark:
            self._mark, self._changed_at = mark, time.monotonic()

    def _going_on(self, left: int) -> bool:
        if left > _SHORT_BACKLOG:
            with self._progress:
                self._far_behind = True
                self._progress.notify_all()
        # Closing finishes a short backlog, so that the next process need not.
        return not (self._stopping and self._far_behind)

    def _attempt(self, step: Callable[[], None]) -> OutageError | None:
        try:
            step()
        except Exception as error:  # The thread must outlive any outage.
            if self._failure is None:
                log.warning("%s", error, exc_info=not isinstance(error, OutageError))
            return OutageError(f"The index cannot be brought up to date. {error}")
        return None
