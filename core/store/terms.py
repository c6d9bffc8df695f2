"""How many chunks of each source hold each keyword.

Counted here, not by Qdrant, so that a weight is exact after deletions, the same on every shard,
and owes nothing to sources that the asker may not see.
"""

from collections import Counter
from collections.abc import Collection, Iterable

import sqlalchemy as sa

from core.store.batches import batches
from core.store.database import Database
from core.store.tables import terms
from core.text.keywords import unpack_keywords

EVERY_CHUNK = -1  # A term that every chunk is counted under.

_HOLDERS = (
    sa.select(terms.c.term, sa.func.sum(terms.c.chunks))
    .where(terms.c.source.in_(sa.bindparam("sources")), terms.c.term.in_(sa.bindparam("terms")))
    .group_by(terms.c.term)
)


def count_holders(
    connection: sa.Connection, wanted: Iterable[int], sources: Collection[str]
) -> Counter[int]:
    asked = {"sources": list(sources), "terms": [EVERY_CHUNK, *wanted]}
    return Counter({term: int(count) for term, count in connection.execute(_HOLDERS, asked)})


def recount(
    database: Database,
    connection: sa.Connection,
    source: str,
    added: list[bytes],
    removed: list[bytes],
) -> None:
    """Follow the arrival and departure of chunks, given as their packed keywords."""
    shifts = _tally(added)
    shifts.subtract(_tally(removed))
    rows = [
        {"source": source, "term": term, "chunks": shift}
        for term, shift in sorted(shifts.items())
        if shift
    ]
    if not rows:
        return
    insert = database.insert(terms)
    total = {"chunks": terms.c.chunks + insert.excluded.chunks}
    connection.execute(
        insert.on_conflict_do_update(index_elements=terms.primary_key, set_=total), rows
    )
    unused = terms.delete().where(terms.c.source == source, terms.c.chunks == 0)
    for fallen in batches([term for term, shift in shifts.items() if shift < 0], 1000):
        connection.execute(unused.where(terms.c.term.in_(fallen)))


def _tally(keywords: list[bytes]) -> Counter[int]:
    tally = Counter(unpack_keywords(b"".join(keywords))["term"].tolist())
    tally[EVERY_CHUNK] = len(keywords)
    return tally
