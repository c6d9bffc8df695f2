"""Times sync and search on a folder of Markdown, and on ten times that folder.

    python -m tests.benchmarks.sync FOLDER WORK [first again tenfold churn]

WORK keeps the copies and their homes, so later steps can be run again without the first.
The tenfold copy is synced in full, but for the model: its vectors are the real ones, perturbed.
"""

import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from core.models.local import Models
from core.settings import Settings
from core.store.passages import chunk_of
from core.store.tables import chunks, vectors
from core.store.vectors import unpack_vector
from tests.syncing import Site, eventually

DOCS = frozenset({"docs"})
EMBEDDER = Models(Settings()).embedder


def report(what, **figures):
    print(json.dumps({"what": what} | {k: round(v, 3) for k, v in figures.items()}), flush=True)


@contextmanager
def timed(what):
    """Processor time includes that of finished child processes."""
    figures, wall, cpu = {}, time.perf_counter(), sum(os.times()[:4])
    yield figures
    report(what, seconds=time.perf_counter() - wall, cpu_s=sum(os.times()[:4]) - cpu, **figures)


def disk_mb(path):
    # `du` complains if a shard is swapped while it counts.
    return int(subprocess.run(["du", "-sk", path], capture_output=True).stdout.split()[0]) / 1024


def memory_mb():
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())])) / 1024


def sync_command(site, what):
    with timed(what):
        done = site.command("sync")
        assert done.code == 0, done.err


def first(folder, work):
    shutil.rmtree(work / "one", ignore_errors=True)
    shutil.copytree(folder, work / "one/docs", copy_function=shutil.copyfile)
    with Site(work / "one", EMBEDDER) as site:
        sync_command(site, "first sync, by the command")


def again(_, work):
    with Site(work / "one", EMBEDDER) as site:
        resyncs(site, "")
        shutil.rmtree(site.settings.home / "index")
        with timed("rebuild a lost index"):
            _ = site.library
        searches(site, "search")


def resyncs(site, prefix):
    page = max(site.docs.rglob("*.md"))
    for _ in range(3):
        sync_command(site, f"{prefix}sync, nothing changed")
        page.write_text(f"{page.read_text()}\nReviewed at {time.time()}.\n")
        sync_command(site, f"{prefix}sync, one page changed")


def searches(site, what):
    """Queries are the opening words of stored passages, embedded beforehand."""
    with site.database.connect() as connection:
        texts = connection.scalars(sa.select(chunks.c.text).order_by(chunks.c.id).limit(30_000))
        queries = [
            " ".join(text.split()[:12]) for text in random.Random(0).sample(texts.all(), 200)
        ]
    library, hybrid, rarity = site.library, [], []
    for query, vector in zip(queries, EMBEDDER.embed(queries), strict=True):
        start = time.perf_counter()
        library.search(query, vector, DOCS, 12)
        hybrid.append(1000 * (time.perf_counter() - start))
        start = time.perf_counter()
        library.rarity(query.split(), DOCS)
        rarity.append(1000 * (time.perf_counter() - start))
    report(
        what,
        passages=site.status().passages,
        median_ms=statistics.median(hybrid),
        p95_ms=statistics.quantiles(hybrid, n=20)[-1],
        rarity_ms=statistics.median(rarity),
        index_mb=disk_mb(site.settings.home / "index/0"),
        database_mb=disk_mb(site.settings.home / "citewell.db"),
    )


def perturbing_embedder(work):
    with Site(work / "one", EMBEDDER) as site, site.database.connect() as connection:
        rows = connection.execute(
            sa.select(chunks, vectors.c.vector).join(vectors, vectors.c.digest == chunks.c.digest)
        )
        stored = {chunk_of(row).searchable: row.vector for row in rows}
    pool, noise = list(stored.values()), np.random.default_rng(0)

    def embed(texts, background=False):
        # The mark in a title moves a few chunk boundaries; those chunks borrow a vector.
        found = (
            stored.get(re.sub(r" copy\d", "", text)) or noise.choice(len(pool)) for text in texts
        )
        rows = np.array([unpack_vector(v if isinstance(v, bytes) else pool[v]) for v in found])
        rows += noise.normal(0, 0.02, rows.shape)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    return embed


def write_copies(site, folder, copies):
    """Each copy's title is marked, or the engine would skip its passages as repeats."""
    for copy in range(copies):
        for page in folder.rglob("*.md"):
            text = re.sub(
                r"(?m)^#+ .+", rf"\g<0> copy{copy}", page.read_text(errors="replace"), count=1
            )
            site.write({f"{copy}/{page.relative_to(folder)}": text})


def tenfold(folder, work):
    embed = perturbing_embedder(work)
    for copies in (1, 10):
        root = work / f"times-{copies}"
        shutil.rmtree(root, ignore_errors=True)
        with Site(root, EMBEDDER) as site:
            site.embedder.embed = embed
            write_copies(site, folder, copies)
            sync_without_model(site, f"x{copies} first sync, all but the model")
    with Site(root, EMBEDDER) as site:
        with timed("x10 build the index"):
            _ = site.library
        searches(site, "x10 search, before compaction")
        with timed("x10 compaction"):
            eventually(lambda: not (root / "home/index/0/shard-0").exists(), timeout_s=3600)
        searches(site, "x10 search")
    with Site(root, EMBEDDER) as site:
        resyncs(site, "x10 ")


def sync_without_model(site, what):
    with timed(what) as figures:
        start = time.perf_counter()

        def note(step):
            if step.stage == "embedding":
                figures.setdefault("all_text_searchable_s", time.perf_counter() - start)

        assert site.sync(progress=note).error is None


def churn(_, work):
    """Rewrites 50 small files 200 times in one process, which also searches."""
    shutil.rmtree(work / "churn", ignore_errors=True)
    with Site(work / "churn", EMBEDDER) as site:
        for turn in range(1, 201):
            site.sync({f"{n}.md": f"Locker {n} has code {turn * 50 + n}." for n in range(50)})
            assert len(site.find("locker")) == 50
            if turn % 25 == 0:
                report(
                    f"after {turn} syncs",
                    memory_mb=memory_mb(),
                    index_mb=disk_mb(site.settings.home / "index"),
                    database_mb=disk_mb(site.settings.home / "citewell.db"),
                )


if __name__ == "__main__":
    STEPS = {step.__name__: step for step in (first, again, tenfold, churn)}
    for name in sys.argv[3:] or STEPS:
        STEPS[name](Path(sys.argv[1]), Path(sys.argv[2]).absolute())
