"""A folder, a store and a library to sync and search, with a real embedder that keeps count."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import cached_property, lru_cache
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from core.access.policy import Policy
from core.search.library import open_library
from core.settings import Settings
from core.settings.sources import FolderConfig
from core.store.database import open_database
from core.store.tables import chunks, documents, terms, vectors
from ingest_jobs.sync import Syncer

_policy = lru_cache(8)(Policy)


class CountingEmbedder:
    def __init__(self, real, name=None):
        self.real = real
        self.name = name or real.name
        self.texts = []
        self.fits = real.fits

    @property
    def dimensions(self):
        return self.real.dimensions

    def embed(self, texts, background=False):
        self.texts += texts
        return self.real.embed(texts)


class Site(ExitStack):
    """One process's view of a deployment whose source `docs` is a folder."""

    def __init__(self, root, embedder, **settings):
        super().__init__()
        self.root = root
        self.docs = root / "docs"
        self.docs.mkdir(parents=True, exist_ok=True)
        self.settings = Settings(**{"home": root / "home"} | settings)
        self.sources = [FolderConfig(name="docs", path=self.docs)]
        self.embedder = CountingEmbedder(embedder)
        self.database = open_database(self.settings)
        self.callback(self.database.close)

    @cached_property
    def library(self):
        library = open_library(self.settings, self.database, self.embedder, self.policy)
        self.callback(library.close)
        return library

    def policy(self):
        return _policy(tuple(self.sources))

    def write(self, files):
        for name, content in files.items():
            path = self.docs / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def syncer(self):
        models = SimpleNamespace(embedder=self.embedder)
        return Syncer(self.settings, self.sources, self.database, models)

    def sync(self, files=None, **options):
        """Write the files, sync, and return the first source's report."""
        self.write(files or {})
        self.embedder.texts.clear()
        return next(iter(self.syncer().run(**options)), None)

    def status(self):
        return self.syncer().status()[0]

    def find(self, words, sources=("docs",)):
        """The documents that a keyword search finds."""
        return [p.document for p in self.library.search(words, None, frozenset(sources), 50)]

    def nearest(self, text, sources=("docs",), limit=50):
        vector = self.embedder.real.embed([text])[0]
        return self.library.search(None, vector, frozenset(sources), limit)

    def rows(self):
        """All that SQL holds of the documents, without the ids that depend on history."""
        held = [column for column in documents.c if column.name not in ("id", "edited_at")]
        pieces = [column for column in chunks.c if column.name not in ("id", "document_id")]
        position = chunks.c.id.bitwise_and(0xFFFF)
        queries = {
            "documents": sa.select(*held),
            "chunks": sa.select(documents.c.path, position, *pieces).join_from(chunks, documents),
            "vectors": vectors.select(),
            "terms": terms.select(),
        }
        with self.database.connect() as connection:
            return {
                name: sorted(repr(tuple(row)) for row in connection.execute(query))
                for name, query in queries.items()
            }

    def start(self, *arguments):
        """Start the real command on the same deployment. It is killed when the site closes."""
        names = {"CITEWELL_HOME": str(self.settings.home), "CITEWELL_DOCS": str(self.docs)}
        if self.settings.database_url:
            names["DATABASE_URL"] = self.settings.database_url.get_secret_value()
        process = subprocess.Popen(
            [sys.executable, "-c", "from bot.cli.main import main; main()", *arguments],
            cwd=self.root,
            env=os.environ | names,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def command(self, *arguments):
        process = self.start(*arguments)
        out, err = process.communicate()
        return SimpleNamespace(code=process.returncode, out=out, err=err)


def eventually(condition, timeout_s=120):
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


@pytest.fixture
def make_site(tmp_path, models):
    with ExitStack() as sites:
        yield lambda **settings: sites.enter_context(Site(tmp_path, models.embedder, **settings))


@pytest.fixture
def site(make_site, database_url):
    """On SQLite, and again on Postgres."""
    return make_site(database_url=database_url)


@pytest.fixture
def local_site(make_site):
    """On SQLite alone, for what owes nothing to the database."""
    return make_site()
