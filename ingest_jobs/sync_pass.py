"""One pass over one source: list it, read what changed, remove what left, embed what is new."""

import datetime as dt
import hashlib
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any, Literal

from core.errors import CitewellError, SourceError, UnreadableError
from core.store.columns import storable
from core.store.database import Database
from core.store.documents import Document, DocumentStore, Update
from core.store.runs import Run, SyncReport
from core.store.vectors import VectorStore
from core.text import keywords
from ingest_jobs import chunker
from ingest_jobs.credentials import masking
from ingest_jobs.readers import ocr
from ingest_jobs.readers import registry as readers
from ingest_jobs.readers.partial import PartialReading
from ingest_jobs.sources.base import Content, Entry, Source
from ingest_jobs.sync_vectors import Embedder, VectorFiller

log = logging.getLogger(__name__)

Stage = Literal["waiting", "listing", "reading", "embedding"]

_COMMIT_EVERY_S = 0.5
_COMMIT_ROWS = 1000  # Other writers wait while these are stored, for about a tenth of a second.
_OUTAGES_IN_A_ROW = 3  # Fewer may be the fault of single documents, which must not stop the rest.


class Stopped(BaseException):
    """Raised by a progress callback to end a pass where it stands, as a kill would."""


@dataclass(frozen=True)
class Options:
    place: str  # Where the source is read from.
    background: bool
    retry_unread: bool  # Parse again the unchanged files that could not be read.
    allow_empty: bool  # Believe a listing that has suddenly become empty.


class SyncPass:
    """Run it once, while holding the source's lock."""

    def __init__(
        self,
        database: Database,
        source: str,
        embedder: Embedder,
        options: Options,
        progress: Callable[[Stage, int, int], None],
    ) -> None:
        self._run = Run(database, source)
        self._documents = DocumentStore(database, self._run)
        self._vectors = VectorStore(database, embedder.name)
        self._filler = VectorFiller(self._vectors, source, embedder, options.background)
        self._embedder = embedder
        self._options = options
        self._progress = progress
        versions = readers.VERSION, masking.VERSION, chunker.VERSION, keywords.VERSION
        self._recipe = " ".join([*map(str, versions), embedder.name])
        self._added: list[str] = []
        self._changed: list[str] = []
        self._removed: list[str] = []
        self._errors: list[str] = []

    def run(self, open_source: Callable[[], Source]) -> SyncReport:
        started = time.monotonic()
        with self._filler.meanwhile(lambda: len(self._added) + len(self._changed)):
            self._attempt(lambda: self._update_documents(open_source))
        self._attempt(self._embed)  # Even after an outage, for the text that did arrive.
        report = SyncReport(
            source=self._run.source,
            finished_at=dt.datetime.now(dt.UTC),
            seconds=time.monotonic() - started,
            added=tuple(sorted(self._added)),
            changed=tuple(sorted(self._changed)),
            removed=tuple(sorted(self._removed)),
            embedded=self._filler.embedded,
            error=next(iter(self._errors), None),
        )
        return self._run.finish(report)

    def _attempt(self, step: Callable[[], None]) -> bool:
        try:
            step()
        except Exception as error:
            self._errors.append(describe(error))
            return False
        return True

    def _update_documents(self, open_source: Callable[[], Source]) -> None:
        options = self._options
        self._run.claim(options.place, serving=options.background, confirmed=options.allow_empty)
        for batch in _commits(masking.mask_stored(self._documents)):
            self._documents.write(batch)
        known = self._documents.known()
        listed: dict[str, Entry] = {}
        with closing(open_source()) as source:
            complete = self._attempt(lambda: self._list(source, known, listed))
            self._attempt(lambda: self._store(self._updates(source, known, listed), known))
            if complete:
                self._remove_unlisted(source, known, listed)

    def _list(self, source: Source, known: dict[str, Document], listed: dict[str, Entry]) -> None:
        self._progress("listing", 0, 0)
        for entry in source.entries({path: _entry(document) for path, document in known.items()}):
            listed.setdefault(storable(entry.path), entry)
            self._progress("listing", len(listed), 0)

    def _remove_unlisted(
        self, source: Source, known: dict[str, Document], listed: dict[str, Entry]
    ) -> None:
        """An empty listing looks like a lost mount, so only what left on purpose goes then."""
        gone = [document for path, document in known.items() if path not in listed]
        doubtful = set()
        if not (listed or self._options.allow_empty):
            doubtful = {d.path for d in gone if d.fingerprint and not source.withdrew(_entry(d))}
        gone = [document for document in gone if document.path not in doubtful]
        self._documents.remove(gone)
        self._removed = [document.path for document in gone if document.fingerprint]
        if doubtful:
            raise SourceError(
                f"It lists no documents at all, so the {len(doubtful):,} stored were kept. "
                "If it really is empty, confirm that with `citewell sync --prune`."
            )

    def _updates(
        self, source: Source, known: dict[str, Document], listed: dict[str, Entry]
    ) -> Iterator[Update]:
        due = []
        for path, entry in listed.items():
            old = known.get(path)
            new = _as_listed(entry, old)
            if old is None or self._needs_reading(old, new):
                due.append((entry, new))
            elif new != old:
                yield Update(new)
        due.sort(key=lambda pair: pair[1].problem is not None)  # Known trouble goes last.
        outages = 0
        for done, (entry, document) in enumerate(due):
            self._progress("reading", done, len(due))
            try:
                update = self._read(source, entry, document)
                outages = 0
            except SourceError as error:
                self._errors.append(str(error))
                update = Update(replace(document, recipe="", problem=str(error)))
                outages += 1
            yield update
            if outages == _OUTAGES_IN_A_ROW:
                return

    def _needs_reading(self, old: Document, new: Document) -> bool:
        if old.problem and self._options.retry_unread:
            return True
        recipe = self._recipe_for(troubled=bool(old.problem or old.warning))
        return (old.version, old.title, old.recipe) != (new.version, new.title, recipe)

    def _recipe_for(self, troubled: bool) -> str:
        """A file that was not read in full is tried again once OCR is installed."""
        return f"{self._recipe} ocr" if troubled and ocr.available() else self._recipe

    def _read(self, source: Source, entry: Entry, document: Document) -> Update:
        """A file that cannot be read keeps its stored chunks, and is flagged."""
        content = None
        try:
            content = source.fetch(entry)
            return self._parse(content, document)
        except Exception as error:
            if isinstance(error, CitewellError) and not isinstance(error, UnreadableError):
                raise
            # No recipe, so that a failed fetch, which is cheap, is tried at every sync.
            recipe = self._recipe_for(troubled=True) if content else ""
            return Update(replace(document, recipe=recipe, problem=describe(error)))

    def _parse(self, content: Content, document: Document) -> Update:
        title = document.title or _title_from(document.path)
        made_from = repr((self._recipe, title, content.suffix)).encode()
        fingerprint = hashlib.sha256(made_from + content.data).hexdigest()[:32]
        read = replace(document, recipe=self._recipe, fingerprint=fingerprint, problem=None)
        if fingerprint == document.fingerprint and not document.warning:
            return Update(read)
        reading = readers.read(content.data, content.suffix)
        warning = reading.warning if isinstance(reading, PartialReading) else None
        recipe = self._recipe_for(troubled=bool(warning))
        read = replace(read, recipe=recipe, stated_date=reading.date, warning=warning)
        chunks = chunker.chunk(masking.mask_reading(reading), title, self._embedder.fits)
        return masking.masked_update(read, chunks)

    def _store(self, updates: Iterator[Update], known: dict[str, Document]) -> None:
        for batch in _commits(updates):
            differing = self._documents.write(batch)
            for path in (update.document.path for update in batch if update.chunks is not None):
                if not (path in known and known[path].fingerprint):
                    self._added.append(path)
                elif path in differing:
                    self._changed.append(path)

    def _embed(self) -> None:
        self._filler.fill(partial(self._progress, "embedding"))
        self._run.mark_embedded(self._embedder.name)
        if not self._errors:  # After a fault, text that is gone now may turn up under a new name.
            self._vectors.drop_unused()


