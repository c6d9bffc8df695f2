"""Writing a source's documents. Each is replaced or removed in one transaction."""

import datetime as dt
import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from typing import Any

import sqlalchemy as sa

from core.access.states import DocumentState
from core.documents import Chunk
from core.store.batches import batches
from core.store.changes import changing, log_change
from core.store.columns import storable
from core.store.database import Database
from core.store.passages import LAST_POSITION, chunk_id, chunk_of
from core.store.runs import Run
from core.store.tables import chunks, documents
from core.store.terms import recount
from core.text.keywords import pack_keywords

_Row = dict[str, Any]
_BYTES_A_CHARACTER = 8  # With its keywords, and the copies in the write-ahead log and the index.


@dataclass(frozen=True)
class Document:
    """What the listing last said of a document, and what came of reading it.

    What a listing passes over is stored too, with no version and no text.
    """

    path: str
    version: str
    url: str | None
    date: dt.date | None
    title: str | None
    ref: str
    memo: str
    locators: tuple[str, ...] = ()
    state: str = DocumentState.UNREADABLE
    reason: str = ""  # Why it is not searched, unless `problem` says.
    left_out: tuple[str, ...] = ()  # What its reader left out on purpose.
    has_notes: bool = False  # Whether the stored chunks hold speaker notes.
    recipe: str = ""  # The readers and chunker of the last attempt; empty if the fetch failed.
    fingerprint: str | None = None  # Of what the stored chunks were made from; None if never read.
    stated_date: dt.date | None = None
    problem: str | None = None  # Why the last attempt failed.
    warning: str | None = None  # What the stored chunks lack, such as scanned pages.
    masked: bool | None = None  # Whether it held a credential; None if it was never scanned.
    id: int | None = None

    @property
    def is_searchable(self) -> bool:
        return self.state == DocumentState.SEARCHABLE

    @property
    def has_text(self) -> bool:
        return self.state in (DocumentState.SEARCHABLE, DocumentState.WITHHELD)


@dataclass(frozen=True)
class Update:
    document: Document
    chunks: Sequence[Chunk] | None = None  # None keeps the stored ones.


@dataclass
class _Edit:
    """The chunk rows that one transaction takes out and puts in."""

    removed: list[_Row] = field(default_factory=list)
    added: list[_Row] = field(default_factory=list)


class DocumentStore:
    def __init__(self, database: Database, run: Run) -> None:
        self._database = database
        self._run = run

    def known(self) -> dict[str, Document]:
        columns = (documents.c[column.name] for column in fields(Document))
        query = sa.select(*columns).where(documents.c.source == self._run.source)
        with self._database.connect() as connection:
            return {row.path: Document(*row) for row in connection.execute(query)}

    def chunks(self, document: Document) -> list[Chunk]:
        query = chunks.select().where(chunks.c.document_id == document.id).order_by(chunks.c.id)
        with self._database.connect() as connection:
            return [chunk_of(row) for row in connection.execute(query)]

    def write(self, updates: Sequence[Update]) -> set[str]:
        """Store them all at once. Return the paths whose chunks now differ."""
        prepared = [
            [_chunk_row(update.document.path, chunk) for chunk in update.chunks or ()]
            for update in updates
        ]
        if characters := sum(len(row["text"]) for rows in prepared for row in rows):
            self._database.require_room(characters * _BYTES_A_CHARACTER)
        differing = set()
        with self._editing() as (connection, edit):
            for update, rows in zip(updates, prepared, strict=True):
                is_edit = update.chunks is not None and _is_edit(connection, update.document)
                id = self._save(connection, update.document)
                if update.chunks is not None and _replace_chunks(connection, id, rows, edit):
                    differing.add(update.document.path)
                    if is_edit:
                        dated = documents.update().values(edited_at=dt.datetime.now(dt.UTC))
                        connection.execute(dated.where(documents.c.id == id))
        return differing

    def remove(self, gone: Sequence[Document]) -> None:
        for batch in batches([document.id for document in gone], 100):
            with self._editing() as (connection, edit):
                theirs = chunks.c.document_id.in_(batch)
                rows = connection.execute(sa.select(chunks.c.id, chunks.c.keywords).where(theirs))
                edit.removed += [row._asdict() for row in rows]
                connection.execute(chunks.delete().where(theirs))
                connection.execute(documents.delete().where(documents.c.id.in_(batch)))

    def _save(self, connection: sa.Connection, document: Document) -> int:
        values = {**vars(document), "source": self._run.source}
        del values["id"]
        if document.id is None:
            return int(
                connection.scalars(documents.insert().returning(documents.c.id), values).one()
            )
        connection.execute(documents.update().where(documents.c.id == document.id), values)
        return document.id

    @contextmanager
    def _editing(self) -> Iterator[tuple[sa.Connection, _Edit]]:
        """A transaction that keeps the keyword counts and the change log true to its edit."""
        edit = _Edit()
        with changing(self._database) as connection:
            yield connection, edit
            self._run.confirm(connection, needs_embedding=bool(edit.added))
            recount(
                self._database,
                connection,
                self._run.source,
                added=[row["keywords"] for row in edit.added],
                removed=[row["keywords"] for row in edit.removed],
            )
            log_change(connection, list({row["id"] for row in edit.added + edit.removed}))


def _is_edit(connection: sa.Connection, document: Document) -> bool:
    """Whether its content may be new. Otherwise the same content was merely read again."""
    unchanged = sa.exists().where(
        documents.c.id == document.id,
        documents.c.version == document.version,
        documents.c.problem.is_(None),
    )
    return document.id is None or not connection.scalar(sa.select(unchanged))


def _chunk_row(path: str, chunk: Chunk) -> _Row:
    searchable = storable(chunk.searchable)
    return {
        "digest": hashlib.sha256(searchable.encode()).digest()[:16],
        "title": storable(chunk.title),
        "headings": [storable(heading) for heading in chunk.headings],
        "text": storable(chunk.text),
        "lead": storable(chunk.lead),
        "location": chunk.location and storable(chunk.location),
        "page": chunk.page,
        "links": [[link.start, link.end, storable(link.address)] for link in chunk.links],
        "anchor": chunk.anchor and storable(chunk.anchor),
        "keywords": pack_keywords(path, searchable),
    }


def _replace_chunks(connection: sa.Connection, id: int, rows: list[_Row], edit: _Edit) -> bool:
    """Touch only the rows that differ, and return whether there were any."""
    theirs = chunks.c.id.between(chunk_id(id, 0), chunk_id(id, LAST_POSITION))
    old = {row.id: row._asdict() for row in connection.execute(chunks.select().where(theirs))}
    new = {
        chunk_id(id, position): {**row, "id": chunk_id(id, position), "document_id": id}
        for position, row in enumerate(rows)
    }
    removed = [row for key, row in old.items() if new.get(key) != row]
    added = [row for key, row in new.items() if old.get(key) != row]
    for batch in batches([row["id"] for row in removed], 1000):
        connection.execute(chunks.delete().where(chunks.c.id.in_(batch)))
    if added:
        connection.execute(chunks.insert(), added)
    edit.removed += removed
    edit.added += added
    return bool(removed or added)
