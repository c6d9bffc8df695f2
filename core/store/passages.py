"""Reading stored chunks back as passages."""

from typing import Any

import sqlalchemy as sa

from core.documents import Chunk, Link, Passage
from core.store.tables import chunks, documents

_POSITION_BITS = 32
LAST_POSITION = (1 << _POSITION_BITS) - 1

_PASSAGES = sa.select(
    *(column for column in chunks.c if column.name != "keywords"),
    documents.c.source,
    documents.c.path,
    documents.c.url,
    documents.c.edited_at,
    sa.func.coalesce(documents.c.stated_date, documents.c.date).label("date"),
).join_from(chunks, documents)


def chunk_id(document_id: int, position: int) -> int:
    """An edit overwrites a document's points in place, and neighbours have neighbouring ids."""
    return document_id << _POSITION_BITS | position


def chunk_of(row: sa.Row[*tuple[Any, ...]]) -> Chunk:
    links = tuple(Link(*link) for link in row.links)
    place = (row.location, row.page)
    return Chunk(row.title, tuple(row.headings), row.text, row.lead, *place, links, row.anchor)


def stored_id(passage: Passage) -> int:
    return int(passage.id.partition("-")[0])


def load_passages(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> dict[int, Passage]:
    """By chunk id. A passage's own id also changes whenever its text does."""
    return {
        row.id: Passage(
            id=f"{row.id}-{row.digest[:4].hex()}",
            source=row.source,
            document=row.path,
            position=row.id & LAST_POSITION,
            chunk=chunk_of(row),
            date=row.date,
            url=row.url,
            edited_at=row.edited_at,
        )
        for row in connection.execute(_PASSAGES.where(*where))
    }