def describe(error: Exception) -> str:
    """The message for the operator. An error that nobody foresaw also goes to the log."""
    if isinstance(error, CitewellError):
        return str(error)
    log.error("Unexpected failure in a sync", exc_info=error)
    return f"It failed unexpectedly, with {type(error).__name__}. The log has the details."


def _commits(updates: Iterator[Update]) -> Iterator[list[Update]]:
    """Groups for one transaction each: large enough to be quick, and soon searchable."""
    batch: list[Update] = []
    rows, since = 0, time.monotonic()
    for update in updates:
        batch.append(update)
        rows += 5 + len(update.chunks or ())  # A document costs about as much as five chunks.
        if rows >= _COMMIT_ROWS or time.monotonic() - since > _COMMIT_EVERY_S:
            yield batch
            batch, rows, since = [], 0, time.monotonic()
    if batch:
        yield batch


def _as_listed(entry: Entry, old: Document | None) -> Document:
    listed: dict[str, Any] = {
        name: storable(value) if isinstance(value, str) else value
        for name, value in vars(entry).items()
    }
    return Document(**(vars(old) if old else {}) | listed)


def _entry(stored: Document) -> Entry:
    return Entry(
        stored.path, stored.version, stored.url, stored.date, stored.title, stored.ref, stored.memo
    )


def _title_from(path: str) -> str:
    """`policy/travel_expenses.md` gives "travel expenses"."""
    return " ".join(PurePosixPath(path).stem.replace("_", " ").replace("-", " ").split())
