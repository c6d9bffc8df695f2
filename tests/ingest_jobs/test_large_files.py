"""A large file is cut in the worker and stored batch by batch, with nothing lost."""

import random
from collections import Counter

import pytest
import sqlalchemy as sa

from core.store import documents, packed
from core.store.tables import chunks, terms
from core.store.terms import EVERY_CHUNK
from core.text.keywords import unpack_keywords
from ingest_jobs import chunker
from ingest_jobs.credentials.masking import MASK
from ingest_jobs.file_chunks import read_chunks
from ingest_jobs.readers import limits


def fits(text):
    return len(text) < 400


def table(rows):
    return "Asset,Owner,Note\n" + "".join(f"AS-{n},user{n % 97},{'kept ' * 8}\n" for n in rows)


@pytest.mark.parametrize("suffix", [".csv", ".md"])
def test_a_large_file_is_not_parsed_in_this_process_and_every_row_fits(suffix, monkeypatch):
    token = "ghp_" + "".join(random.Random(1).choices("abcdefXYZ0123456789", k=36))
    text = table(range(4000)) + f"AS-4000,root,{token}\n"
    if suffix == ".md":
        text = text.replace(",", "|").replace("\n", "\n-|-|-\n", 1)
    assert len(text) > limits.LARGE_TEXT
    monkeypatch.setattr(chunker, "blocks", None)
    reading, pieces = read_chunks(text.encode(), suffix, "assets", False, fits)
    lines = [line for piece in pieces for line in piece.text.split("\n")]
    assert [line.split(" | ")[0] for line in lines] == [f"Asset: AS-{n}" for n in range(4001)]
    assert lines[-1].endswith(f"Note: {MASK}")
    assert all(fits(piece.searchable) for piece in pieces)
    assert not any(part.markdown for part in reading.parts)


def test_an_endless_header_is_not_repeated_in_every_row():
    text = f"Asset|{'x' * 20_000}\n-|-\n" + "a|1\n" * 100
    _, pieces = read_chunks(text.encode(), ".md", "assets", False, bool)
    assert sum(len(piece.text) for piece in pieces) < 100_000


def test_a_document_of_many_batches_grows_shrinks_and_leaves(site, monkeypatch):
    monkeypatch.setattr(packed, "_BATCH", 3)
    monkeypatch.setattr(documents, "_BATCH", 2)
    draw = random.Random(1)
    site.write({"other.md": "The fern stays."})
    for count in (7, 12, 6, 1, 9, 0):
        words = draw.choices(["fern", "ivy", "moss"], k=count)
        site.write({"plants.md": "".join(f"## {n}\n\n{word}\n\n" for n, word in enumerate(words))})
        if not count:
            (site.docs / "plants.md").unlink()
        assert site.sync().error is None
        with site.database.connect() as connection:
            rows = connection.execute(chunks.select().order_by(chunks.c.id)).all()
            counted = dict(connection.execute(sa.select(terms.c.term, terms.c.chunks)).all())
        held = Counter(term for row in rows for term in unpack_keywords(row.keywords)["term"])
        assert [row.text for row in rows if row.title == "plants"] == words
        assert counted == {**held, EVERY_CHUNK: len(rows)}
        assert site.find("ivy").count("plants.md") == words.count("ivy")
